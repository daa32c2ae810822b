#include "export/compilers/binary_profile.h"

#include "query/branch_sums.h"
#include "query/filters.h"
#include "query/notes.h"

struct loading {
    struct binary_profile *profile;
    enum address_base base;
    struct selection selection;
    char *dso, *build_id; /* of the first binary that matched */
    uint64_t dropped_ranges, unplaced_branches;

    /* Of the recording at hand. */
    long long recording_base;
    uint32_t binary;
    bool is_named;
    uint64_t text_address, text_offset;
    VEC(uint64_t) addresses; /* by code; ELSEWHERE outside the binary */
};

/* Counts from two builds would be counts of different code. */
static struct error *adopt_binary(struct loading *l, const struct select *rows)
{
    const char *dso = select_text(rows, 1) ? select_text(rows, 1) : "";
    const char *build_id = select_text(rows, 2);
    if (l->dso && (l->binary ||
                   (l->build_id || build_id ? !same_text(l->build_id, build_id) : strcmp(l->dso, dso) != 0)))
        return usage_error(
            "--dso matches both %s (build id %s) and %s (build id %s). Name one by its whole path, "
            "in one --recording",
            l->dso, l->build_id ? l->build_id : "unknown", dso, build_id ? build_id : "unknown");
    if (!l->dso) {
        l->dso = xstrdup(dso);
        l->build_id = xstrdup(build_id);
    }
    l->binary = select_id(rows, 0);
    l->is_named = select_integer(rows, 3);
    return NULL;
}

static struct error *find_binary(struct loading *l)
{
    AUTO_TEXT matches = {0};
    add_code_filters(&matches, &(struct filters){.dso = l->selection.request->filters.dso},
                     l->recording_base);
    struct select rows =
        select_rows(l->selection.database,
                    "SELECT id, dso, build_id, symbols_from IS NOT NULL FROM _binaries WHERE id IN "
                    "(SELECT %lld + binary_id FROM _code c WHERE id " IN_RECORDING "%s) ORDER BY id",
                    l->recording_base, ID_RANGE(l->recording_base), text_string(&matches));
    struct error *error = NULL;
    l->binary = 0;
    while (!error && select_next(&rows))
        error = adopt_binary(l, &rows);
    return error_first(error, select_end(&rows));
}

/* The loader maps a segment from the start of its first page, so the mapping of the lowest code tells where.
 */
static struct error *find_text(struct loading *l)
{
    long long base = l->recording_base;
    struct select rows = select_rows(
        l->selection.database,
        "SELECT m.file_offset, (SELECT dso_addr FROM _sources WHERE id = c.id) - c.offset + m.file_offset "
        "FROM (SELECT id, offset FROM _code WHERE id " IN_RECORDING " AND binary_id = %u AND NOT is_return "
        "ORDER BY offset LIMIT 1) c "
        "JOIN _locations l ON l.id " IN_RECORDING " AND l.code_id = c.id - %lld "
        "JOIN _mappings m ON m.id " IN_RECORDING " AND m.dso = (SELECT dso FROM _binaries WHERE id = %lld) "
        "AND l.ip - m.start_addr BETWEEN 0 AND m.end_addr - m.start_addr - 1 "
        "AND l.ip - m.start_addr + m.file_offset = c.offset ORDER BY 1 LIMIT 1",
        ID_RANGE(base), l->binary, ID_RANGE(base), base, ID_RANGE(base), base + l->binary);
    bool found = select_next(&rows);
    l->text_offset = found ? (uint64_t)select_integer(&rows, 0) : 0;
    l->text_address = found ? (uint64_t)select_integer(&rows, 1) : 0;
    l->is_named &= found && !select_is_null(&rows, 1);
    TRY(select_end(&rows));
    return found ? NULL : failure("%s is not mapped from a file, so it has no executable segment", l->dso);
}

/* Without the binary, offsets in the file serve as well as addresses within its one executable segment. */
static void add_code(void *context, uint32_t id, sqlite3_value **values)
{
    struct loading *l = context;
    sqlite3_value *place = values[l->is_named ? 2 : 1];
    bool is_ours = sqlite3_value_int64(values[0]) == l->binary && sqlite3_value_type(place) != SQLITE_NULL;
    uint64_t origin = l->is_named ? l->text_address : l->text_offset;
    vec_extend(&l->addresses, (size_t)id + 1);
    l->addresses.items[id] = is_ours ? (uint64_t)sqlite3_value_int64(place) - origin : ELSEWHERE;
}

static uint64_t address_of(const struct loading *l, uint32_t code)
{
    return code && code < l->addresses.count ? l->addresses.items[code] : ELSEWHERE;
}

static void add_branches(struct loading *l, const struct branch_sums *sums)
{
    vec_each (edge, &sums->edges) {
        struct jump_key key = {address_of(l, edge->from), address_of(l, edge->to), 0};
        uint64_t count = edge->counts.count;
        if (key.from == ELSEWHERE && key.to == ELSEWHERE)
            l->unplaced_branches += count;
        else if (count)
            vec_push(&l->profile->branches, (struct jump){key, count, edge->mispredicted > 0 ? count : 0});
    }
}

static struct error *add_ranges(struct loading *l, const struct branch_sums *sums)
{
    AUTO_VEC struct id_map functions = {0};
    TRY(load_id_map(l->selection.database, l->recording_base, "_sources", "symbol_id", &functions));
    for (uint32_t id = 1; id <= sums->ranges.count; id++) {
        const struct summed_range *range = interned(&sums->ranges, struct summed_range, id);
        bool is_foreign =
            address_of(l, range->key.origin) == ELSEWHERE ||
            id_map_get(&functions, range->key.origin) != id_map_get(&functions, range->key.start);
        struct jump_key key = {address_of(l, range->key.start), address_of(l, range->key.end),
                               is_foreign && l->base == BASE_OF_ELF};
        if (key.from != ELSEWHERE && key.to != ELSEWHERE)
            vec_push(&l->profile->ranges, (struct jump){key, range->counts.count, 0});
    }
    l->dropped_ranges += sums->dropped_ranges;
    return NULL;
}

static struct error *add_recording(struct loading *l, const struct selected_recording *recording)
{
    l->recording_base = recording->base;
    TRY(find_binary(l));
    if (!l->binary)
        return NULL;
    vec_each (event, &recording->events)
        if (event->chosen && event->relevant && !event->all_branches)
            return failure("this does not apply: %s of recording %s has only some kinds of branch.\n"
                           "Record with `perf record -j any,u -- COMMAND`",
                           event->name, recording->name);
    if (l->base == BASE_OF_TEXT)
        TRY(find_text(l));
    else if (!l->is_named)
        return failure("%s was not found when recording %s was imported, so its addresses are unknown.\n"
                       "Supply it with `perfdb symbolize --binaries DIR`",
                       l->dso, recording->name);
    l->addresses.count = 0;
    TRY(scan_table(l->selection.database, recording->base, "_code",
                   "binary_id, offset, (SELECT dso_addr FROM _sources WHERE id = c.id)", add_code, l));
    AUTO_BRANCH_SUMS sums = {0};
    TRY(branch_sums_load(&sums, &l->selection, recording, true));
    add_branches(l, &sums);
    return add_ranges(l, &sums);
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
    const struct monitor *monitor = l->selection.request->monitor;
    selection_describe(&l->selection);
    monitor_notice(monitor, "%s: %s and %s.", l->dso,
                   inflected((int64_t)l->profile->branches.count, "# distinct branch{|es}").text,
                   inflected((int64_t)l->profile->ranges.count, "# range{|s}").text);
    note_dropped_ranges(monitor, l->dropped_ranges);
    if (l->unplaced_branches)
        monitor_notice(
            monitor, "%s",
            inflected((int64_t)l->unplaced_branches,
                      "# {branch lies|branches lie} in no segment of the binary, and {is|are} left out.")
                .text);
}

static void loading_free(struct loading *l)
{
    selection_free(&l->selection);
    free(l->dso);
    free(l->build_id);
    vec_free(&l->addresses);
}

struct error *binary_profile_load(struct binary_profile *profile, const struct request *request,
                                  enum address_base base)
{
    if (!request->filters.dso)
        return usage_error("name the binary with --dso; `perfdb branches --by from_dso` lists them");
    if (request->weight && strcmp(request->weight, "samples") != 0)
        return usage_error("this format holds counts of branches, so its only --weight is samples");
    CLEANUP(loading_free) struct loading l = {.profile = profile, .base = base};
    TRY(select_samples(request, SUBJECT_BRANCHES, &l.selection));
    vec_each (recording, &l.selection.recordings)
        TRY(add_recording(&l, recording));
    if (!profile->branches.count)
        return failure("no selected branch lies in '%s'. `perfdb branches --by from_dso` lists the binaries",
                       request->filters.dso);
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
