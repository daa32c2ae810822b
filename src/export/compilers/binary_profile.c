#include "export/compilers/binary_profile.h"

#include "query/reports/branches/branch_sums.h"

#include "query/notes.h"
#include "query/reports/info/descriptions.h"

struct loading {
    struct binary_profile *profile;
    enum address_base base;
    struct selection selection;
    struct branch_sums sums;
    const char *wanted;         /* the patterns of --dso */
    const char *dso, *build_id; /* of the first binary that matched */
    uint64_t unplaced_branches;

    /* Of the recording at hand. */
    const struct tables *tables;
    uint32_t binary; /* 0: it has none that matches */
    bool is_named;
    uint64_t origin; /* of addresses */
};

/* Counts from two builds would be counts of different code. */
static struct error *adopt_binary(struct loading *l, uint32_t id)
{
    const struct binary_row *binary = &l->tables->binaries.items[id];
    const char *dso = binary->dso ? binary->dso : "";
    const char *build_id = binary->build_id;
    if (l->dso && (l->binary ||
                   (l->build_id || build_id ? !same_text(l->build_id, build_id) : strcmp(l->dso, dso) != 0)))
        return usage_error(
            "--dso matches both %s (build id %s) and %s (build id %s). Name one by its whole path, "
            "in one --recording",
            l->dso, l->build_id ? l->build_id : "unknown", dso, build_id ? build_id : "unknown");
    if (!l->dso) {
        l->dso = dso;
        l->build_id = build_id;
    }
    l->binary = id;
    l->is_named = binary->symbols_from;
    return NULL;
}

static struct error *find_binary(struct loading *l, struct dataset *dataset)
{
    struct condition by_dso = {find_key(span_of("dso"), VIEW_SAMPLES), .values = l->wanted};
    AUTO_VEC struct id_set code = {0};
    AUTO_VEC struct id_set binaries = {0};
    TRY(find_passing_ids(&(struct conditions){.on_keys = {&by_dso, 1, 1}}, dataset, FIELD(code), &code));
    vec_extend(&binaries, l->tables->binaries.count);
    for (size_t id = 1; id < code.count; id++)
        if (code.items[id] && l->tables->code.items[id].binary < binaries.count)
            binaries.items[l->tables->code.items[id].binary] = true;
    l->binary = 0;
    for (uint32_t id = 1; id < binaries.count; id++)
        TRY(binaries.items[id] ? adopt_binary(l, id) : NULL);
    return NULL;
}

static uint32_t lowest_code(const struct loading *l)
{
    const struct code_row *code = l->tables->code.items;
    uint32_t lowest = 0;
    for (uint32_t id = 1; id < l->tables->code.count; id++)
        if (code[id].binary == l->binary && !code[id].is_return &&
            (!lowest || code[id].offset < code[lowest].offset))
            lowest = id;
    return lowest;
}

/* The loader maps a segment from the start of its first page, so the mapping of the lowest code tells where.
 */
static struct error *find_text(struct loading *l, struct dataset *dataset)
{
    const struct tables *tables = l->tables;
    TRY(dataset_load(dataset, TABLE_BIT(TABLE_LOCATIONS) | TABLE_BIT(TABLE_MAPPINGS)));
    uint32_t code = lowest_code(l);
    uint64_t offset = tables->code.items[code].offset;
    CLEANUP(interner_free) struct interner ips = {0};
    vec_each (location, &tables->locations)
        if (code && location->code == code)
            intern(&ips, uint64_t, &location->ip, NULL);
    uint64_t text_offset = UINT64_MAX;
    vec_each (m, &tables->mappings)
        if (m->dso == tables->binaries.items[l->binary].dso &&
            offset - m->file_offset < m->end_addr - m->start_addr &&
            intern_find(&ips, uint64_t, &(uint64_t){m->start_addr + offset - m->file_offset}))
            text_offset = MIN(text_offset, m->file_offset);
    uint64_t address = vec_at(&tables->sources, code)->dso_addr;
    l->is_named &= address != UNKNOWN;
    l->origin = l->is_named ? address - offset + text_offset : text_offset;
    return text_offset != UINT64_MAX
               ? NULL
               : failure("%s is not mapped from a file, so it has no executable segment", l->dso);
}

/* Without the binary, offsets in the file serve as well as addresses within its one executable segment. */
static uint64_t address_of(const struct loading *l, uint32_t id)
{
    const struct code_row *code = vec_at(&l->tables->code, id);
    uint64_t place = l->is_named ? vec_at(&l->tables->sources, id)->dso_addr : code->offset;
    return l->binary && code->binary == l->binary && place != UNKNOWN ? place - l->origin : ELSEWHERE;
}

static void add_branch(void *context, const struct edge *edge, struct branch_counts counts)
{
    struct loading *l = context;
    struct jump_key key = {address_of(l, edge->from), address_of(l, edge->to), 0};
    if (key.from == ELSEWHERE && key.to == ELSEWHERE)
        l->unplaced_branches += counts.count;
    else
        vec_push(&l->profile->branches,
                 (struct jump){key, counts.count, edge->is_mispredicted ? counts.count : 0});
}

static void add_range(void *context, struct range range, struct branch_counts counts)
{
    struct loading *l = context;
    bool is_foreign =
        address_of(l, range.origin) == ELSEWHERE ||
        vec_at(&l->tables->sources, range.origin)->symbol != vec_at(&l->tables->sources, range.start)->symbol;
    struct jump_key key = {address_of(l, range.start), address_of(l, range.end),
                           is_foreign && l->base == BASE_OF_ELF};
    if (key.from != ELSEWHERE && key.to != ELSEWHERE)
        vec_push(&l->profile->ranges, (struct jump){key, counts.count, 0});
}

static struct error *begin_recording(void *context, const struct selected_recording *recording)
{
    struct loading *l = context;
    l->tables = &recording->dataset->tables;
    TRY(find_binary(l, recording->dataset));
    if (!l->binary)
        return NULL;
    vec_each (event, &recording->events)
        if (event->chosen && event->relevant && !event->row->all_branches)
            return inapplicable("%s of recording %s has only some kinds of branch.\nRecord with `perf record "
                                "-j any,u -- COMMAND`",
                                event->row->name, recording->row->name);
    if (l->base == BASE_OF_TEXT)
        return find_text(l, recording->dataset);
    AUTO_TEXT options = {0};
    add_recording_options(&options, recording->dataset);
    return l->is_named
               ? NULL
               : failure("%s was not found when recording %s was imported, so its addresses are unknown.\n"
                         "Supply it with `perfdb symbolize%s --binaries DIR`",
                         l->dso, recording->row->name, text_string(&options));
}

static int by_key(const void *a, const void *b)
{
    const struct jump_key *x = a;
    const struct jump_key *y = b;
    if (x->from != y->from)
        return COMPARE(x->from, y->from);
    return x->to != y->to ? COMPARE(x->to, y->to) : COMPARE(x->after_other_function, y->after_other_function);
}

static void sort_and_merge(struct jumps *jumps)
{
    vec_sort(jumps, by_key);
    size_t kept = 0;
    vec_each (jump, jumps) {
        if (kept && by_key(&jumps->items[kept - 1], jump) == 0) {
            jumps->items[kept - 1].count += jump->count;
            jumps->items[kept - 1].mispredicted += jump->mispredicted;
        } else {
            jumps->items[kept++] = *jump;
        }
    }
    jumps->count = kept;
}

static void describe(const struct loading *l)
{
    const struct monitor *monitor = l->selection.question->monitor;
    selection_describe(&l->selection);
    monitor_tell(monitor,
                 NOTE("exported", NAMED("dso", l->dso), COUNTED("branches", l->profile->branches.count),
                      COUNTED("ranges", l->profile->ranges.count)),
                 "%s: %s and %s.", l->dso,
                 inflected((int64_t)l->profile->branches.count, "# distinct branch{|es}").text,
                 inflected((int64_t)l->profile->ranges.count, "# range{|s}").text);
    note_dropped_ranges(monitor, l->sums.dropped_ranges);
    if (l->unplaced_branches)
        monitor_tell(
            monitor, NOTE("branches_unplaced", COUNTED("branches", l->unplaced_branches)), "%s",
            inflected((int64_t)l->unplaced_branches,
                      "# {branch lies|branches lie} in no segment of the binary, and {is|are} left out.")
                .text);
}

static void loading_free(struct loading *l)
{
    selection_free(&l->selection);
    branch_sums_free(&l->sums);
}

struct error *binary_profile_load(struct binary_profile *profile, const struct question *question,
                                  enum address_base base)
{
    AUTO_FREE char *listing = suggested_command(question, "branches --by from_dso", "");
    const struct setting *dso = find_setting(&question->settings, "dso");
    if (!dso)
        return usage_error("name the binary with --dso; `%s` lists them", listing);
    if (question->weight && question->weight != weight_info(WEIGHT_SAMPLES))
        return usage_error("this format holds counts of branches, so its only --weight is samples");
    CLEANUP(loading_free) struct loading l = {.profile = profile, .base = base, .wanted = dso->value};
    TRY(select_samples(question, SUBJECT_BRANCHES, &l.selection));
    AUTO_SCAN scan = {0};
    l.sums = (struct branch_sums){begin_recording, add_branch, add_range, .context = &l};
    branch_sums_plan(&l.sums, &l.selection, &scan);
    TRY(scan_run(&scan));
    if (!profile->branches.count)
        return failure("no selected branch lies in '%s'. `%s` lists the binaries", l.wanted, listing);
    sort_and_merge(&profile->branches);
    sort_and_merge(&profile->ranges);
    describe(&l);
    return NULL;
}

void binary_profile_free(struct binary_profile *profile)
{
    vec_free(&profile->branches);
    vec_free(&profile->ranges);
}
