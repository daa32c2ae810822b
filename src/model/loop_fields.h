/* The fields of a struct that one loop uses together, whether or not samples fell on them; see code/uses.h.
 */
#pragma once

#include "base/text.h"
#include "model/tables.h"

#define LOOP_FIELD_TABLES (TABLE_BIT(TABLE_TARGETS) | TABLE_BIT(TABLE_USES) | TABLE_BIT(TABLE_LEAVES))

struct loop_fields {
    uint64_t bytes; /* 0: unknown */
    uint64_t lines; /* that they lie in, if the struct starts one */
};

/* Of the loop around an instruction. Adds their paths to `names`, with commas between them, unless that is
 * NULL. */
struct loop_fields find_loop_fields(const struct tables *tables, uint32_t code, uint32_t type,
                                    struct text *names);
