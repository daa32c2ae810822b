/* The rows that one sample record becomes: one, or for a `:S` group one for each member that counted. */
#pragma once

#include "perfdata/events.h"

struct member {
    struct event *event;
    uint64_t period;
    bool has_period;
};

struct member_list {
    struct member *items;
    size_t count, capacity;
};

/* `totals` remembers each counter's running total between calls. */
void list_members(struct member_list *members, struct interner *totals, const struct events *events,
                  struct event *sampler, const struct sample *sample, struct diagnostics *diagnostics);
