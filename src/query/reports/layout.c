/* `layout`: the costliest types, or one type's fields and holes with advice on them. */
#include "query/event_choice.h"
#include "query/grouping.h"
#include "query/layout_advice.h"
#include "query/notes.h"
#include "query/reports.h"
#include "query/type_choice.h"

#define NO_ADVICE "The samples suggest no better layout."

enum { TYPES_IN_TABLE = 25 };
/* The keys that are grouped by. */
enum { KEY_THREAD, KEY_NAME_OF_THREAD, KEY_TYPE, KEY_OFFSET, KEY_FIELD };

struct use_sum {
    struct access_counts counts;
    sum_t period;
};

struct type_size {
    uint64_t name, size;
};

struct layout {
    struct selection selection;
    struct access_kinds kinds;
    struct grouping grouping;
    struct type_usage usage;
    struct interner sizes; /* of struct type_size */
    struct use_sum whole;
};

static void add_rows(const void *context, void *const *states, const struct batch *batch,
                     const uint64_t *const *inputs)
{
    (void)inputs;
    batch_each (row, batch) {
        struct use_sum *sum = *states++;
        count_access(&((const struct layout *)context)->kinds, &sum->counts, batch, row);
        sum->period += weight_of(WEIGHT_PERIOD, batch, row);
    }
}

static void merge_rows(void *into, const void *from)
{
    merge_access_counts(into, from);
    ((struct use_sum *)into)->period += ((const struct use_sum *)from)->period;
}

static struct error *begin_recording(void *context, const struct selected_recording *recording)
{
    struct layout *layout = context;
    const struct tables *tables = &recording->dataset->tables;
    TRY(dataset_load(recording->dataset, TABLE_BIT(TABLE_TYPES) | TABLE_BIT(TABLE_LEAVES)));
    vec_each (leaf, &tables->leaves) {
        const struct type_row *type = vec_at(&tables->types, leaf->type);
        intern_item(&layout->sizes, struct type_size, &(uint64_t){pooled_word(type->name)}, NULL)->size =
            type->size;
    }
    return access_kinds_begin(&layout->kinds, recording->dataset);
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

static struct error *plan_type(struct layout *layout, const char *typed)
{
    struct dataset *dataset;
    uint32_t type;
    TRY(choose_type(&layout->selection, typed, &dataset, &type));
    usage_begin(&layout->usage, &dataset->tables, type);
    TRY(check_same_shape(&layout->selection, dataset->tables.types.items[type]));
    conditions_add_text(&layout->selection.conditions, "data_type", layout->usage.name);
    return keys_add(&layout->grouping.keys, "tid,type_offset,data_field");
}

static struct error *plan(void *state, const struct request *request, struct scan *scan)
{
    struct layout *layout = state;
    if (request->advice && !request->operand_count)
        return usage_error("--advice needs a TYPE. `perfdb layout` lists the costliest");
    TRY(select_samples(request, SUBJECT_MEMORY, &layout->selection));
    TRY(access_kinds_survey(&layout->kinds, &layout->selection));
    TRY(request->operand_count ? plan_type(layout, request->operands[0])
                               : keys_add(&layout->grouping.keys, "tid,data_type"));
    struct aggregate sums = {sizeof(struct use_sum), ACCESS_FIELDS,       NEEDS(access),
                             .add = add_rows,        .merge = merge_rows, .begin = begin_recording,
                             .context = layout};
    return grouping_plan(&layout->grouping, &layout->selection, &sums, scan);
}

static int by_thread(const void *grouping, uint32_t a, uint32_t b)
{
    return grouping_compare(grouping, a, b);
}

/* Returns them by rising thread, and sums them up. */
static struct error *list_groups(struct layout *layout, struct ranking *groups)
{
    size_t available;
    TRY(grouping_rank(&layout->grouping, &(struct ranker){0, by_thread, &layout->grouping, NULL}, groups,
                      &available));
    vec_each (group, groups)
        merge_rows(&layout->whole, grouping_state(&layout->grouping, *group));
    return NULL;
}

static sum_t weight_in(const struct layout *layout, const struct use_sum *sum)
{
    return layout->whole.counts.timed ? sum->counts.cost : sum->period;
}

static void add_group(const struct layout *layout, struct field_use *field, uint32_t group)
{
    const struct use_sum *sum = grouping_state(&layout->grouping, group);
    merge_access_counts(&field->counts, &sum->counts);
    field->weight += weight_in(layout, sum);
    usage_add(field, (struct thread_use){grouping_word(&layout->grouping, group, KEY_THREAD),
                                         sum->counts.samples, MAX(sum->counts.stores, sum->counts.locked)});
}

static void add_use_columns(struct result *result)
{
    static const struct column columns[] = {{"samples", STYLE_COUNT, 2}, {"loads", STYLE_COUNT, 3},
                                            {"stores", STYLE_COUNT, 3},  {"hitm", STYLE_COUNT, 1},
                                            {"threads", STYLE_COUNT, 1}, {"cost", STYLE_AMOUNT, 2},
                                            {"share", STYLE_SHARE, 0}};
    result_add_columns(result, columns, LENGTH(columns));
}

/* `field` is NULL for a hole. */
static void add_use_values(const struct layout *layout, const struct field_use *field, struct result *result)
{
    const struct access_kinds *kinds = &layout->kinds;
    struct access_counts n = field ? field->counts : (struct access_counts){0};
    struct value values[] = {
        count_if(field, n.samples),
        count_if(field && (n.loads || kinds->has_loads), n.loads),
        count_if(field && (n.stores || kinds->has_stores), n.stores),
        count_if(field && (n.hitm || !kinds->lacks_transfers), n.hitm),
        count_if(field, field ? field->threads.count : 0),
        count_if(field && layout->whole.counts.timed, n.cost),
        ratio_value(field ? field->weight : 0, field ? weight_in(layout, &layout->whole) : 0)};
    result_add_values(result, values, LENGTH(values));
}

static int heaviest_first(const void *left, const void *right)
{
    const struct field_use *a = left;
    const struct field_use *b = right;
    return a->weight != b->weight ? COMPARE(b->weight, a->weight) : strcmp(a->leaf.path, b->leaf.path);
}

/* Each type stands as a field of `usage`. */
static void sum_types(struct layout *layout, const struct ranking *groups)
{
    AUTO_VEC struct id_map places = {0};
    vec_each (group, groups) {
        uint64_t name = grouping_word(&layout->grouping, *group, KEY_TYPE);
        uint32_t id = name == UNKNOWN ? 0 : intern_find(&layout->sizes, struct type_size, &name);
        vec_extend(&places, (size_t)id + 1);
        if (id && !places.items[id]) {
            const char *text = word_text(&layout->selection.request->session->texts, name, NULL);
            vec_push(
                &layout->usage.fields,
                (struct field_use){
                    .leaf = {.path = text, .size = interned(&layout->sizes, struct type_size, id)->size}});
            places.items[id] = (uint32_t)layout->usage.fields.count;
        }
        if (id)
            add_group(layout, &layout->usage.fields.items[places.items[id] - 1], *group);
    }
    vec_sort(&layout->usage.fields, heaviest_first);
}

static struct error *write_types(struct layout *layout, const struct request *request, struct row_sink *sink)
{
    size_t count = layout->usage.fields.count;
    size_t limit = request->for_people && request->limit_is_default ? TYPES_IN_TABLE : request->limit;
    struct result result = result_for(request, sink);
    result_add_column(&result, "data_type", STYLE_PLAIN, 0);
    result_add_column(&result, "type_size", STYLE_COUNT, 0);
    add_use_columns(&result);
    result_begin(&result, NULL);
    for (size_t i = 0; i < (limit ? MIN(limit, count) : count); i++) {
        result_add(&result, text_value(layout->usage.fields.items[i].leaf.path));
        result_add(&result, count_value(layout->usage.fields.items[i].leaf.size));
        add_use_values(layout, &layout->usage.fields.items[i], &result);
        result_send(&result);
    }
    AUTO_FREE char *info = suggested_command(request, "info", 0);
    AUTO_FREE char *if_empty = xformat("No access has a known struct. `%s` tells why.", info);
    result.if_empty = if_empty;
    TRY(result_end(&result, count));
    AUTO_TEXT command = {0};
    text_add(&command, "layout ");
    text_add_shell_word(&command, count ? layout->usage.fields.items->leaf.path : "");
    AUTO_FREE char *whole = suggested_command(request, text_string(&command), WITH_FILTERS);
    if (count)
        monitor_notice(request->monitor, "See the first one's fields with `%s`.", whole);
    return NULL;
}

struct listing {
    const struct layout *layout;
    struct result result;
    size_t rows;
    uint64_t line; /* of the row before */
};

static void write_row(struct listing *listing, const struct leaf_row *leaf, const struct field_use *field)
{
    struct result *result = &listing->result;
    const struct type_usage *usage = &listing->layout->usage;
    uint64_t line = leaf->offset / usage->line_size;
    bool for_people = result->request->for_people;
    if (listing->rows++ >= result->request->limit && result->request->limit)
        return;
    /* A table shows a line's number only where it starts, so that the borders stand out. */
    result_add(result,
               for_people && listing->rows > 1 && line == listing->line ? text_value("") : count_value(line));
    struct value values[] = {count_value(leaf->offset), count_value(leaf->size),
                             text_value(field || !for_people ? leaf->path : "(hole)"),
                             text_value(leaf->type_name)};
    result_add_values(result, values, LENGTH(values));
    add_use_values(listing->layout, field, result);
    result_send(result);
    listing->line = line;
}

/* An array of structs shows its first element, and the holes in that. */
static uint64_t write_holes(struct listing *listing, const struct leaf_row *before, uint64_t end,
                            uint64_t next)
{
    uint64_t first_end = before && before->stride ? before->element_offset + before->stride : 0;
    if (first_end && next >= first_end) {
        if (end < first_end)
            write_row(listing, &(struct leaf_row){.offset = end, .size = first_end - end}, NULL);
        end = MAX(end, before->element_offset + before->stride * MAX(before->count, 1));
    }
    if (end < next)
        write_row(listing, &(struct leaf_row){.offset = end, .size = next - end}, NULL);
    return end;
}

static struct error *write_fields(const struct layout *layout, const struct request *request,
                                  struct row_sink *sink)
{
    static const struct column columns[] = {{"type_line", STYLE_PLAIN, 0},
                                            {"type_offset", STYLE_PLAIN, 0},
                                            {"size", STYLE_PLAIN, 0},
                                            {"member", STYLE_PLAIN, 0},
                                            {"member_type", STYLE_PLAIN, 4}};
    const struct type_usage *usage = &layout->usage;
    struct listing listing = {layout, result_for(request, sink), 0, 0};
    result_add_columns(&listing.result, columns, LENGTH(columns));
    add_use_columns(&listing.result);
    AUTO_FREE char *title =
        xformat("%s: %s", usage->name, inflected((int64_t)usage->size, "# {byte|bytes}").text);
    result_begin(&listing.result, request->for_people ? title : NULL);
    uint64_t end = 0;
    const struct leaf_row *before = NULL;
    vec_each (field, &usage->fields) {
        end = write_holes(&listing, before, end, field->leaf.offset);
        write_row(&listing, before = &field->leaf, field);
        end = MAX(end, field->leaf.offset + field->leaf.size);
    }
    if (before)
        write_holes(&listing, before, end, usage->size);
    listing.result.if_empty = "This type has no fields.";
    return result_end(&listing.result, listing.rows);
}

static struct error *write_advice(const struct advice_list *list, const struct request *request,
                                  struct row_sink *sink)
{
    static const struct column columns[] = {{"advice", STYLE_PLAIN, 0},
                                            {"members", STYLE_PLAIN, 0},
                                            {"change", STYLE_PLAIN, 0},
                                            {"evidence", STYLE_PLAIN, 0}};
    struct result result = result_for(request, sink);
    result_add_columns(&result, columns, LENGTH(columns));
    result_begin(&result, NULL);
    vec_each (advice, list) {
        struct value values[] = {text_value(advice->kind), text_value(advice->members),
                                 text_value(advice->change), text_value(advice->evidence)};
        result_add_values(&result, values, LENGTH(values));
        result_send(&result);
    }
    result.if_empty = NO_ADVICE;
    return result_end(&result, 0);
}

static struct error *show_advice(const struct advice_list *list, struct row_sink *sink)
{
    AUTO_TEXT prose = {0};
    vec_each (advice, list) {
        AUTO_FREE char *sentence = xformat("  %s: %s.", advice->change, advice->evidence);
        text_add_printable(&prose, span_of(sentence));
        text_add(&prose, "\n");
    }
    return show_prose("Advice", &prose, sink);
}

static struct error *finish_type(struct layout *layout, const struct ranking *groups,
                                 const struct request *request, struct row_sink *sink)
{
    struct type_usage *usage = &layout->usage;
    AUTO_TEXT scratch = {0};
    uint64_t in_padding = 0;
    vec_each (group, groups) {
        const char *name = word_text(&request->session->texts,
                                     grouping_word(&layout->grouping, *group, KEY_FIELD), &scratch);
        struct field_use *field =
            usage_field(usage, grouping_word(&layout->grouping, *group, KEY_OFFSET), name);
        if (field)
            add_group(layout, field, *group);
        else
            in_padding += ((const struct use_sum *)grouping_state(&layout->grouping, *group))->counts.samples;
    }
    usage->weight = weight_in(layout, &layout->whole);
    usage->is_timed = layout->whole.counts.timed;
    usage->tells_transfers = !layout->kinds.lacks_transfers;
    CLEANUP(advice_list_free) struct advice_list advice = {0};
    advise(usage, &advice);
    TRY(request->advice ? NULL : write_fields(layout, request, sink));
    if (in_padding)
        monitor_notice(
            request->monitor, "%s.",
            inflected((int64_t)in_padding, "# {sample lies|samples lie} in holes, and in no row").text);
    if (!advice.count && (request->for_people || !request->advice))
        monitor_notice(request->monitor, NO_ADVICE);
    else if (!request->advice && !request->for_people)
        monitor_notice(request->monitor, "There is advice on this type; --advice gives it as rows.");
    return request->for_people ? show_advice(&advice, sink)
           : request->advice   ? write_advice(&advice, request, sink)
                               : NULL;
}

static struct error *finish(void *state, const struct request *request, struct row_sink *sink)
{
    struct layout *layout = state;
    AUTO_VEC struct ranking groups = {0};
    selection_describe(&layout->selection);
    describe_memory_bias(&layout->selection);
    TRY(list_groups(layout, &groups));
    if (request->operand_count)
        return finish_type(layout, &groups, request, sink);
    sum_types(layout, &groups);
    return write_types(layout, request, sink);
}

static void release(void *state)
{
    struct layout *layout = state;
    grouping_free(&layout->grouping);
    usage_free(&layout->usage);
    interner_free(&layout->sizes);
    access_kinds_free(&layout->kinds);
    selection_free(&layout->selection);
}

const struct report layout_report = {
    {"layout", "[TYPE]", "A type's fields with their cost, and how to lay it out",
     "advice rows recording filters",
     "Without TYPE it lists the costliest types. With one it shows the fields and holes by offset, with the "
     "cache line that each starts in, "
     "and advises: which hot fields to put together, which cold ones to split off, how to save padding, and "
     "which fields "
     "of different threads to part. `share` is of the cost or, without latencies, of the accesses.\n\n"
     "Examples:\n"
     "  perfdb layout\n"
     "  perfdb layout order\n"
     "  perfdb layout bank::Account --advice --format json\n"},
    1,
    0,
    sizeof(struct layout),
    plan,
    finish,
    release};
