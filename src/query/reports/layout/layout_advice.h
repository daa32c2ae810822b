/*
 * What to change in a type, and why. Advice must compile, keep the program right and give the size that it
 * states; where any of that is in doubt there is none. It speaks of the type's own members, since those are
 * what a user can move, and takes an object to start at the start of a cache line.
 */
#pragma once

#include "query/reports/layout/field_usage.h"

/* A member is in use if more than this part of the type's weight comes from code that uses it. */
#define LEAST_SHARE_IN_USE 0.01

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

/* For advise(): the advice to part fields that threads fight over. */
void advise_parting(const struct type_usage *usage, struct advice_list *list);
