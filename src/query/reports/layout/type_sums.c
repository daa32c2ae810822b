#include "query/reports/layout/type_sums.h"

#include "query/reports/layout/field_clashes.h"
#include "query/reports/layout/type_choice.h"
#include "query/select/basis.h"

/* The keys that are grouped by. */
enum { KEY_THREAD, KEY_NAME_OF_THREAD, KEY_TYPE, KEY_OFFSET, KEY_FIELD };

struct type_size {
    uint64_t name, shape;
    uint64_t size; /* UNKNOWN if the recordings lay it out differently */
};

static void add_rows(const void *context, void *const *states, const struct batch *batch,
                     const uint64_t *const *inputs)
{
    (void)inputs;
    batch_each (row, batch)
        count_access(&((const struct type_sums *)context)->kinds, *states++, batch, row);
}

static struct error *begin_recording(void *context, const struct selected_recording *recording)
{
    struct type_sums *sums = context;
    const struct tables *tables = &recording->dataset->tables;
    TRY(dataset_load(recording->dataset, TABLE_BIT(TABLE_TYPES) | TABLE_BIT(TABLE_LEAVES)));
    vec_each (leaf, &tables->leaves) {
        const struct type_row *type = vec_at(&tables->types, leaf->type);
        bool is_new;
        struct type_size *known =
            intern_item(&sums->sizes, struct type_size, &(uint64_t){pooled_word(type->name)}, &is_new);
        if (is_new)
            *known = (struct type_size){known->name, type->shape, type->size};
        else if (known->shape != type->shape)
            known->size = UNKNOWN;
    }
    return access_kinds_begin(&sums->kinds, recording->dataset);
}

/* One name in two builds may be two layouts, whose offsets cannot be added up. */
static struct error *check_same_shape(const struct selection *selection, struct type_row chosen)
{
    vec_each (recording, &selection->recordings) {
        TRY(dataset_load(recording->dataset, TABLE_BIT(TABLE_TYPES)));
        vec_each (type, &recording->dataset->tables.types)
            if (type->name == chosen.name && type->shape != chosen.shape)
                return failure("%s is laid out differently in recording %s. Pick one recording with -r",
                               chosen.name, recording->row->name);
    }
    return NULL;
}

static struct error *plan_type(struct type_sums *sums, const char *typed, struct scan *scan)
{
    struct dataset *dataset;
    uint32_t type;
    TRY(choose_type(&sums->selection, typed, &dataset, &type));
    usage_begin(&sums->usage, &dataset->tables, type);
    TRY(check_same_shape(&sums->selection, dataset->tables.types.items[type]));
    conditions_add_text(&sums->selection.conditions, "data_type", sums->usage.type.name);
    sums->reach.usage = &sums->usage;
    field_reach_plan(&sums->reach, &sums->selection, scan);
    return keys_add(&sums->grouping.keys, "tid,type_offset,data_field");
}

struct error *type_sums_plan(struct type_sums *sums, const struct question *question, struct scan *scan)
{
    TRY(select_samples(question, SUBJECT_MEMORY, &sums->selection));
    TRY(access_kinds_survey(&sums->kinds, &sums->selection, question->monitor));
    TRY(question->operand_count ? plan_type(sums, question->operands[0], scan)
                                : keys_add(&sums->grouping.keys, "tid,data_type"));
    struct aggregate uses = {sizeof(struct access_counts),
                             ACCESS_FIELDS,
                             NEEDS(access),
                             .add = add_rows,
                             .merge = merge_access_counts,
                             .begin = begin_recording,
                             .context = sums};
    return grouping_plan(&sums->grouping, &sums->selection, &uses, scan);
}

static int by_thread(const void *grouping, uint32_t a, uint32_t b)
{
    return grouping_compare(grouping, a, b);
}

/* Returns them by rising thread, and sums them up. */
static struct error *list_groups(struct type_sums *sums, struct ranking *groups)
{
    size_t available;
    TRY(grouping_rank(&sums->grouping, &(struct ranker){0, by_thread, &sums->grouping, NULL}, groups,
                      &available));
    vec_each (group, groups)
        merge_access_counts(&sums->whole, grouping_state(&sums->grouping, *group));
    return NULL;
}

static sum_t weight_in(const struct type_sums *sums, const struct access_counts *sum)
{
    return sums->whole.timed ? sum->cost : sum->period;
}

static void add_group(const struct type_sums *sums, struct field_use *field, uint32_t group)
{
    const struct access_counts *sum = grouping_state(&sums->grouping, group);
    merge_access_counts(&field->counts, sum);
    field->weight += weight_in(sums, sum);
    usage_add(field, (struct thread_use){grouping_word(&sums->grouping, group, KEY_THREAD), sum->samples,
                                         sum->writes});
}

void add_use_columns(const struct type_sums *sums, struct result *result)
{
    static const struct column columns[] = {{"samples", STYLE_COUNT, 2}, {"loads", STYLE_COUNT, 3},
                                            {"stores", STYLE_COUNT, 3},  {"hitm", STYLE_COUNT, 1},
                                            {"threads", STYLE_COUNT, 1}, {"cost", STYLE_AMOUNT, 2},
                                            {"share", STYLE_SHARE, 0}};
    result_add_columns(result, columns, LENGTH(columns));
    add_basis_columns(&sums->selection, result);
}

void add_use_values(const struct type_sums *sums, const struct field_use *field, struct result *result)
{
    const struct access_kinds *kinds = &sums->kinds;
    struct access_counts n = field ? field->counts : (struct access_counts){0};
    struct value values[] = {
        count_if(field, n.samples),
        count_if(field && (n.loads || kinds->has_loads), n.loads),
        count_if(field && (n.stores || kinds->has_stores), n.stores),
        count_if(field && (n.hitm || !kinds->lacks_transfers), n.hitm),
        count_if(field, field ? field->threads.count : 0),
        count_if(field && sums->whole.timed, n.cost),
        ratio_value(field ? field->weight : 0, field ? weight_in(sums, &sums->whole) : 0)};
    result_add_values(result, values, LENGTH(values));
    add_time_value(&sums->selection, count_if(field, n.period), result);
}

static int heaviest_first(const void *left, const void *right)
{
    const struct field_use *a = left;
    const struct field_use *b = right;
    return a->weight != b->weight ? COMPARE(b->weight, a->weight) : strcmp(a->leaf.path, b->leaf.path);
}

static void sum_types(struct type_sums *sums, const struct ranking *groups)
{
    AUTO_VEC struct id_map places = {0};
    vec_each (group, groups) {
        uint64_t name = grouping_word(&sums->grouping, *group, KEY_TYPE);
        uint32_t id = name == UNKNOWN ? 0 : intern_find(&sums->sizes, struct type_size, &name);
        vec_extend(&places, (size_t)id + 1);
        if (id && !places.items[id]) {
            const char *text = word_text(&sums->selection.question->session->texts, name, NULL);
            vec_push(&sums->usage.fields,
                     (struct field_use){
                         .leaf = {.path = text, .size = interned(&sums->sizes, struct type_size, id)->size}});
            places.items[id] = (uint32_t)sums->usage.fields.count;
        }
        if (id)
            add_group(sums, &sums->usage.fields.items[places.items[id] - 1], *group);
    }
    vec_sort(&sums->usage.fields, heaviest_first);
}

static void sum_fields(struct type_sums *sums, const struct ranking *groups)
{
    struct type_usage *usage = &sums->usage;
    AUTO_TEXT scratch = {0};
    vec_each (group, groups) {
        const char *name = word_text(&sums->selection.question->session->texts,
                                     grouping_word(&sums->grouping, *group, KEY_FIELD), &scratch);
        struct field_use *field =
            usage_field(usage, grouping_word(&sums->grouping, *group, KEY_OFFSET), name);
        if (field)
            add_group(sums, field, *group);
        else
            sums->in_padding +=
                ((const struct access_counts *)grouping_state(&sums->grouping, *group))->samples;
    }
    usage->weight = weight_in(sums, &sums->whole);
    usage->is_timed = sums->whole.timed;
    usage->weight_name = usage->is_timed ? "cost" : sums->selection.is_inferred ? "time" : "accesses";
    usage->tells_transfers = !sums->kinds.lacks_transfers;
}

struct error *type_sums_finish(struct type_sums *sums)
{
    AUTO_VEC struct ranking groups = {0};
    TRY(list_groups(sums, &groups));
    if (!sums->selection.question->operand_count) {
        sum_types(sums, &groups);
        return NULL;
    }
    sum_fields(sums, &groups);
    field_reach_finish(&sums->reach);
    return find_field_clashes(&sums->usage, &sums->selection);
}

void type_sums_free(struct type_sums *sums)
{
    grouping_free(&sums->grouping);
    usage_free(&sums->usage);
    field_reach_free(&sums->reach);
    interner_free(&sums->sizes);
    access_kinds_free(&sums->kinds);
    selection_free(&sums->selection);
}
