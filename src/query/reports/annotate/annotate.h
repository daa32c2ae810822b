/* The options of `annotate`, for a page that sets one that users cannot. */
#pragma once

#include "base/options.h"

struct annotate_options {
    const char *source;
    uint64_t rank;
    uint64_t at; /* an ELF address; 0: not given */
    bool hot;
    /* For a page that is handed on: only the instructions around the costly ones, source only from within
     * `source`, and the function's name only in the first row. */
    bool for_page;
};
