/* Short forms for the files that declare columns. See model/columns.h. */
#pragma once

#include "model/columns.h"

#define INTEGER_COLUMN(column, its_unit, its_meaning)                                                        \
    .name = (column), .type = COLUMN_INTEGER, .unit = (its_unit), .meaning = (its_meaning)
#define TEXT_COLUMN(column, its_meaning) .name = (column), .type = COLUMN_TEXT, .meaning = (its_meaning)

#define REAL_COLUMN(column, its_unit, its_meaning)                                                           \
    .name = (column), .type = COLUMN_REAL, .unit = (its_unit), .meaning = (its_meaning)

#define STORED(field) .fields = FIELD_BIT(field)
#define OR_NULL .zero_is_null = true
#define BITS(field, first, count) STORED(field), .shift = (first), .width = (count)
/* A member of the row of `its_table` that the field refers to. */
#define LOOKED_UP_MEMBER(field, its_table, row, its_member)                                                  \
    STORED(field),                                                                                           \
        .table = (its_table), .tables = TABLE_BIT(its_table),                                                \
        .member = {offsetof(struct row, its_member), sizeof(__typeof__(((struct row *)0)->its_member))}
#define LOOKED_UP(field, its_table, function, more_tables)                                                   \
    STORED(field), .table = (its_table), .tables = TABLE_BIT(its_table) | (more_tables), .look_up = (function)
#define COMPUTED(function, its_fields, its_tables)                                                           \
    .compute = (function), .fields = (its_fields), .tables = (its_tables)

#define OF_AREA(member) LOOKED_UP_MEMBER(FIELD(area), TABLE_AREAS, area_row, member)
#define NEEDS_BINARIES .advice = "It takes the binaries, built with -g."

struct column_list {
    const struct column_info *items;
    size_t count;
};

#define COLUMN_LIST(array)                                                                                   \
    {                                                                                                        \
        array, LENGTH(array)                                                                                 \
    }

/* A view's columns are one or more lists. A column that a later release brings goes after all earlier ones.
 */
extern const struct column_list sample_columns, later_sample_columns, memory_columns, data_columns,
    later_memory_columns, blame_columns, pattern_columns, op_columns, fetch_columns, report_keys;

/* Derivations that several views share. */
void public_sample_ids(const struct tables *tables, const struct batch *batch, uint64_t *values);
void public_stack_ids(const struct tables *tables, const struct batch *batch, uint64_t *values);
uint64_t recording_id_of(const struct tables *tables, uint64_t unused);
uint64_t ip_of_stack(const struct tables *tables, uint64_t stack);
uint64_t file_of_code(const struct tables *tables, uint64_t code);
uint64_t line_of_code(const struct tables *tables, uint64_t code);
uint64_t dso_of_code(const struct tables *tables, uint64_t code);
uint64_t offset_of_code(const struct tables *tables, uint64_t code);
uint64_t symbol_of_location(const struct tables *tables, uint64_t location);
