#include "export/viewers/stack_profile.h"

#include "query/notes.h"

struct error *stack_profile_plan(void *state, const struct question *question, struct scan *scan)
{
    struct stack_profile *profile = state;
    if (question->operand_count && question->recording)
        return usage_error("give OLD and NEW, or --recording, not both");
    profile->tree.has_sides = question->operand_count;
    TRY(question->operand_count ? select_pair(question, false, &profile->selection)
                                : select_samples(question, SUBJECT_CODE, &profile->selection));
    selection_describe(&profile->selection);
    describe_weight(&profile->selection);
    return call_tree_plan(&profile->tree, &profile->selection, scan);
}

void stack_profile_free(void *state)
{
    call_tree_free(&((struct stack_profile *)state)->tree);
    selection_free(&((struct stack_profile *)state)->selection);
}

void note_if_no_stacks(const struct stack_profile *profile)
{
    if (!profile->tree.samples)
        monitor_tell(profile->selection.question->monitor, NOTE("nothing_matches"), "Nothing matches.");
}
