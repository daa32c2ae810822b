/* Files, lines and inlined functions from DWARF, for many addresses in one walk. */
#pragma once

#include "base/string_pool.h"
#include "symbols/elf_file.h"

/* Names are ids in the caller's pool; 0 is unknown. */
struct source_position {
    uint32_t file, line;
};

/* One inlined call. */
struct inline_site {
    uint32_t outer; /* the site that holds this one, counted from 1; 0: the function itself */
    uint32_t name;
    struct source_position call;
};

struct source_query {
    uint64_t address;
    uint32_t tag; /* the caller's */
    /* Filled in. */
    struct source_position position;
    uint32_t site;     /* the innermost, counted from 1 */
    uint32_t function; /* by DWARF, for code that has no symbol */
    bool in_function;
};

struct source_answers {
    VEC(struct source_query) queries;
    VEC(struct inline_site) sites;
    bool
        too_deep; /* some inlined calls were left out, so that none has more than LIMIT_INLINE_DEPTH levels */
    bool lacks_split_units; /* a unit that was asked about keeps all but its lines in another file, which
                               libdw did not read */
    bool is_damaged;
};

void sort_source_queries(struct source_answers *answers);

/* Sorts the queries by address, and answers them. */
void find_source_lines(struct elf_file *file, struct source_answers *answers, struct string_pool *names);
