/* The ELF files below the --binaries folders, by build id and by name. They are read on first use. */
#pragma once

#include "decode/records.h"

struct folder_index;

/* `folders` and `database_path`, which may be NULL, outlive the index. */
struct folder_index *folder_index_create(const char *const *folders, size_t count, const char *database_path);
/* Only the files in the folder of `recording`, which may be NULL, and only so many of them. */
struct folder_index *folder_index_beside(const char *recording, const char *database_path);
void folder_index_destroy(struct folder_index *index);
/* The next path with this build id, from `*position` on; or NULL. */
const char *folder_index_next(struct folder_index *index, const struct build_id *id, size_t *position);
/* NULL unless exactly one build has this file name. */
const char *folder_index_by_name(struct folder_index *index, const char *name);
