/* What a recording's stacks tell the analysis of its code: who called what, and which calls led to an
 * allocator. */
#pragma once

#include "store/reader.h"
#include "symbolize/symbol_rows.h"

/* Adds to the `calls` and `allocating` of each binary's `data`. `stackless` says, by code, whether it had a
 * sample without a stack. */
MUST_USE struct error *list_seen_calls(struct table_source source, struct stored_binaries *binaries,
                                       const bool *stackless, size_t count);
