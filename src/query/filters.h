/* Turns the filters of a request into SQL over the private tables. */
#pragma once

#include "query/selection.h"

/* Over `_code c`, with `?1` standing for the recording's base. */
#define CODE_DSO "(SELECT dso FROM _binaries WHERE id = ?1 + c.binary_id)"
#define CODE_SYMBOL "(SELECT symbol FROM _source_rows WHERE id = c.id)"
/* The function's name or, where that is unknown, the binary and the offset. Callers in no binary are noise.
 */
#define CODE_LABEL                                                                                           \
    "coalesce(" CODE_SYMBOL                                                                                  \
    ", (SELECT printf('%s+0x%x', short_name, c.offset) FROM _binaries WHERE id = ?1 + c.binary_id), "        \
    "iif(c.is_return, '[unknown]', printf('0x%x', c.offset)))"

/* Refuses values that are malformed. */
MUST_USE struct error *check_filters(const struct filters *filters);
/* Sets each event's `filtered_out`. */
MUST_USE struct error *mark_filtered_out(const struct selection *selection,
                                         struct selected_recording *recording);
/* Sets the recording's `conditions`. */
MUST_USE struct error *compile_filters(struct selection *selection, struct selected_recording *recording);
/* Adds " AND ..." over `_code c` for --dso and --symbol. */
void add_code_filters(struct text *sql, const struct filters *filters, long long base);
/* Adds an expression from above, with the base in place of `?1`. */
void add_with_base(struct text *sql, const char *expression, long long base);
/* Adds a query for the ids of the rows that meet --where, in the first of `views` that has its columns. */
MUST_USE struct error *add_where_query(struct text *sql, const struct selection *selection,
                                       int64_t recording_id, const char *columns, const char *views);
