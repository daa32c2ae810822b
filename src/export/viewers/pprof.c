/*
 * `export pprof`: profile.proto, gzipped. Repeated fields may come in any order, so each sample, location and
 * function is written as it is met. The ids of locations and mappings are those of code and binaries.
 */
#include "export/exports.h"
#include "export/viewers/gzip.h"
#include "export/viewers/protobuf.h"
#include "query/engine/grouping.h"
#include "query/notes.h"
#include "query/stacks/forest.h"

/* The field numbers of profile.proto, message by message. */
enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE,
    PROFILE_MAPPING,
    PROFILE_LOCATION,
    PROFILE_FUNCTION,
    PROFILE_STRING,
    PROFILE_TIME = 9,
    PROFILE_DURATION,
    PROFILE_DEFAULT_SAMPLE_TYPE = 14,
};
enum { VALUE_TYPE_NAME = 1, VALUE_TYPE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_TEXT, LABEL_NUMBER };
enum { MAPPING_ID = 1, MAPPING_LIMIT = 3, MAPPING_FILE = 5, MAPPING_BUILD_ID, MAPPING_HAS_FUNCTIONS };
enum { MAPPING_HAS_INLINES = 10 };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_ADDRESS, LOCATION_LINE };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_FILE = 4 };

enum { FLUSH_SIZE = 1 << 16 };

/* By pprof's convention the count of samples comes first. */
static const enum weight value_order[] = {WEIGHT_SAMPLES, WEIGHT_PERIOD, WEIGHT_LATENCY, WEIGHT_COST};

static const char *weight_label(const struct selection *selection, enum weight weight)
{
    return weight_info(weight == WEIGHT_PERIOD && selection->weighs_waits ? WEIGHT_OFF_CPU : weight)->name;
}

static const struct {
    const char *key, *label;
} labels[] = {{"event", "event"}, {"pid", "pid"},     {"tid", "tid"},      {"comm", "thread"},
              {"op", "op"},       {"level", "level"}, {"remote", "remote"}};

struct stack_sum {
    sum_t values[LENGTH(value_order)];
};

struct function_key {
    uint32_t name, file;
};

struct pprof {
    struct selection selection;
    size_t value_count;
    struct stack_sum whole;
    struct gzip gzip;
    struct text profile, message, part; /* from the outermost inwards */
    struct text printable;
    struct string_pool strings;
    struct interner functions;
    struct text scratch;
    /* Of the recording at hand. */
    const struct tables *tables;
    struct grouping sums; /* by its stack, then by the labels */
    size_t key_of_label[LENGTH(labels)];
    struct forest forest;
    struct id_set used_code;
};

static void flush(struct pprof *p)
{
    gzip_write(&p->gzip, p->profile.items, p->profile.count);
    p->profile.count = 0;
}

static void end_message(struct pprof *p, unsigned field)
{
    protobuf_nest(&p->profile, field, &p->message);
    if (p->profile.count >= FLUSH_SIZE)
        flush(p);
}

/* pprof prints names to a terminal as they are, so they are made printable here. */
static uint32_t string_index(struct pprof *p, const char *string)
{
    if (!string || !*string)
        return 0;
    p->printable.count = 0;
    text_add_printable(&p->printable, span_of(string));
    struct span text = {p->printable.items, p->printable.count};
    uint32_t known = p->strings.table.count;
    uint32_t index = string_pool_add(&p->strings, text);
    if (index > known)
        protobuf_string(&p->profile, PROFILE_STRING, text);
    return index;
}

static void write_value_types(struct pprof *p, enum weight preferred)
{
    protobuf_string(&p->profile, PROFILE_STRING, span_of(""));
    const char *units[] = {"count", p->selection.unit, "cycles", "count"};
    for (size_t i = 0; i < p->value_count; i++) {
        protobuf_number(&p->message, VALUE_TYPE_NAME,
                        string_index(p, weight_label(&p->selection, value_order[i])));
        protobuf_number(&p->message, VALUE_TYPE_UNIT, string_index(p, units[i]));
        end_message(p, PROFILE_SAMPLE_TYPE);
    }
    protobuf_number(&p->profile, PROFILE_DEFAULT_SAMPLE_TYPE,
                    string_index(p, weight_label(&p->selection, preferred)));
}

static void write_times(struct pprof *p, const struct recording_row *recording)
{
    bool has_start = recording->first_time != UNKNOWN && recording->wall_clock_offset != UNKNOWN;
    protobuf_number(&p->profile, PROFILE_TIME,
                    has_start ? recording->first_time + recording->wall_clock_offset : 0);
    protobuf_number(&p->profile, PROFILE_DURATION, recording->last_time - recording->first_time);
}

static void add_rows(const void *context, void *const *states, const struct batch *batch,
                     const uint64_t *const *inputs)
{
    (void)inputs;
    size_t count = ((const struct pprof *)context)->value_count;
    batch_each (row, batch) {
        struct stack_sum *sum = *states++;
        for (size_t i = 0; i < count; i++)
            sum->values[i] += weight_of(value_order[i], batch, row);
    }
}

static void merge_sums(void *into, const void *from)
{
    for (size_t i = 0; i < LENGTH(value_order); i++)
        ((struct stack_sum *)into)->values[i] += ((const struct stack_sum *)from)->values[i];
}

/* A label cannot hold the number 0, so a flag is a word. */
static void add_label(struct pprof *p, const char *name, struct value value)
{
    if (value.type == VALUE_INTEGER && strcmp(name, "remote") == 0)
        value = text_value(value.integer ? "true" : "false");
    if (value.type == VALUE_NULL)
        return;
    protobuf_number(&p->part, LABEL_KEY, string_index(p, name));
    if (value.type == VALUE_TEXT)
        protobuf_number(&p->part, LABEL_TEXT, string_index(p, value.text.text));
    else
        protobuf_number(&p->part, LABEL_NUMBER, (uint64_t)value.integer);
    protobuf_nest(&p->message, SAMPLE_LABEL, &p->part);
}

static void write_sample(struct pprof *p, uint32_t group)
{
    const struct stack_sum *sum = grouping_state(&p->sums, group);
    uint64_t stack = own_id(p->tables->recording, grouping_word(&p->sums, group, 0));
    struct frame_walk walk = {id_map_get(&p->forest.row_of_stack, stack), 0};
    for (uint32_t code; (code = next_frame(&p->forest, &walk));) {
        p->used_code.items[code] = true;
        text_add_varint(&p->part, public_id(p->tables->recording, code));
    }
    protobuf_nest(&p->message, SAMPLE_LOCATIONS, &p->part);
    for (size_t i = 0; i < p->value_count; i++)
        text_add_varint(&p->part, (uint64_t)sum->values[i]);
    protobuf_nest(&p->message, SAMPLE_VALUES, &p->part);
    for (size_t i = 0; i < LENGTH(labels); i++) {
        size_t key = p->key_of_label[i];
        add_label(p, labels[i].label,
                  value_of_word(p->tables->texts, p->sums.keys.items[key].column->type,
                                grouping_word(&p->sums, group, key), NULL));
    }
    end_message(p, PROFILE_SAMPLE);
}

static uint32_t function_id(struct pprof *p, const char *name, const char *file)
{
    struct function_key key = {string_index(p, name), 0};
    key.file = string_index(p, file);
    bool added;
    uint32_t id = intern(&p->functions, struct function_key, &key, &added);
    if (added) {
        protobuf_number(&p->part, FUNCTION_ID, id);
        protobuf_number(&p->part, FUNCTION_NAME, key.name);
        protobuf_number(&p->part, FUNCTION_FILE, key.file);
        protobuf_nest(&p->profile, PROFILE_FUNCTION, &p->part);
    }
    return id;
}

static void add_line(struct pprof *p, const char *function, const char *file, uint32_t line)
{
    uint32_t id = function_id(p, function, file);
    protobuf_number(&p->part, LINE_FUNCTION, id);
    protobuf_number(&p->part, LINE_NUMBER, line);
    protobuf_nest(&p->message, LOCATION_LINE, &p->part);
}

/* A location's lines are its inlined functions, from the innermost, and then the function that holds them. */
static void write_location(struct pprof *p, uint32_t id)
{
    const struct tables *tables = p->tables;
    const struct code_row *code = &tables->code.items[id];
    const struct source_row *source = vec_at(&tables->sources, id);
    protobuf_number(&p->message, LOCATION_ID, public_id(tables->recording, id));
    protobuf_number(&p->message, LOCATION_MAPPING,
                    code->binary ? public_id(tables->recording, code->binary) : 0);
    protobuf_number(&p->message, LOCATION_ADDRESS, code->offset);
    size_t first;
    for (size_t count = inlines_of_code(tables, id, &first); count--; first++) {
        const struct inline_row *inlined = &tables->inlines.items[first];
        add_line(p, name_at(tables, inlined->symbol), name_at(tables, inlined->file), inlined->line);
    }
    add_line(p, word_text(tables->texts, code_label(tables, id), &p->scratch),
             name_at(tables, source->outer_file), source->outer_line);
    end_message(p, PROFILE_LOCATION);
}

static bool is_no_program(const struct binary_row *binary)
{
    return !binary->dso || binary->dso[0] == '[' || strstr(binary->dso, ".so") || strstr(binary->dso, ".ko");
}

/* pprof takes the first mapping for the program. */
static int program_first(const void *context, uint32_t a, uint32_t b)
{
    const struct binary_row *x = &((const struct tables *)context)->binaries.items[a];
    const struct binary_row *y = &((const struct tables *)context)->binaries.items[b];
    if (is_no_program(x) != is_no_program(y))
        return COMPARE(is_no_program(x), is_no_program(y));
    return x->samples != y->samples ? COMPARE(y->samples, x->samples) : COMPARE(a, b);
}

/* A mapping is a whole file at address 0, so addresses are file offsets. */
static void write_mappings(struct pprof *p)
{
    const struct tables *tables = p->tables;
    AUTO_VEC VEC(uint64_t) limits = {0};
    AUTO_VEC struct ranking binaries = {0};
    vec_push(&limits, 0); /* of no binary */
    vec_extend(&limits, tables->binaries.count);
    vec_each (code, &tables->code)
        *vec_at(&limits, code->binary) = MAX(*vec_at(&limits, code->binary), code->offset + 1);
    for (uint32_t id = 1; id < limits.count; id++)
        if (limits.items[id])
            vec_push(&binaries, id);
    rank(&binaries, 0, program_first, tables);
    vec_each (id, &binaries) {
        protobuf_number(&p->message, MAPPING_ID, public_id(tables->recording, *id));
        protobuf_number(&p->message, MAPPING_LIMIT, limits.items[*id]);
        protobuf_number(&p->message, MAPPING_FILE, string_index(p, tables->binaries.items[*id].dso));
        protobuf_number(&p->message, MAPPING_BUILD_ID, string_index(p, tables->binaries.items[*id].build_id));
        /* These flags keep pprof from naming the code again, from whatever file has that path today. */
        for (unsigned flag = MAPPING_HAS_FUNCTIONS; flag <= MAPPING_HAS_INLINES; flag++)
            protobuf_number(&p->message, flag, true);
        end_message(p, PROFILE_MAPPING);
    }
}

static void add_to_whole(void *context, uint32_t group)
{
    struct pprof *p = context;
    merge_sums(&p->whole, grouping_state(&p->sums, group));
}

static int by_stack(const void *context, uint32_t a, uint32_t b)
{
    return grouping_compare(&((const struct pprof *)context)->sums, a, b);
}

static struct error *sum_stacks(struct pprof *p, const struct selection *one, struct ranking *groups)
{
    AUTO_SCAN scan = {0};
    grouping_free(&p->sums);
    p->sums = (struct grouping){0};
    TRY(keys_add(&p->sums.keys, "stack_id"));
    for (size_t i = 0; i < LENGTH(labels); i++)
        TRY(keys_add(&p->sums.keys, labels[i].key));
    for (size_t i = 0; i < LENGTH(labels); i++)
        p->key_of_label[i] = (size_t)keys_find(&p->sums.keys, labels[i].key);
    TRY(grouping_plan(&p->sums, one,
                      &(struct aggregate){sizeof(struct stack_sum), weight_fields(WEIGHT_COST),
                                          .add = add_rows, .merge = merge_sums, .context = p},
                      &scan));
    TRY(scan_run(&scan));
    size_t count;
    TRY(grouping_rank(&p->sums, &(struct ranker){0, by_stack, p, add_to_whole}, groups, &count));
    for (size_t i = 0; i < LENGTH(value_order); i++)
        if (p->whole.values[i] > INT64_MAX)
            return failure("the sum of %s is past 2^63, which pprof cannot hold. Narrow it with a filter, or "
                           "use `export folded`",
                           weight_label(&p->selection, value_order[i]));
    return NULL;
}

static struct error *write_recording(struct pprof *p, const struct selected_recording *recording)
{
    struct selection one = selection_of_one(&p->selection, recording);
    AUTO_VEC struct ranking groups = {0};
    TRY(sum_stacks(p, &one, &groups));
    TRY(dataset_load(recording->dataset, CODE_TABLES | TABLE_BIT(TABLE_INLINES)));
    TRY(forest_add(&p->forest, recording->dataset, NULL));
    p->tables = &recording->dataset->tables;
    p->used_code.count = 0;
    vec_extend(&p->used_code, p->tables->code.count);
    for (size_t i = 0; i < groups.count && !p->gzip.output->failure; i++)
        write_sample(p, groups.items[i]);
    tally_free(&p->sums.tally);
    forest_free(&p->forest);
    write_mappings(p);
    for (uint32_t code = 1; code < p->used_code.count; code++)
        if (p->used_code.items[code])
            write_location(p, code);
    dataset_unload(recording->dataset);
    return NULL;
}

static struct error *write_profile(struct pprof *p, enum weight preferred)
{
    p->value_count = has_latencies(&p->selection) ? LENGTH(value_order) : 2;

    write_value_types(p, preferred);
    if (p->selection.recordings.count == 1)
        write_times(p, p->selection.recordings.items->row);
    vec_each (recording, &p->selection.recordings)
        TRY(write_recording(p, recording));
    flush(p);
    return NULL;
}

static void pprof_free(struct pprof *p)
{
    selection_free(&p->selection);
    vec_free(&p->profile);
    vec_free(&p->message);
    vec_free(&p->part);
    vec_free(&p->printable);
    string_pool_free(&p->strings);
    interner_free(&p->functions);
    grouping_free(&p->sums);
    forest_free(&p->forest);
    vec_free(&p->scratch);
    vec_free(&p->used_code);
}

static struct error *finish(void *unused, const struct question *question, struct row_sink *sink)
{
    (void)unused;
    /* Every profile has periods in it, so its events must have one unit whatever the weight. */
    enum weight preferred = weight_asked(question)->adds_as;
    CLEANUP(pprof_free) struct pprof p = {0};
    TRY(select_for_weight(question, preferred >= WEIGHT_LATENCY ? WEIGHT_COST : WEIGHT_PERIOD, &p.selection));
    selection_describe(&p.selection);
    describe_filtering(&p.selection);
    gzip_open(&p.gzip, output_of(sink));
    struct error *error = write_profile(&p, preferred);
    gzip_close(&p.gzip, !error);
    return error;
}

const struct export_format pprof_export = {
    .report = {{"pprof", "", "A profile for pprof, with latencies and labels", EXPORT_OPTIONS "own",
                "Its values are samples and period and, where they were recorded, latency and cost; --weight "
                "picks the "
                "one shown first. Its labels are event, pid, tid, thread, op, level and remote.\n\n"
                "Examples:\n"
                "  perfdb export pprof -o profile.pb.gz\n"
                "  go tool pprof -top -sample_index=latency -tagfocus=level=RAM profile.pb.gz\n",
                .is_export = true},
               .finish = finish},
    .media_type = "application/octet-stream",
    .is_binary = true};
