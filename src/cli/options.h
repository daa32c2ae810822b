/* The command line. One table describes every option, for parsing and for help alike. */
#pragma once

#include "query/request.h"
#include "symbols/finder.h"

struct arguments {
    VEC(const char *) words; /* the command, then its operands */
    const char *database, *format, *limit, *rank, *file, *output, *name, *allocations, *min_size,
        *fail_status;
    const char *port, *listen, *time_limit, *memory_limit;
    struct strings allowed_hosts;
    bool quiet, help, version, force, strict, stitch_lbr;
    struct request request;
    struct symbol_options symbols;
    VEC(const char *) labels;
    sum_t given; /* a bit for each entry of the table */
};

/* Ends the message for those who name a file as they would to perf. */
#define IMPORT_FIRST ". Reports read the database: run `perfdb import FILE` first"

enum option_kind { OPTION_FLAG, OPTION_TEXT, OPTION_LIST };

struct option_info {
    const char *name;

    const char *value; /* its name in help; NULL for a flag */
    const char *group; /* a word that stands for several options in a command's list */
    enum option_kind kind;
    char letter;   /* 0: none */
    size_t offset; /* in struct arguments */
    const char *help;
};

/* NULL past the last. */
const struct option_info *option_at(size_t index);
/* Whether a command that lists `options` takes this one. */
bool option_applies(const struct option_info *option, const char *options);

MUST_USE struct error *parse_arguments(int count, char **words, struct arguments *arguments);
/* Refuses options that were given but are not among `options`. */
MUST_USE struct error *check_options(const struct arguments *arguments, const char *command,
                                     const char *options);
void arguments_free(struct arguments *arguments);
