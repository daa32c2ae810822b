/* What a page opens on: the findings with their evidence, and the comparison with a baseline. */
#pragma once

#include "query/runner.h"

/*
 * Adds the answer `findings`, and for the finding of rank N `layout_N` and `line_N` where it has a type or a
 * cache line. With a baseline it adds `diff` too.
 */
MUST_USE struct error *add_conclusions(struct text *json, const struct question *question,
                                       const char *baseline);
