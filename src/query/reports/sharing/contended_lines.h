/* What both forms of `sharing` say of contended lines: their order, and what to change. */
#pragma once

#include "query/reports/sharing/contention.h"
#include "query/result.h"

static inline const struct contended_line *line_at(const struct contention *contention, uint32_t id)
{
    return interned(&contention->lines, struct contended_line, id);
}

/* For rank(), with the struct contention as its context. */
int costliest_line_first(const void *context, uint32_t a, uint32_t b);
/* It is written into `fix`. NULL if there is none. */
const char *fix_of(const struct contended_line *line, struct text *fix);
/* Many lines often have one cause, so each fix is told once. */
MUST_USE struct error *write_fixes(const struct contention *contention, const struct ranking *lines,
                                   struct row_sink *sink);
