#include "query/reports.h"

extern const struct report top_report, mem_report, sharing_report, ibs_report, stacks_report, branches_report,
    precision_report, diff_report, layout_report, annotate_report, events_report;

const struct report *report_at(size_t index)
{
    static const struct report *const reports[] = {
        &top_report,    &mem_report,      &sharing_report,   &layout_report, &annotate_report, &ibs_report,
        &stacks_report, &branches_report, &precision_report, &events_report, &diff_report,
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

struct error *report_plan(struct report_run *run, struct scan *scan)
{
    size_t earlier = scan->count;
    run->state = xcalloc(1, run->report->state_size);
    struct error *error = run->report->plan ? run->report->plan(run->state, &run->request, scan) : NULL;
    scan->count = error ? earlier : scan->count;
    return error;
}

struct error *report_finish(struct report_run *run, struct row_sink *sink)
{
    return run->report->finish(run->state, &run->request, sink);
}

void report_release(struct report_run *run)
{
    if (run->state && run->report->release)
        run->report->release(run->state);
    free(run->state);
    run->state = NULL;
}

struct error *report_run(const struct report *report, const struct request *request, struct row_sink *sink)
{
    CLEANUP(report_release) struct report_run run = {report, *request, NULL};
    AUTO_SCAN scan = {0};
    run.request.for_people = sink->for_people;
    TRY(report_plan(&run, &scan));
    TRY(scan_run(&scan));
    return report_finish(&run, sink);
}
