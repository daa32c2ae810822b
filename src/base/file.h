/* Small helpers over file descriptors. On failure errno tells why. */
#pragma once

#include <sys/types.h>

#include "base/text.h"

#define AUTO_CLOSE CLEANUP(close_descriptor)
void close_descriptor(const int *descriptor);

/* Opens a regular file for reading, or returns -1. A FIFO or a device is never opened, so this cannot block.
 */
int open_regular_file(const char *path);
/* Appends a whole regular file; one of more than `limit` bytes is EFBIG. Files in /proc work too. */
bool read_whole_file(const char *path, size_t limit, struct text *contents);
/* A whole regular file, read as it is needed. Its text is NULL if it cannot be read, or is empty. */
struct span map_whole_file(const char *path);
void unmap_file(struct span *file);
bool write_fully(int descriptor, const void *bytes, size_t size);
/* Creates a file to write, with at most this mode, which only those may read who may read the file `source`.
 */
int create_as_private_as(const char *path, mode_t mode, const char *source);
/* The same for a folder. */
int make_folder_as_private_as(const char *path, const char *source);

/* TMPDIR, or else /tmp. */
const char *temporary_folder(void);
/* Creates a file there that has no name, and so goes when it is closed. */
MUST_USE struct error *create_temporary_file(int *descriptor);

/* In Unix nanoseconds; 0 if it is not there. */
uint64_t modified_at(const char *path);
/* Whether both exist and are one file. Either may be NULL. */
bool same_file(const char *a, const char *b);
/* The folder that holds `path`; the caller frees it. */
char *folder_of(const char *path);
