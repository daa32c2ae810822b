/* The array line_accesses of a document: who touches which bytes of the costliest contended lines. */
#pragma once

#include "query/runner.h"

#define LINE_KEYS "line_offset,access_size,data_member,tid,symbol,line"

/* `lines` is the answer of `sharing` for the same samples as the question's. */
MUST_USE struct error *write_line_accesses(const struct question *question, const struct answer *lines,
                                           struct row_sink *sink);
