#include "query/grouping.h"

#include "base/parse.h"

enum { DEFAULT_BUCKETS = 20, SMALLEST_PAGE = 4096 };

#define MIXED UINT32_MAX
/* Marks a value that keeps groups apart, but is shown as NULL. */
#define STAND_IN (UINT32_C(1) << 31)

struct pooled_value {
    int64_t type, payload;
};

/* A byte, line or page of memory, shown by the address at which it was first seen. */
struct block {
    struct place place;
    uint64_t address;
};

int grouping_find(const struct grouping *grouping, const char *name)
{
    for (size_t i = 0; i < grouping->key_count; i++)
        if (strcmp(grouping->keys[i].key->name, name) == 0)
            return (int)i;
    return -1;
}

static void assign_slots(struct grouping *grouping)
{
    grouping->grouping_count = grouping->companion_count = 0;
    for (struct used_key *used = grouping->keys; used < grouping->keys + grouping->key_count; used++)
        used->slot = used->is_companion ? grouping->companion_count++ : grouping->grouping_count++;
    int line = grouping_find(grouping, "line");
    int function = grouping_find(grouping, "symbol");
    grouping->line_falls_back = line >= 0 && function >= 0 && grouping->keys[function].is_companion;
    grouping->line_key = (size_t)MAX(line, 0);
    grouping->function_key = (size_t)MAX(function, 0);
}

static struct error *add_key(struct grouping *grouping, const struct key *key, bool is_companion)
{
    int found = grouping_find(grouping, key->name);
    if (found < 0)
        grouping->keys[grouping->key_count++] = (struct used_key){.key = key, .is_companion = is_companion};
    else
        grouping->keys[found].is_companion &= is_companion;
    assign_slots(grouping);
    bool too_many = grouping->grouping_count > MAX_GROUPING_KEYS || grouping->key_count == MAX_KEYS;
    return too_many ? usage_error("--by takes at most %d keys, those that a report adds included",
                                  MAX_GROUPING_KEYS)
                    : NULL;
}

struct error *grouping_add_keys(struct grouping *grouping, const char *list)
{
    struct span rest = span_of(list);
    for (struct span name; span_split(&rest, ',', &name);) {
        const struct key *key = find_key(span_trim(name));
        if (!key) {
            AUTO_TEXT names = {0};
            add_key_names(&names);
            return usage_error("there is no key '%.*s'. The keys are: %s", (int)name.length, name.text,
                               text_string(&names));
        }
        if (key->needs)
            TRY(add_key(grouping, find_key(span_of(key->needs)), false));
        TRY(add_key(grouping, key, false));
        if (key->companion)
            TRY(add_key(grouping, find_key(span_of(key->companion)), true));
    }
    return NULL;
}

static uint32_t value_id(struct grouping *grouping, struct value value)
{
    if (value.type == VALUE_NULL)
        return 0;
    struct pooled_value pooled = {
        value.type, value.type == VALUE_TEXT ? string_pool_add(&grouping->texts, value.text) : value.integer};
    return intern(&grouping->values, struct pooled_value, &pooled, NULL);
}

struct key_loading {
    struct grouping *grouping;
    struct id_map *values;
};

static void add_looked_up(void *context, uint32_t id, sqlite3_value **values)
{
    struct key_loading *loading = context;
    vec_extend(loading->values, (size_t)id + 1);
    loading->values->items[id] = value_id(loading->grouping, value_of(values[0]));
}

struct error *choose_bucket(const struct selection *selection, int64_t wanted, int64_t *nanoseconds)
{
    const char *given = selection->request->bucket;
    if (given && (!parse_duration(span_of(given), nanoseconds) || *nanoseconds <= 0))
        return usage_error("--bucket takes a length of time, such as 0.5 or 100ms, and not '%s'", given);
    if (given)
        return NULL;
    uint64_t longest = 0;
    vec_each (recording, &selection->recordings)
        longest = MAX(longest, (uint64_t)recording->last_time - (uint64_t)recording->first_time);
    *nanoseconds = 1000;
    for (int step = 0; longest / (uint64_t)*nanoseconds >= (uint64_t)wanted && *nanoseconds < INT64_MAX / 4;
         step++)
        *nanoseconds = step % 3 == 1 ? *nanoseconds / 2 * 5 : *nanoseconds * 2; /* 1, 2, 5, 10 */
    return NULL;
}

static struct error *load_key(struct grouping *grouping, struct used_key *used,
                              const struct selection *selection)
{
    static const char *const tables[] = {[FROM_CONTEXT] = "_contexts",
                                         [FROM_CODE] = "_code",
                                         [FROM_STACK] = "_stacks",
                                         [FROM_ACCESS] = "_accesses",
                                         [FROM_AREA] = "_areas"};
    struct database *database = selection->database;
    long long base = grouping->recording->base;
    enum key_source source = used->key->source;
    used->values.count = 0;
    if (source <= LAST_LOOKED_UP)
        return scan_table(database, base, tables[source], used->key->sql, add_looked_up,
                          &(struct key_loading){grouping, &used->values});
    if (source <= FROM_MEMBER)
        return variables_load(&grouping->variables, database, base);
    if (source == FROM_PAGE)
        TRY(load_id_map(database, base, "_accesses", "page_size / 4096", &used->values));
    if (source <= FROM_PAGE)
        return places_load(&grouping->places, database, grouping->recording);
    return source == FROM_LINE_OFFSET || grouping->bucket
               ? NULL
               : choose_bucket(selection, DEFAULT_BUCKETS, &grouping->bucket);
}

struct error *grouping_load(struct grouping *grouping, const struct selection *selection,
                            const struct selected_recording *recording)
{
    grouping->recording = recording;
    for (size_t i = 0; i < grouping->key_count; i++)
        TRY(load_key(grouping, &grouping->keys[i], selection));
    return NULL;
}

unsigned grouping_scan_columns(const struct grouping *grouping)
{
    static const unsigned by_source[] = {
        [FROM_CONTEXT] = SCAN_CONTEXT,
        [FROM_CODE] = SCAN_CODE,
        [FROM_STACK] = SCAN_STACK,
        [FROM_ACCESS] = SCAN_ACCESS,
        [FROM_AREA] = SCAN_AREA,
        [FROM_VARIABLE] = SCAN_AREA | SCAN_ADDR,
        [FROM_VARIABLE_OFFSET] = SCAN_AREA | SCAN_ADDR,
        [FROM_MEMBER] = SCAN_AREA | SCAN_ADDR,
        [FROM_ADDRESS] = PLACE_COLUMNS,
        [FROM_CACHE_LINE] = PLACE_COLUMNS,
        [FROM_PAGE] = PLACE_COLUMNS | SCAN_ACCESS,
        [FROM_LINE_OFFSET] = SCAN_ADDR,
        [FROM_TIME] = SCAN_TIME,
        [FROM_SECONDS] = SCAN_TIME,
    };
    unsigned columns = 0;
    for (size_t i = 0; i < grouping->key_count; i++)
        columns |= by_source[grouping->keys[i].key->source];
    return columns;
}

static struct value name_data(struct grouping *grouping, enum key_source source, const struct scanned *sample)
{
    int64_t offset;
    const struct extent *variable = variable_at(&grouping->variables, sample->area, sample->addr, &offset);
    if (!variable)
        return null_value();
    if (source != FROM_MEMBER)
        return source == FROM_VARIABLE ? text_value(variable->name) : integer_value(offset);
    grouping->scratch.count = 0;
    return add_member_path(&grouping->variables, variable, offset, &grouping->scratch)
               ? text_value(text_string(&grouping->scratch))
               : null_value();
}

static uint32_t block_id(struct grouping *grouping, const struct used_key *used, const struct scanned *sample)
{
    enum key_source source = used->key->source;
    uint64_t mask = source == FROM_CACHE_LINE ? grouping->recording->line_mask : 0;
    if (source == FROM_PAGE)
        mask = (uint64_t)MAX(id_map_get(&used->values, sample->access), 1) * SMALLEST_PAGE - 1;
    struct place place = grouping->across_runs ? (struct place){0, sample->addr & ~mask}
                                               : place_of(&grouping->places, sample, mask);
    bool added;
    uint32_t id = intern(&grouping->blocks, struct block, &place, &added);
    if (added)
        interned(&grouping->blocks, struct block, id)->address = sample->addr & ~mask;
    return id;
}

static bool is_block(enum key_source source)
{
    return source >= FROM_ADDRESS && source <= FROM_PAGE;
}

static uint32_t computed_value(struct grouping *grouping, const struct used_key *used,
                               const struct scanned *sample)
{
    enum key_source source = used->key->source;
    if (source <= FROM_MEMBER)
        return value_id(grouping, name_data(grouping, source, sample));
    if (source <= FROM_LINE_OFFSET && !sample->addr)
        return 0;
    if (is_block(source))
        return block_id(grouping, used, sample);
    if (source == FROM_LINE_OFFSET)
        return value_id(grouping, count_value(sample->addr & grouping->recording->line_mask));
    uint64_t first = (uint64_t)grouping->recording->first_time;
    if (!sample->time && !grouping->recording->last_time)
        return 0;
    uint64_t start = (sample->time - first) / (uint64_t)grouping->bucket * (uint64_t)grouping->bucket;
    uint64_t time = grouping->across_runs ? start : first + start;
    return value_id(grouping, source == FROM_TIME ? count_value(time) : real_value((double)start / 1e9));
}

static inline uint32_t key_value(struct grouping *grouping, const struct used_key *used,
                                 const struct scanned *sample)
{
    switch (used->key->source) {
    case FROM_CONTEXT:
        return id_map_get(&used->values, sample->context);
    case FROM_CODE:
        return id_map_get(&used->values, sample->code);
    case FROM_STACK:
        return id_map_get(&used->values, sample->stack);
    case FROM_ACCESS:
        return id_map_get(&used->values, sample->access);
    case FROM_AREA:
        return id_map_get(&used->values, sample->area);
    default:
        return computed_value(grouping, used, sample);
    }
}

/* Two sizes, so that the hash table's code is specialised for each. */
static size_t tuple_size(const struct grouping *grouping)
{
    return (grouping->grouping_count <= MAX_GROUPING_KEYS / 2 ? MAX_GROUPING_KEYS / 2 : MAX_GROUPING_KEYS) *
           sizeof(uint32_t);
}

uint32_t grouping_group(struct grouping *grouping, const struct scanned *sample)
{
    uint32_t tuple[MAX_GROUPING_KEYS] = {0};
    uint32_t companions[MAX_KEYS] = {0};
    for (const struct used_key *used = grouping->keys; used < grouping->keys + grouping->key_count; used++)
        (used->is_companion ? companions : tuple)[used->slot] = key_value(grouping, used, sample);
    if (grouping->line_falls_back && !tuple[grouping->keys[grouping->line_key].slot])
        tuple[grouping->keys[grouping->line_key].slot] =
            STAND_IN | key_value(grouping, &grouping->keys[grouping->function_key], sample);
    bool added;
    uint32_t group = tuple_size(grouping) == sizeof tuple
                         ? interner_put(&grouping->groups, tuple, sizeof tuple, sizeof tuple, &added)
                         : interner_put(&grouping->groups, tuple, sizeof tuple / 2, sizeof tuple / 2, &added);
    for (size_t slot = 0; slot < grouping->companion_count; slot++) {
        size_t at = (group - 1) * grouping->companion_count + slot;
        if (added)
            vec_push(&grouping->companions, companions[slot]);
        else if (grouping->companions.items[at] != companions[slot])
            grouping->companions.items[at] = MIXED;
    }
    return group;
}

struct value grouping_value(const struct grouping *grouping, uint32_t group, size_t key)
{
    const struct used_key *used = &grouping->keys[key];
    uint32_t id =
        used->is_companion
            ? grouping->companions.items[(group - 1) * grouping->companion_count + used->slot]
            : ((const uint32_t *)interner_item(&grouping->groups, group, tuple_size(grouping)))[used->slot];
    if (!id || id >= STAND_IN)
        return null_value();
    if (is_block(used->key->source))
        return count_value(interned(&grouping->blocks, struct block, id)->address);
    struct pooled_value pooled = *interned(&grouping->values, struct pooled_value, id);
    if (pooled.type == VALUE_TEXT)
        return text_value(string_pool_text(&grouping->texts, (uint32_t)pooled.payload));
    return (struct value){.type = (enum value_type)pooled.type, .integer = pooled.payload};
}

int grouping_compare(const struct grouping *grouping, uint32_t a, uint32_t b)
{
    int order = 0;
    for (size_t key = 0; key < grouping->key_count && !order && a != b; key++)
        order = compare_values(grouping_value(grouping, a, key), grouping_value(grouping, b, key));
    return order ? order : COMPARE(a, b);
}

static unsigned dispensability(const struct used_key *used)
{
    if (used->key->source == FROM_TIME)
        return 9; /* `seconds` says the same to a person */
    return used->is_companion ? 2 : IF_EMPTY;
}

void grouping_add_columns(const struct grouping *grouping, struct result *result)
{
    for (const struct used_key *used = grouping->keys; used < grouping->keys + grouping->key_count; used++)
        result_add_column(result, used->key->name, used->key->style, dispensability(used));
}

static const char *how_to_get(const char *key)
{
    if (has_word("line file dso_addr data_symbol data_offset data_member", key))
        return " It takes the binaries, built with -g: see `perfdb info` and `perfdb symbolize`.";
    if (has_word("cpu cpu_node", key))
        return " Record with `perf record --sample-cpu`.";
    return strcmp(key, "page_size") == 0 ? " Record with `perf record --data-page-size`." : "";
}

void grouping_note_missing(const struct grouping *grouping, const struct request *request)
{
    struct span rest = request->by && grouping->groups.count ? span_of(request->by) : (struct span){0};
    for (struct span name; span_split(&rest, ',', &name);) {
        const struct key *key = find_key(span_trim(name));
        int index = key ? grouping_find(grouping, key->name) : -1;
        bool found = index < 0;
        for (uint32_t group = 1; !found && group <= grouping->groups.count; group++)
            found = grouping_value(grouping, group, (size_t)index).type != VALUE_NULL;
        if (!found)
            monitor_notice(request->monitor, "No sample has a value for %s.%s", key->name,
                           how_to_get(key->name));
    }
}

void grouping_add_values(const struct grouping *grouping, uint32_t group, struct result *result)
{
    for (size_t key = 0; key < grouping->key_count; key++)
        result_add(result, grouping_value(grouping, group, key));
}

void grouping_free(struct grouping *grouping)
{
    for (size_t i = 0; i < grouping->key_count; i++)
        vec_free(&grouping->keys[i].values);
    interner_free(&grouping->groups);
    interner_free(&grouping->values);
    interner_free(&grouping->blocks);
    vec_free(&grouping->companions);
    string_pool_free(&grouping->texts);
    vec_free(&grouping->scratch);
    variables_free(&grouping->variables);
    places_free(&grouping->places);
}
