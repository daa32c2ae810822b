/*
 * Runs a unit's DWARF line program. libdw's table cannot serve: it merges the sequences of discarded code,
 * which linkers move to address 0, with those of live code.
 */
#pragma once

#include "base/cursor.h"

struct line_range {
    uint64_t start, end;
    uint64_t file; /* an index into the unit's files */
    uint32_t line;
};

/* `program` starts at the unit's header. Damage ends the run early. */
void run_line_program(struct cursor program, void (*visit)(void *context, const struct line_range *range),
                      void *context);
