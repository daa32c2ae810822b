/* What the exports of stacks share: the selected samples as one call tree. */
#pragma once

#include "query/stacks/call_tree.h"

/* All zeros is empty. */
struct stack_profile {
    struct selection selection;
    struct call_tree tree;
};

/* A report's steps, for one whose state is a struct stack_profile. */
MUST_USE struct error *stack_profile_plan(void *state, const struct question *question, struct scan *scan);
void stack_profile_free(void *state);
#define ON_STACK_PROFILE(finish)                                                                             \
    .state_size = sizeof(struct stack_profile), stack_profile_plan, finish, stack_profile_free

/* For `finish`: tells the user if there is no stack at all. */
void note_if_no_stacks(const struct stack_profile *profile);
