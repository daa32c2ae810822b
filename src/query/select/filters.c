#include "query/select/filters.h"

#include <strings.h>

#include "base/parse.h"
#include "query/select/frame_filter.h"
#include "query/sql/view_scan.h"

/* A path also goes by its last parts, and a level or an op by any case of its letters. */
static bool matches_item(const struct column_info *key, struct span pattern, const char *text)
{
    bool matches = matches_pattern(pattern, text);
    for (const char *slash = text; !matches && key->style == STYLE_PATH && (slash = strchr(slash, '/'));)
        matches = matches_pattern(pattern, ++slash);
    return matches || ((key->choices || key->table == TABLE_ACCESSES) && strlen(text) == pattern.length &&
                       strncasecmp(text, pattern.text, pattern.length) == 0);
}

/* A C++ name holds commas, so the whole list is tried as one name too. */
static bool matches_list(const struct condition *condition, const char *text)
{
    if (condition->is_literal)
        return !condition->takes_null && strcmp(condition->values, text) == 0;
    struct span rest = span_of(condition->values);
    bool matches = matches_pattern(rest, text);
    for (struct span item; !matches && span_split(&rest, ',', &item);)
        matches = matches_item(condition->key, span_trim(item), text);
    return matches;
}

/* Any address in a cache line stands for the line. */
static inline bool is_listed(const struct condition *condition, uint64_t mask, uint64_t number)
{
    bool listed = false;
    vec_each (range, &condition->numbers)
        listed |= (number >= (range->first & ~mask)) & (number <= range->last);
    return number == UNKNOWN ? condition->takes_null : listed;
}

/* Remembers its verdict on each plain text, since most ids share their name with others. */
struct matcher {
    const struct condition *condition;
    const struct texts *texts;
    struct interner verdicts;
    struct text scratch;
};

struct verdict {
    uint32_t word, matches;
};

static void matcher_free(struct matcher *matcher)
{
    interner_free(&matcher->verdicts);
    vec_free(&matcher->scratch);
}

static bool meets(struct matcher *matcher, uint64_t word)
{
    if (matcher->condition->key->type == COLUMN_INTEGER || word == UNKNOWN)
        return is_listed(matcher->condition, 0, word);
    if (!is_plain_word(word))
        return matches_list(matcher->condition, word_text(matcher->texts, word, &matcher->scratch));
    bool is_new;
    struct verdict *verdict =
        intern_item(&matcher->verdicts, struct verdict, &(uint32_t){(uint32_t)word}, &is_new);
    if (is_new)
        verdict->matches = matches_list(matcher->condition, word_text(matcher->texts, word, NULL));
    return verdict->matches;
}

void mark_aliased_code(const struct tables *tables, const char *names, struct id_set *code)
{
    vec_extend(code, tables->code.count);
    vec_each (alias, &tables->aliases) {
        struct span rest = span_of(names);
        bool is_named = same_text(alias->alias, names);
        for (struct span name; alias->alias && span_split(&rest, ',', &name);)
            is_named |= span_is(span_trim(name), alias->alias);
        for (size_t id = 1; is_named && id < tables->code.count; id++)
            code->items[id] |= tables->code.items[id].binary == alias->binary &&
                               vec_at(&tables->sources, id)->symbol == alias->symbol;
    }
}

static struct error *narrow_ids(const struct condition *condition, struct dataset *dataset,
                                struct id_set *passing)
{
    const struct column_info *key = condition->key;
    const struct tables *tables = &dataset->tables;
    bool is_function = key->look_up == code_label && !condition->is_literal;
    TRY(dataset_load(dataset, key->tables | (is_function ? TABLE_BIT(TABLE_ALIASES) : 0)));
    AUTO_VEC struct id_set aliased = {0};
    if (is_function)
        mark_aliased_code(tables, condition->values, &aliased);
    while (passing->count < table_array(tables, key->table)->count)
        vec_push(passing, true);
    CLEANUP(matcher_free) struct matcher matcher = {.condition = condition, .texts = tables->texts};
    for (size_t id = 0; id < passing->count; id++)
        passing->items[id] = passing->items[id] &&
                             (id_set_has(&aliased, id) || meets(&matcher, look_up_column(key, tables, id)));
    return NULL;
}

struct error *find_passing_ids(const struct conditions *conditions, struct dataset *dataset, size_t field,
                               struct id_set *passing)
{
    vec_each (condition, &conditions->on_keys)
        if (is_looked_up(condition->key) && field_of_column(condition->key) == field)
            TRY(narrow_ids(condition, dataset, passing));
    return NULL;
}

static void add_to_set(void *context, uint32_t sample, uint32_t position)
{
    (void)position;
    struct sample_set *set = context;
    if (sample / 64 < set->count)
        set->items[sample / 64] |= UINT64_C(1) << sample % 64;
}

/* The questions of a session that have one --where share the set. */
static struct error *find_meeting(const struct conditions *conditions, struct dataset *dataset,
                                  const struct sample_set **set)
{
    vec_each (known, &dataset->meetings) {
        *set = &(*known)->samples;
        if ((*known)->view == conditions->where_view && same_text((*known)->where, conditions->where))
            return NULL;
    }
    struct meeting *meeting = xcalloc(1, sizeof *meeting);
    vec_push(&dataset->meetings, meeting);
    vec_extend(&meeting->samples, MIN(dataset->tables.recording->samples, UINT32_MAX) / 64 + 1);
    *set = &meeting->samples;
    TRY(visit_where(dataset_source(dataset), &view_scans, conditions->where_view, conditions->where,
                    add_to_set, &meeting->samples));
    meeting->view = conditions->where_view;
    meeting->where = xstrdup(conditions->where);
    return NULL;
}

struct error *row_filter_prepare(struct row_filter *filter, const struct conditions *conditions,
                                 struct dataset *dataset)
{
    bool of_branches = conditions->where_view == VIEW_BRANCHES;
    *filter =
        (struct row_filter){&dataset->tables, conditions, .fields = conditions->has_time ? NEEDS(time) : 0};
    struct id_set *stacks = &filter->passing[FIELD(stack)];
    TRY(conditions->frame ? narrow_by_frame(dataset, conditions->frame, true, stacks) : NULL);
    TRY(conditions->without_frame ? narrow_by_frame(dataset, conditions->without_frame, false, stacks)
                                  : NULL);
    TRY(conditions->search ? narrow_by_search(dataset, conditions->search, stacks) : NULL);
    TRY(conditions->call_path.count ? narrow_by_call_path(dataset, conditions->call_path, stacks) : NULL);
    for (size_t field = 0; field < STORED_FIELDS; field++) {
        if (!of_branches || field != FIELD(code))
            TRY(find_passing_ids(conditions, dataset, field, &filter->passing[field]));
        filter->fields |= filter->passing[field].count ? FIELD_BIT(field) : 0;
    }
    vec_each (condition, &conditions->on_keys) {
        TRY(dataset_load(dataset, condition->key->tables));
        filter->fields |= is_looked_up(condition->key) ? 0 : fields_for_column(condition->key);
    }
    TRY(conditions->lines ? places_begin(&conditions->lines->places, dataset) : NULL);
    filter->fields |= conditions->lines ? PLACE_FIELDS | NEEDS(addr) : 0;
    if (!conditions->where || of_branches)
        return NULL;
    filter->fields |= FIELD_BIT(FIELD_ID);
    return find_meeting(conditions, dataset, &filter->meeting);
}

bool row_filter_takes_times(const struct row_filter *filter, const uint64_t bounds[2])
{
    const struct conditions *conditions = filter->conditions;
    uint64_t first = filter->tables->recording->first_time;
    return !conditions->has_time || (bounds[0] != UNKNOWN && bounds[1] - first >= conditions->start &&
                                     MAX(bounds[0], first) - first <= conditions->end);
}

static void keep_ids(const struct id_set passing, const uint64_t *ids, struct batch *batch, uint32_t *rows)
{
    batch_keep(row, batch, rows, *vec_at(&passing, ids[row]));
}

static void keep_times(const struct row_filter *filter, struct batch *batch, uint32_t *rows)
{
    const uint64_t *times = batch->fields[FIELD(time)];
    uint64_t start = filter->tables->recording->first_time + filter->conditions->start;
    uint64_t length = filter->conditions->end - filter->conditions->start;
    batch_keep(row, batch, rows, (times[row] - start <= length) & (times[row] != UNKNOWN));
}

static void keep_values(const struct row_filter *filter, const struct condition *condition,
                        struct batch *batch, uint32_t *rows, uint64_t *values)
{
    derive_column(condition->key, filter->tables, batch, values);
    if (condition->key->type == COLUMN_INTEGER) {
        uint64_t mask =
            strcmp(condition->key->name, "cache_line") == 0 ? filter->tables->recording->line_mask : 0;
        batch_keep(row, batch, rows, is_listed(condition, mask, values[row]));
        return;
    }
    CLEANUP(matcher_free) struct matcher matcher = {.condition = condition, .texts = filter->tables->texts};
    HOLD_LOCK(&filter->tables->texts->lock);
    batch_keep(row, batch, rows, meets(&matcher, values[row]));
}

static inline bool is_in_lines(const struct line_set *set, const struct batch *batch, size_t row,
                               uint64_t mask)
{
    struct place line = place_of(&set->places, batch, row, batch->fields[FIELD(addr)][row] & ~mask);
    return intern_find(&set->lines, struct place, &line);
}

void row_filter_apply(const struct row_filter *filter, struct batch *batch, uint32_t *rows, uint64_t *values)
{
    const uint64_t *ids = batch->fields[FIELD_ID];
    if (filter->meeting)
        batch_keep(row, batch, rows, filter->meeting->items[ids[row] / 64] >> ids[row] % 64 & 1);
    for (size_t field = STORED_FIELDS;
         field--;) /* the choice of events, which lets most rows pass, comes last */
        if (filter->passing[field].count)
            keep_ids(filter->passing[field], batch->fields[field], batch, rows);
    if (filter->conditions->has_time)
        keep_times(filter, batch, rows);
    vec_each (condition, &filter->conditions->on_keys)
        if (!is_looked_up(condition->key))
            keep_values(filter, condition, batch, rows, values);
    if (filter->conditions->lines)
        batch_keep(row, batch, rows,
                   is_in_lines(filter->conditions->lines, batch, row, filter->tables->recording->line_mask));
}

#define same_items(a, b)                                                                                     \
    ((a)->count == (b)->count &&                                                                             \
     (!(a)->count || memcmp((a)->items, (b)->items, (a)->count * vec_item_size(a)) == 0))

static bool same_condition(const struct condition *a, const struct condition *b)
{
    return a->key == b->key && same_text(a->values, b->values) && a->is_literal == b->is_literal &&
           a->takes_null == b->takes_null && same_items(&a->numbers, &b->numbers);
}

bool row_filters_agree(const struct row_filter *a, const struct row_filter *b)
{
    const struct conditions *x = a->conditions;
    const struct conditions *y = b->conditions;
    bool agree = a->meeting == b->meeting && x->lines == y->lines && x->has_time == y->has_time &&
                 x->start == y->start && x->end == y->end && x->on_keys.count == y->on_keys.count;
    for (size_t i = 0; agree && i < x->on_keys.count; i++)
        agree = same_condition(&x->on_keys.items[i], &y->on_keys.items[i]);
    for (size_t field = 0; agree && field < STORED_FIELDS; field++)
        agree = same_items(&a->passing[field], &b->passing[field]);
    return agree;
}

void row_filter_free(struct row_filter *filter)
{
    for (size_t field = 0; field < STORED_FIELDS; field++)
        vec_free(&filter->passing[field]);
}
