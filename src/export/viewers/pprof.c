/*
 * `export pprof`: profile.proto, gzipped. Repeated fields may come in any order, so each sample, location and
 * function is written as it is met. The ids of locations and mappings are those of code and binaries.
 */
#include "export/exports.h"
#include "export/viewers/gzip.h"
#include "export/viewers/protobuf.h"
#include "query/filters.h"
#include "query/grouping.h"
#include "query/notes.h"
#include "query/stack_table.h"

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

static const struct {
    const char *key, *label;
} labels[] = {{"event", "event"}, {"pid", "pid"},     {"tid", "tid"},      {"comm", "thread"},
              {"op", "op"},       {"level", "level"}, {"remote", "remote"}};

struct sum_key {
    uint32_t stack, labels;
};

struct stack_sum {
    struct sum_key key;
    uint64_t values[LENGTH(value_order)];
};

struct function_key {
    uint32_t name, file;
};

struct pprof {
    struct selection selection;
    size_t value_count;
    struct gzip gzip;
    struct text profile, message, part; /* from the outermost inwards */
    struct text printable;
    struct string_pool strings;
    struct interner functions;
    struct grouping labels;

    /* Of the recording at hand. */
    long long base;
    struct interner sums;
    struct stack_table stacks;
    struct id_map used_code;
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
        protobuf_number(&p->message, VALUE_TYPE_NAME, string_index(p, weight_name(value_order[i])));
        protobuf_number(&p->message, VALUE_TYPE_UNIT, string_index(p, units[i]));
        end_message(p, PROFILE_SAMPLE_TYPE);
    }
    protobuf_number(&p->profile, PROFILE_DEFAULT_SAMPLE_TYPE, string_index(p, weight_name(preferred)));
}

static struct error *write_times(struct pprof *p, const struct selected_recording *recording)
{
    int64_t start;
    TRY(database_integer(p->selection.database, &start,
                         "SELECT first_time + wall_clock_offset FROM _recordings WHERE id = %lld",
                         (long long)recording->id));
    protobuf_number(&p->profile, PROFILE_TIME, (uint64_t)start);
    protobuf_number(&p->profile, PROFILE_DURATION,
                    (uint64_t)recording->last_time - (uint64_t)recording->first_time);
    return NULL;
}

static void add_sample(void *context, const struct scanned *sample)
{
    struct pprof *p = context;
    struct sum_key key = {(uint32_t)sample->stack, grouping_group(&p->labels, sample)};
    struct stack_sum *sum = intern_item(&p->sums, struct stack_sum, &key, NULL);
    for (size_t i = 0; i < LENGTH(value_order); i++)
        sum->values[i] += sample_weight(value_order[i], sample);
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

static void write_sample(struct pprof *p, const struct stack_sum *sum)
{
    for (struct stack_node node = stack_node_at(&p->stacks.stacks, sum->key.stack);;
         node = p->stacks.callers.items[node.caller]) {
        if (node.code && node.code < p->used_code.count) {
            p->used_code.items[node.code] = 1;
            protobuf_varint(&p->part, (uint64_t)p->base + node.code);
        }
        if (!node.caller)
            break;
    }
    protobuf_nest(&p->message, SAMPLE_LOCATIONS, &p->part);
    for (size_t i = 0; i < p->value_count; i++)
        protobuf_varint(&p->part, sum->values[i]);
    protobuf_nest(&p->message, SAMPLE_VALUES, &p->part);
    for (size_t i = 0; i < LENGTH(labels); i++)
        add_label(
            p, labels[i].label,
            grouping_value(&p->labels, sum->key.labels, (size_t)grouping_find(&p->labels, labels[i].key)));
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

static void add_line(struct pprof *p, const char *function, const char *file, int64_t line)
{
    uint32_t id = function_id(p, function, file);
    protobuf_number(&p->part, LINE_FUNCTION, id);
    protobuf_number(&p->part, LINE_NUMBER, (uint64_t)line);
    protobuf_nest(&p->message, LOCATION_LINE, &p->part);
}

/* A location's lines are its inlined functions, from the innermost, and then the function that holds them. */
static struct error *write_locations(struct pprof *p)
{
    AUTO_TEXT sql = {0};
    add_with_base(&sql,
                  "SELECT c.id, ?1 + c.binary_id, c.offset, " CODE_LABEL ", o.outer_file, o.outer_line "
                  "FROM _code c LEFT JOIN _source_rows o ON o.id = c.id",
                  p->base);
    struct select code = select_rows(p->selection.database, "%s WHERE c.id " IN_RECORDING " ORDER BY c.id",
                                     text_string(&sql), ID_RANGE(p->base));
    struct select inlines =
        select_rows(p->selection.database,
                    "SELECT code_id, (SELECT name FROM _names WHERE id = %lld + symbol_id), "
                    "(SELECT name FROM _names WHERE id = %lld + file_id), line FROM _inlines "
                    "WHERE code_id " IN_RECORDING " ORDER BY code_id, level",
                    p->base, p->base, ID_RANGE(p->base));
    bool has_inline = select_next(&inlines);
    while (select_next(&code)) {
        uint32_t id = select_id(&code, 0);
        if (!id_map_get(&p->used_code, id))
            continue;
        protobuf_number(&p->message, LOCATION_ID, (uint64_t)select_integer(&code, 0));
        protobuf_number(&p->message, LOCATION_MAPPING,
                        select_id(&code, 1) ? (uint64_t)select_integer(&code, 1) : 0);
        protobuf_number(&p->message, LOCATION_ADDRESS, (uint64_t)select_integer(&code, 2));
        for (; has_inline && select_id(&inlines, 0) <= id; has_inline = select_next(&inlines))
            if (select_id(&inlines, 0) == id)
                add_line(p, select_text(&inlines, 1), select_text(&inlines, 2), select_integer(&inlines, 3));
        add_line(p, select_text(&code, 3), select_text(&code, 4), select_integer(&code, 5));
        end_message(p, PROFILE_LOCATION);
    }
    return error_first(select_end(&code), select_end(&inlines));
}

/* A mapping is a whole file at address 0, so addresses are file offsets. pprof takes the first for the
 * program. */
static struct error *write_mappings(struct pprof *p)
{
    struct select rows = select_rows(p->selection.database,
                                     "SELECT b.id, dso, build_id, last FROM _binaries b JOIN (SELECT "
                                     "binary_id, max(offset) AS last FROM _code "
                                     "WHERE id " IN_RECORDING " GROUP BY 1) ON b.id = %lld + binary_id "
                                     "ORDER BY dso GLOB '[[]*' OR dso GLOB '*.[sk]o*', samples DESC, b.id",
                                     ID_RANGE(p->base), p->base);
    while (select_next(&rows)) {
        protobuf_number(&p->message, MAPPING_ID, (uint64_t)select_integer(&rows, 0));
        protobuf_number(&p->message, MAPPING_LIMIT, (uint64_t)select_integer(&rows, 3) + 1);
        protobuf_number(&p->message, MAPPING_FILE, string_index(p, select_text(&rows, 1)));
        protobuf_number(&p->message, MAPPING_BUILD_ID, string_index(p, select_text(&rows, 2)));
        /* These flags keep pprof from naming the code again, from whatever file has that path today. */
        for (unsigned flag = MAPPING_HAS_FUNCTIONS; flag <= MAPPING_HAS_INLINES; flag++)
            protobuf_number(&p->message, flag, true);
        end_message(p, PROFILE_MAPPING);
    }
    return select_end(&rows);
}

static struct error *write_recording(struct pprof *p, const struct selected_recording *recording)
{
    struct database *database = p->selection.database;
    p->base = recording->base;
    interner_free(&p->sums);
    TRY(grouping_load(&p->labels, &p->selection, recording));
    unsigned columns = SCAN_STACK | weight_columns(WEIGHT_COST) | grouping_scan_columns(&p->labels);
    TRY(scan_samples(&p->selection, recording,
                     &(struct scan){.columns = columns, .visit = add_sample, .context = p}));
    TRY(stack_table_load(&p->stacks, database, p->base));
    TRY(load_id_map(database, p->base, "_code", "0", &p->used_code));
    for (uint32_t id = 1; id <= p->sums.count && !p->gzip.output->failure; id++)
        write_sample(p, interned(&p->sums, struct stack_sum, id));
    TRY(write_mappings(p));
    return write_locations(p);
}

static struct error *write_profile(struct pprof *p, enum weight preferred)
{
    p->value_count = 2;
    vec_each (recording, &p->selection.recordings)
        vec_each (event, &recording->events)
            if (event->chosen && event->latency_samples)
                p->value_count = LENGTH(value_order);
    write_value_types(p, preferred);
    if (p->selection.recordings.count == 1)
        TRY(write_times(p, p->selection.recordings.items));
    for (size_t i = 0; i < LENGTH(labels); i++)
        TRY(grouping_add_keys(&p->labels, labels[i].key));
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
    grouping_free(&p->labels);
    interner_free(&p->sums);
    stack_table_free(&p->stacks);
    vec_free(&p->used_code);
}

static struct error *write_pprof(const struct request *request, struct output *output)
{
    /* Every profile has periods in it, so its events must have one unit whatever the weight. */
    enum weight preferred;
    TRY(parse_weight(request->weight, &preferred));
    struct request by_period = *request;
    by_period.weight = weight_name(preferred >= WEIGHT_LATENCY ? WEIGHT_COST : WEIGHT_PERIOD);
    CLEANUP(pprof_free) struct pprof p = {0};
    TRY(select_samples(&by_period, SUBJECT_CODE, &p.selection));
    selection_describe(&p.selection);
    describe_filtering(&p.selection);
    gzip_open(&p.gzip, output);
    struct error *error = write_profile(&p, preferred);
    gzip_close(&p.gzip, !error);
    return error;
}

const struct export_format pprof_export = {
    {"pprof", "", "A profile for pprof, with latencies and labels", "",
     "Its values are samples and period and, where they were recorded, latency and cost; --weight picks the "
     "one shown first. Its labels are event, pid, tid, thread, op, level and remote.\n\n"
     "Examples:\n"
     "  perfdb export pprof -o profile.pb.gz\n"
     "  go tool pprof -top -sample_index=latency -tagfocus=level=RAM profile.pb.gz\n"},
    .write_file = write_pprof,
    .is_binary = true};
