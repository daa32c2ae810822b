/* The columns by which a report on accesses says what it rests on: `basis`, and the time of inferred ones. */
#pragma once

#include "query/result.h"
#include "query/select/selection.h"

static inline void add_basis_columns(const struct selection *selection, struct result *result)
{
    result->basis = basis_of(selection);
    if (!selection->is_inferred)
        return;
    vec_each (column, &result->columns) /* nothing that is inferred has these */
        column->dispensable = has_word("hitm cost", column->name) ? IF_EMPTY : column->dispensable;
    result_add_column(result, "period", weight_style(selection), 2);
}

static inline void add_time_value(const struct selection *selection, struct value period,
                                  struct result *result)
{
    if (selection->is_inferred)
        result_add(result, period);
}
