#include "export/viewers/stack_profile.h"

#include "query/notes.h"

struct error *stack_profile_load(struct stack_profile *profile, const struct request *request)
{
    if (request->operand_count && request->filters.recording)
        return usage_error("give OLD and NEW, or --recording, not both");
    AUTO_SCAN scan = {0};
    profile->tree.has_sides = request->operand_count;
    TRY((request->operand_count ? select_pair : select_samples)(request, SUBJECT_CODE, &profile->selection));
    selection_describe(&profile->selection);
    describe_weight(&profile->selection);
    TRY(call_tree_plan(&profile->tree, &profile->selection, &scan));
    TRY(scan_run(&scan));
    if (!profile->tree.samples)
        monitor_notice(request->monitor, "Nothing matches.");
    return NULL;
}

void stack_profile_free(struct stack_profile *profile)
{
    call_tree_free(&profile->tree);
    selection_free(&profile->selection);
}

const char *weight_unit(const struct selection *selection)
{
    static const char *const units[] = {[WEIGHT_SAMPLES] = "samples",
                                        [WEIGHT_LATENCY] = "cycles of sampled latency",
                                        [WEIGHT_COST] = "of cost (latency times period)"};
    return selection->weight == WEIGHT_PERIOD ? selection->unit : units[selection->weight];
}
