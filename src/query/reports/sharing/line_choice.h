/* Which cache lines `sharing --line` is about. */
#pragma once

#include "query/select/selection.h"

/* Tells whether --line is the name of a sampled variable or type, or else an address. */
MUST_USE struct error *read_line_option(const struct selection *selection, const char *typed,
                                        uint64_t *address, bool *is_name);
/*
 * Narrows the selection to the samples that touch the line at an address, also where another process has that
 * line at another address. `lines` starts as zeros, and outlives the selection.
 */
MUST_USE struct error *choose_line(struct selection *selection, uint64_t address, struct line_set *lines);
void line_set_free(struct line_set *lines);
