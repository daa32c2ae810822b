#include "query/reports/info/descriptions.h"

#include "perfdata/diagnostics.h"
#include "query/reports/sharing/contention.h"
#include "symbols/identity.h"

static void add_recorded(struct text *lines, const char *text)
{
    text_add_printable(lines, span_of(text ? text : ""));
}

static int most_sampled_event_first(const void *context, uint32_t a, uint32_t b)
{
    const struct event_row *events = ((const struct tables *)context)->events.items;
    return events[a].samples != events[b].samples ? COMPARE(events[b].samples, events[a].samples)
                                                  : COMPARE(a, b);
}

void describe_events(const struct dataset *dataset, struct text *lines)
{
    enum { MOST = 6 };
    const struct tables *tables = &dataset->tables;
    AUTO_VEC struct ranking events = {0};
    for (uint32_t id = 1; id < tables->events.count; id++)
        if (tables->events.items[id].samples)
            vec_push(&events, id);
    size_t count = rank(&events, MOST, most_sampled_event_first, tables);
    vec_each (id, &events) {
        const struct event_row *event = &tables->events.items[*id];
        text_add(lines, "  ");
        add_recorded(lines, event->name);
        text_format(lines, " (%s): %s", event->mechanism,
                    inflected((int64_t)event->samples, "# sample{|s}").text);
        if (event->mem_samples)
            text_add(lines, inflected((int64_t)event->mem_samples, ", # memory access{|es}").text);
        if (event->inferred_samples)
            text_add(lines, inflected((int64_t)event->inferred_samples, ", # inferred access{|es}").text);
        if (event->branches)
            text_add(lines, inflected((int64_t)event->branches, ", # branch{|es}").text);
        if (event->call_graph)
            text_format(lines, ", %s stacks", event->call_graph);
        text_add(lines, "\n");
    }
    if (count > MOST)
        text_add(lines, inflected((int64_t)count - MOST, "  and # more event{|s}\n").text);
}

static int most_sampled_binary_first(const void *context, uint32_t a, uint32_t b)
{
    const struct tables *tables = context;
    const struct binary_row *x = &tables->binaries.items[a];
    const struct binary_row *y = &tables->binaries.items[b];
    return x->samples != y->samples
               ? COMPARE(y->samples, x->samples)
               : compare_text_words(tables->texts, pooled_word(x->dso), pooled_word(y->dso));
}

static void find_binaries_with_problems(const struct tables *tables, bool have_names,
                                        struct ranking *binaries)
{
    for (uint32_t id = 1; id < tables->binaries.count; id++) {
        const struct binary_row *binary = &tables->binaries.items[id];
        if (binary->problem &&
            (have_names ? binary->symbols_from != NULL : !binary->symbols_from && binary->samples))
            vec_push(binaries, id);
    }
    rank(binaries, 0, most_sampled_binary_first, tables);
}

void find_missing_binaries(const struct tables *tables, struct ranking *binaries)
{
    find_binaries_with_problems(tables, false, binaries);
}

void add_recording_options(struct text *command, const struct dataset *dataset)
{
    if (dataset->tables.recording != vec_last(&dataset->session->recordings))
        text_format(command, " -r %u", dataset->tables.recording->id);
    add_database_option(command, dataset->session->database);
}

static void list_binaries(const struct tables *tables, const struct ranking *binaries, size_t most,
                          const char *heading, struct text *lines)
{
    for (size_t i = 0; i < MIN(binaries->count, most); i++) {
        const struct binary_row *binary = &tables->binaries.items[binaries->items[i]];
        text_format(lines, "%s  %5.1f%%  ", i ? "" : heading,
                    100 * (double)binary->samples / (double)MAX(tables->recording->samples, 1));
        add_recorded(lines, binary->dso);
        text_add(lines, ": ");
        add_recorded(lines, binary->problem);
        text_add(lines, "\n");
    }
}

static void describe_missing_binaries(const struct dataset *dataset, size_t most, struct text *lines)
{
    const struct tables *tables = &dataset->tables;
    AUTO_VEC struct ranking lossy = {0};
    AUTO_VEC struct ranking missing = {0};
    find_binaries_with_problems(tables, true, &lossy);
    find_missing_binaries(tables, &missing);
    list_binaries(tables, &lossy, most, "  Binaries that lost names, by share of samples:\n", lines);
    list_binaries(tables, &missing, most, "  Binaries not found, by share of samples:\n", lines);
    bool can_be_supplied = false; /* no binary holds generated code */
    for (size_t i = 0; i < MIN(missing.count, most); i++)
        can_be_supplied |= tables->binaries.items[missing.items[i]].kind != BINARY_JIT;
    if (!can_be_supplied)
        return;
    text_add(lines, "  Supply them with `perfdb symbolize");
    add_recording_options(lines, dataset);
    text_add(
        lines,
        " --binaries DIR` (or --symfs, --kallsyms, --vmlinux), or unpack a `perf archive` into ~/.debug.\n");
}

void describe_problems(const struct dataset *dataset, size_t most_binaries, struct text *lines)
{
    vec_each (diagnostic, &dataset->tables.diagnostics) {
        unsigned traits = diagnostic_traits(diagnostic->code);
        if (!diagnostic->code)
            continue;
        text_add(lines, traits & TRAIT_DAMAGE ? "  " WARNING_PREFIX : "  ");
        if (!(traits & TRAIT_SENTENCE))
            text_format(lines, "%s ", with_commas((int64_t)diagnostic->count).text);
        add_recorded(lines, diagnostic->message);
        text_add(lines, "\n");
    }
    describe_missing_binaries(dataset, most_binaries, lines);
}

void note_diagnostics(const struct dataset *dataset, const struct monitor *monitor)
{
    vec_each (diagnostic, &dataset->tables.diagnostics) {
        unsigned traits = diagnostic_traits(diagnostic->code);
        struct note note = NOTE(diagnostic->code, NAMED("recording", dataset->tables.recording->name),
                                COUNTED("count", diagnostic->count));
        note.level = traits & TRAIT_DAMAGE ? LEVEL_WARNING : LEVEL_NOTE;
        if (diagnostic->code)
            monitor_tell(monitor, note, "%s%s%s",
                         traits & TRAIT_SENTENCE ? "" : with_commas((int64_t)diagnostic->count).text,
                         traits & TRAIT_SENTENCE ? "" : " ", diagnostic->message ?: "");
    }
}

bool is_damaged(const struct tables *tables)
{
    vec_each (diagnostic, &tables->diagnostics)
        if (diagnostic_traits(diagnostic->code) & TRAIT_DAMAGE)
            return true;
    return false;
}

void describe_symbols(const struct dataset *dataset, size_t most_binaries, struct text *lines)
{
    const struct tables *tables = &dataset->tables;
    int64_t named = 0;
    int64_t nameable = 0;
    vec_each (binary, &tables->binaries) {
        named += binary->symbols_from != NULL;
        nameable += binary->symbols_from || binary->problem;
    }
    add_recorded(lines, tables->recording->name);
    text_format(lines, ": %s of %s %s names.\n", with_commas(named).text,
                inflected(nameable, "# {binary|binaries}").text,
                named == 1 || nameable == 1 ? "has" : "have");
    vec_each (diagnostic, &tables->diagnostics)
        if (same_text(diagnostic->code, diagnostic_code(DIAGNOSTIC_UNWIND_NO_BINARY)))
            text_format(lines,
                        "  %s in a binary that was missing at import. Unwinding needs a new import: "
                        "`perfdb import --force`, with the same options.\n",
                        inflected((int64_t)diagnostic->count, "# DWARF {stack stops|stacks stop}").text);
    describe_missing_binaries(dataset, most_binaries, lines);
}

void list_applicable_reports(const struct dataset *dataset, struct text *names)
{
    struct event_row all = {0};
    for (size_t id = 1; id < dataset->tables.events.count; id++) {
        const struct event_row *event = &dataset->tables.events.items[id];
        all.samples |= event->samples;
        all.mem_samples |= event->mem_samples;
        all.address_samples |= event->address_samples;
        all.inferred_samples |= event->inferred_samples;
        all.inferred_addresses |= event->inferred_addresses;
        all.ibs_samples |= event->ibs_samples;
        all.branches |= event->branches;
        all.time_samples |= event->time_samples;
    }
    bool has_code = false;
    vec_each (binary, &dataset->tables.binaries)
        has_code |= binary->has_code && known_or(binary->samples, 0);
    const struct {
        const char *names;
        bool applies;
    } reports[] = {{"diagnose", all.time_samples || all.mem_samples || all.branches},
                   {"mem", all.mem_samples || all.inferred_samples},
                   {"sharing", all.mem_samples ? all.address_samples && tells_ops(&dataset->tables, false)
                                               : all.inferred_addresses},
                   {"ibs", all.ibs_samples},
                   {"branches", all.branches},
                   {"top stacks precision", all.samples},
                   {"layout", dataset->tables.types.count > 1},
                   {"annotate", has_code},
                   {"diff", all.samples && dataset->session->recordings.count > 1}};
    for (size_t i = 0; i < LENGTH(reports); i++)
        if (reports[i].applies)
            text_add_item(names, " ", reports[i].names);
}
