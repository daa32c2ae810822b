/*
 * The flame graph of `export html`, cut to fit the page. Its answer has two results: the names, and then the
 * nodes, depth first, with a name as its row's number from 1. The note `frames_kept` says what was cut.
 */
#pragma once

#include "query/reports.h"

struct flame_options {
    size_t budget; /* in bytes of the page */
};

extern const struct report flame_report;
