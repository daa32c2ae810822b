/* Unwinds the copied user stack of a `--call-graph dwarf` sample. Rules are worked out once for each address.
 */
#pragma once

#include "ingest/processes/locations.h"
#include "ingest/stacks/stack_tree.h"
#include "perfdata/events.h"
#include "symbols/unwind.h"

struct reader;

struct opened_table {
    struct unwind_table *table;
    bool tried;
};

struct known_rules {
    const struct frame_rules *rules;
    bool tried;
};

/* The caller sets the first three, and the rest starts as zeros. */
struct dwarf_stacks {
    struct locations *locations;
    const struct reader *reader;
    const struct symbol_options *options;
    struct finder finder;
    VEC(struct opened_table) tables; /* by binary */
    VEC(struct known_rules) rules;   /* by code */
};

/* Fails, and counts the sample, if its registers are of a kind that cannot be unwound. */
bool dwarf_stacks_start(struct dwarf_stacks *stacks, const struct event *event, const struct sample *sample,
                        struct unwind_state *state);
/* Adds the frames, bar the first if `skip_first`. Returns whether they reach the root. */
bool dwarf_stacks_unwind(struct dwarf_stacks *stacks, struct unwind_state *state, const struct space *space,
                         bool skip_first, struct frames *callers);
void dwarf_stacks_free(struct dwarf_stacks *stacks);
