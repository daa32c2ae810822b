/* What the exports of stacks share: the selected samples as one call tree. */
#pragma once

#include "query/call_tree.h"

/* All zeros is empty. */
struct stack_profile {
    struct selection selection;
    struct call_tree tree;
};

#define AUTO_STACK_PROFILE CLEANUP(stack_profile_free) struct stack_profile

/* Also tells the user which events count, and by what weight. */
MUST_USE struct error *stack_profile_load(struct stack_profile *profile, const struct request *request);
void stack_profile_free(struct stack_profile *profile);

/* What the selection's weight counts, such as "loads" or "cycles of latency". */
const char *weight_unit(const struct selection *selection);
