#include "query/reports.h"

extern const struct report top_report, mem_report, sharing_report, ibs_report, stacks_report, branches_report,
    precision_report, diff_report, layout_report, annotate_report, events_report, diagnose_report;

const struct report *report_at(size_t index)
{
    static const struct report *const reports[] = {
        &diagnose_report, &top_report,       &mem_report,    &sharing_report,
        &layout_report,   &annotate_report,  &ibs_report,    &stacks_report,
        &branches_report, &precision_report, &events_report, &diff_report,
    };
    return index < LENGTH(reports) ? reports[index] : NULL;
}

const struct report *find_report(const char *name)
{
    for (size_t i = 0; report_at(i); i++)
        if (strcmp(report_at(i)->manual.name, name) == 0)
            return report_at(i);
    return NULL;
}

const struct option_info *manual_option(const struct manual *manual, const struct option_table *shared,
                                        const char *name)
{
    const struct option_info *option = find_option(shared, name);
    return find_option(&manual->options, name)
               ?: (option && is_listed_option(option, manual->shared) ? option : NULL);
}
