/* Which cache lines `sharing --line` is about. */
#pragma once

#include "query/selection.h"

/*
 * Narrows the selection to the samples that touch the line at an address, also where another process has that
 * line at another address. `lines` starts as zeros, and outlives the selection.
 */
MUST_USE struct error *choose_line(struct selection *selection, uint64_t address, struct line_set *lines);
void line_set_free(struct line_set *lines);
