/* Takes the command line apart: into words, which are the command and its operands, and settings. */
#pragma once

#include "base/options.h"

/* The options that are about the program's own input and output, and not about a question. */
struct general_options {
    const char *database, *format, *file, *output;
    bool has_json_notes, quiet, help, version;
};

/* Those of the group "always" go with every command. */
extern const struct option_table general_options;

/* All zeros is empty. Its text is borrowed. */
struct arguments {
    struct strings words;
    struct settings settings;
    struct general_options general;
};

/* Ends the message for those who name a file as they would to perf. */
#define IMPORT_FIRST ". Reports read the database: run `perfdb import FILE` first"

/* An option may stand before its command, so this takes that of any command. */
MUST_USE struct error *parse_arguments(int count, char **words, struct arguments *arguments);
void arguments_free(struct arguments *arguments);
