/*
 * What to change in a type, and why. It speaks of the type's own members, since those are what a user can
 * move, and takes an object to start at the start of a cache line.
 */
#pragma once

#include "query/field_usage.h"

struct advice {
    const char *kind; /* separate, group_hot, split_cold or pack */
    char *members;    /* with commas between them; for `pack`, all in their new order */
    char *change, *evidence;
};

struct advice_list {
    struct advice *items;
    size_t count, capacity;
};

/* The most pressing comes first. */
void advise(const struct type_usage *usage, struct advice_list *list);
void advice_list_free(struct advice_list *list);
