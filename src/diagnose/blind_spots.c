#include "diagnose/blind_spots.h"

#include "diagnose/findings.h"

enum { FEW_SAMPLES = 300, MOST_FUNCTIONS = 3 };

struct seen {
    bool addresses, kernel, kernel_names, branches, levels, patterns;
};

static struct seen look(const struct evidence *e)
{
    struct seen seen = {0};
    vec_each (sample, e->accesses) {
        seen.addresses |= sample->touch.addr != 0;
        seen.levels |= access_of(e, sample)->level != NULL;
        seen.patterns |= pattern_of_touch(e->tables, sample->touch)->kind != PATTERN_UNKNOWN;
    }
    vec_each (sample, &e->timed) {
        seen.kernel |= sample->activity & IN_KERNEL;
        seen.kernel_names |=
            sample->activity & IN_KERNEL && vec_at(&e->tables->sources, sample->touch.code)->symbol;
    }
    chosen_each (event, &e->selection)
        seen.branches |= (event->branches && event->all_branches) ||
                         (event->ibs_samples && same_text(event->mechanism, "ibs_op"));
    return seen;
}

void tell_blind_spots(const struct evidence *e, const struct monitor *monitor)
{
    const struct recording_row *recording = e->tables->recording;
    const char *line = recording->cmdline ?: "";
    struct seen seen = look(e);
    bool leaves_kernel_out = !seen.kernel && (strstr(line, "--all-user") || !e->timed.count);
    chosen_each (event, &e->selection)
        leaves_kernel_out |= !seen.kernel && strstr(event->name, ":u");
    const struct {
        bool is_blind;
        const char *what, *how;
    } spots[] = {
        {e->weighed->count < FEW_SAMPLES, "any but a very large cause",
         "it has too few samples; record for longer"},
        {!e->timed.count, "gains, allocation_churn", "they take samples of time, which `perfdb record` adds"},
        {!seen.addresses, "sharing, working sets",
         "they take the binaries and data addresses, which `perfdb record` gets of all but vector gathers"},
        {seen.addresses && e->unsized >= 0.25, "whether the hottest loads miss",
         "no register keeps their addresses, as in a vector gather; that is rarest in code built with plain "
         "-O2"},
        {seen.addresses && !seen.patterns, "patterns of access",
         "they take the binaries, and an import by this version; see `perfdb info`"},
        {e->timed.count && !e->has_stacks, "allocation_churn, the callers of libraries",
         "they take call stacks; use `perfdb record`"},
        {leaves_kernel_out && !e->faults.count, "page_faults",
         "they take time in the kernel; record as root, or after `sysctl kernel.perf_event_paranoid=1`"},
        {seen.kernel && !seen.kernel_names, "page_faults",
         "they take the kernel's names; see `perfdb symbolize --help`"},
        {!seen.levels && recording->nr_nodes != 1, "remote_memory",
         "it takes PEBS or IBS, which `perfdb record` uses where it can"},
        {!seen.branches, "mispredicted_branch", "it takes IBS or `perf record -b`"},
        {seen.addresses && !recording->l2_size, "the sizes of the caches",
         "1 MiB and 32 MiB are assumed; record to a file and not to a pipe, or import it again"}};
    for (size_t i = 0; i < LENGTH(spots); i++)
        if (spots[i].is_blind)
            monitor_tell(monitor,
                         NOTE("not_shown", NAMED("what", spots[i].what), NAMED("recording", recording->name)),
                         "This recording cannot show %s: %s.", spots[i].what, spots[i].how);
}

static int heaviest_first(const void *left, const void *right)
{
    const struct picks *a = &((const struct group *)left)->picks;
    const struct picks *b = &((const struct group *)right)->picks;
    return COMPARE(weight_of_picks(b), weight_of_picks(a))
               ?: COMPARE((*a->items)->position, (*b->items)->position);
}

void add_where_time_goes(const struct evidence *e, struct text *text)
{
    CLEANUP(groups_free) struct groups functions = {0};
    vec_each (sample, e->weighed)
        groups_add(&functions, (uintptr_t)own_line_of(e, sample)->symbol, sample);
    if (!functions.by_key.count)
        return;
    qsort(functions.by_key.items, functions.by_key.count, sizeof(struct group), heaviest_first);
    text_add(text, e->weighed == &e->timed      ? "The time goes to "
                   : e->weighed == &e->measured ? "The memory cost goes to "
                                                : "The faults come from ");
    for (uint32_t id = 1; id <= MIN(functions.by_key.count, MOST_FUNCTIONS); id++) {
        const struct picks *picks = &interned(&functions.by_key, struct group, id)->picks;
        if (id > 1 && weight_of_picks(picks) < 0.02)
            break;
        text_add(text, id > 1 ? ", " : "");
        add_own_line(text, &(struct own_line){own_line_of(e, *picks->items)->symbol, NULL, 0});
        text_format(text, " (%.0f%%)", 100 * weight_of_picks(picks));
    }
    text_add(text, ".");
}
