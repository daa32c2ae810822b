#include "export/page/line_accesses.h"

#include <stdio.h>

#include "query/reports.h"
#include "query/result.h"

#define LINE_KEYS "line_offset,access_size,data_member,tid,symbol,line"

enum { DETAILED_LINES = 6, LINE_ACCESSES = 250 };
/* A page also has the first few of each of the four verdicts. */
enum { DETAILED_OF_VERDICT = 3, MOST_DETAILS = DETAILED_LINES + 4 * DETAILED_OF_VERDICT };

struct detail {
    size_t line;
    struct short_text address, pid;
    struct report_run run;
    struct kept_rows accesses;
};

struct details {
    struct detail items[MOST_DETAILS];
    size_t count;
    struct monitor quiet;
};

static uint64_t accesses_in(const struct kept_rows *rows, size_t first, size_t end)
{
    uint64_t sum = 0;
    for (size_t i = first; i < end; i++)
        sum += (uint64_t)(kept_value(rows, i, "loads").integer + kept_value(rows, i, "stores").integer);
    return sum;
}

static void details_free(struct details *details)
{
    for (struct detail *detail = details->items; detail < details->items + details->count; detail++) {
        report_release(&detail->run);
        kept_rows_free(&detail->accesses);
    }
}

static struct error *plan_detail(struct details *details, const struct request *request,
                                 const struct kept_rows *lines, size_t index, struct scan *scan)
{
    struct detail *detail = &details->items[details->count++];
    detail->line = index;
    snprintf(detail->address.text, sizeof detail->address, "%llx",
             (unsigned long long)kept_value(lines, index, "cache_line").integer);
    snprintf(detail->pid.text, sizeof detail->pid, "%lld",
             (long long)kept_value(lines, index, "pid").integer);
    kept_rows_init(&detail->accesses);
    detail->run = (struct report_run){find_report("sharing"), *request, NULL};
    detail->run.request.monitor = &details->quiet;
    detail->run.request.line = detail->address.text;
    detail->run.request.by = LINE_KEYS;
    detail->run.request.limit = 0;
    return report_plan(&detail->run, scan);
}

/* An address also names other processes' private lines. If that brings in more accesses, the pid decides. */
static struct error *finish_detail(struct detail *detail, uint64_t expected)
{
    TRY(report_finish(&detail->run, &detail->accesses.sink));
    if (accesses_in(&detail->accesses, 0, detail->accesses.count) <= expected || *detail->pid.text == '-')
        return NULL;
    kept_rows_free(&detail->accesses);
    kept_rows_init(&detail->accesses);
    detail->run.request.filters.pid = detail->pid.text;
    return report_run(detail->run.report, &detail->run.request, &detail->accesses.sink);
}

static struct error *write_detail(const struct request *request, const struct kept_rows *accesses,
                                  size_t rank, struct row_sink *sink)
{
    size_t count =
        request->limit ? MIN(accesses->count, MAX(request->limit, LINE_ACCESSES)) : accesses->count;
    if (count < accesses->count)
        monitor_notice(request->monitor, "Line %zu has only the %zu costliest of its %zu kinds of access.",
                       rank, count, accesses->count);
    struct result result = result_for(request, sink);
    result_add_column(&result, "rank", STYLE_PLAIN, 0);
    result_add_columns(&result, accesses->columns.items, accesses->columns.count);
    result_begin(&result, NULL);
    for (size_t i = 0; i < count; i++) {
        result_add(&result, count_value(rank));
        result_add_values(&result, kept_row(accesses, i), accesses->columns.count);
        result_send(&result);
    }
    return result_end(&result, 0);
}

static bool leads_its_verdict(const struct kept_rows *lines, size_t index)
{
    size_t before = 0;
    for (size_t i = 0; i < index; i++)
        before += same_text(kept_value(lines, i, "verdict").text.text,
                            kept_value(lines, index, "verdict").text.text);
    return before < DETAILED_OF_VERDICT;
}

struct error *write_line_accesses(const struct request *request, const struct kept_rows *lines,
                                  struct row_sink *sink)
{
    CLEANUP(details_free) struct details details = {.quiet = monitor_without_notices(request->monitor)};
    AUTO_SCAN scan = {0};
    bool per_verdict = lines->count && kept_value(lines, 0, "verdict_lines").type != VALUE_NULL;
    for (size_t i = 0; i < lines->count && (per_verdict || i < DETAILED_LINES); i++)
        if (i < DETAILED_LINES || leads_its_verdict(lines, i))
            TRY(plan_detail(&details, request, lines, i, &scan));
    TRY(scan_run(&scan));
    for (size_t i = 0; i < details.count; i++) {
        struct detail *detail = &details.items[i];
        TRY(finish_detail(detail, accesses_in(lines, detail->line, detail->line + 1)));
        TRY(write_detail(request, &detail->accesses, detail->line + 1, sink));
    }
    return NULL;
}
