/* Reads source text when a report runs. None is ever stored. */
#pragma once

#include "query/question.h"

#define SOURCE_OPTION(type)                                                                                  \
    {                                                                                                        \
        "source", "DIR", INTO(type, source), "look for source files under DIR", .names_file = true           \
    }

/* The caller sets the first four, and the rest starts as zeros. */
struct source_files {
    const struct question *question;
    const char *folder; /* of --source, or NULL */
    bool is_confined;   /* to that folder */
    uint64_t built_by;  /* Unix nanoseconds; a file that changed later may not be the one that was compiled */
    struct interner files;
    struct text missing, changed, guessed; /* names, for the notes */
};

/* Refuses a --source that is no folder. */
MUST_USE struct error *check_source_folder(const char *folder);
/* Adds a line as valid text, with its tabs as spaces. Fails if the file or the line is not there. `path` is
 * pooled. */
bool read_source_line(struct source_files *sources, const char *path, uint32_t line, struct text *text);
/* Says which files were not found, or may have changed, and what to do. */
void note_source_problems(struct source_files *sources);
void source_files_free(struct source_files *sources);
