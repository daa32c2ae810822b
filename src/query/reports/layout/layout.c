/* `layout`: the costliest types, or one type's fields and holes with advice on them. */
#include "query/notes.h"
#include "query/reports.h"
#include "query/reports/layout/layout_advice.h"
#include "query/reports/layout/type_loops.h"
#include "query/reports/layout/type_sums.h"
#include "query/select/event_choice.h"

#define NO_ADVICE "The samples suggest no better layout."

enum { TYPES_IN_TABLE = 25 };

struct options {
    bool advice, loops;
};

static const struct option_info options[] = {
    {"advice", NULL, INTO(struct options, advice), "show only the advice; in JSON and CSV, as rows"},
    {"loops", NULL, INTO(struct options, loops), "show the fields that each hot loop uses together"}};

static bool wants_only_advice(const struct question *question)
{
    return ((const struct options *)question->options)->advice;
}
static struct error *plan(void *state, const struct question *question, struct scan *scan)
{
    bool wants_loops = ((const struct options *)question->options)->loops;
    if ((wants_only_advice(question) || wants_loops) && !question->operand_count)
        return usage_error("--%s needs a TYPE. `perfdb layout` lists the costliest",
                           wants_loops ? "loops" : "advice");
    if (wants_only_advice(question) && wants_loops)
        return usage_error("--advice and --loops are different rows. Give only one of them");
    return type_sums_plan(state, question, scan);
}

static void suggest_fields(const struct type_usage *types, const struct question *question)
{
    vec_each (type, &types->fields) {
        if (type->leaf.size != UNKNOWN)
            continue;
        monitor_tell(
            question->monitor, WARNING("layouts_differ", NAMED("type", type->leaf.path)),
            "the recordings lay out %s, and any other type with no size, differently; its row adds them up. "
            "Pick one recording with -r.",
            type->leaf.path);
        return;
    }
    if (!types->fields.count)
        return;
    AUTO_TEXT command = {0};
    text_add(&command, "layout ");
    text_add_shell_word(&command, types->fields.items->leaf.path);
    AUTO_FREE char *whole = suggested_command(question, text_string(&command), "filters");
    monitor_tell(question->monitor, NOTE("next_step", NAMED("command", whole)),
                 "See the first one's fields with `%s`.", whole);
}

static struct error *write_types(const struct type_sums *sums, const struct question *question,
                                 struct row_sink *sink)
{
    size_t count = sums->usage.fields.count;
    size_t limit = question->for_people && question->limit_is_default ? TYPES_IN_TABLE : question->limit;
    struct result result = result_for(question, sink);
    result_add_column(&result, "data_type", STYLE_PLAIN, 0);
    result_add_column(&result, "type_size", STYLE_COUNT, 0);
    add_use_columns(sums, &result);
    result_begin(&result, NULL);
    for (size_t i = 0; i < (limit ? MIN(limit, count) : count); i++) {
        result_add(&result, text_value(sums->usage.fields.items[i].leaf.path));
        result_add_word(&result, COLUMN_INTEGER, sums->usage.fields.items[i].leaf.size);
        add_use_values(sums, &sums->usage.fields.items[i], &result);
        result_send(&result);
    }
    AUTO_FREE char *info = suggested_command(question, "info", "");
    AUTO_FREE char *if_empty = xformat("No access has a known struct. `%s` tells why.", info);
    result.if_empty = IF_NO_ROWS("fields_unknown", if_empty);
    TRY(result_end(&result, count));
    suggest_fields(&sums->usage, question);
    return NULL;
}

struct listing {
    const struct type_sums *sums;
    struct result result;
    size_t rows;
    uint64_t line; /* of the row before */
};

static void write_row(struct listing *listing, const struct leaf_row *leaf, const struct field_use *field)
{
    struct result *result = &listing->result;
    const struct type_usage *usage = &listing->sums->usage;
    uint64_t line = leaf->offset / usage->line_size;
    bool for_people = result->question->for_people;
    if (listing->rows++ >= result->question->limit && result->question->limit)
        return;
    /* A table shows a line's number only where it starts, so that the borders stand out. */
    result_add(result,
               for_people && listing->rows > 1 && line == listing->line ? text_value("") : count_value(line));
    struct value values[] = {count_value(leaf->offset), count_value(leaf->size),
                             text_value(field || !for_people ? leaf->path : "(hole)"),
                             text_value(leaf->type_name)};
    result_add_values(result, values, LENGTH(values));
    add_use_values(listing->sums, field && field->is_in_doubt && !field->counts.samples ? NULL : field,
                   result);
    if (!for_people)
        result_add(result, count_value(usage->type.size));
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

static struct error *write_fields(const struct type_sums *sums, const struct question *question,
                                  struct row_sink *sink)
{
    static const struct column columns[] = {{"type_line", STYLE_PLAIN, 0},
                                            {"type_offset", STYLE_PLAIN, 0},
                                            {"size", STYLE_PLAIN, 0},
                                            {"member", STYLE_PLAIN, 0},
                                            {"member_type", STYLE_PLAIN, 4}};
    const struct type_usage *usage = &sums->usage;
    struct listing listing = {sums, result_for(question, sink), 0, 0};
    result_add_columns(&listing.result, columns, LENGTH(columns));
    add_use_columns(sums, &listing.result);
    if (!question->for_people)
        result_add_column(&listing.result, "type_size", STYLE_COUNT, 0);
    AUTO_FREE char *title =
        xformat("%s: %s", usage->type.name, inflected((int64_t)usage->type.size, "# {byte|bytes}").text);
    result_begin(&listing.result, question->for_people ? title : NULL);
    uint64_t end = 0;
    const struct leaf_row *before = NULL;
    vec_each (field, &usage->fields) {
        end = write_holes(&listing, before, end, field->leaf.offset);
        vec_each (overlap, &usage->overlaps)
            if (overlap->leaf.offset == field->leaf.offset &&
                (!before || before->offset != field->leaf.offset))
                write_row(&listing, &overlap->leaf, overlap);
        write_row(&listing, before = &field->leaf, field);
        end = MAX(end, field->leaf.offset + field->leaf.size);
    }
    if (before)
        write_holes(&listing, before, end, usage->type.size);
    listing.result.if_empty = IF_NO_ROWS("no_fields", "This type has no fields.");
    return result_end(&listing.result, listing.rows);
}

static struct error *write_advice(const struct advice_list *list, const struct question *question,
                                  struct row_sink *sink)
{
    static const struct column columns[] = {{"advice", STYLE_PLAIN, 0},
                                            {"members", STYLE_PLAIN, 0},
                                            {"change", STYLE_PLAIN, 0},
                                            {"evidence", STYLE_PLAIN, 0}};
    struct result result = result_for(question, sink);
    result_add_columns(&result, columns, LENGTH(columns));
    result_begin(&result, NULL);
    for (size_t i = 0; i < (question->limit ? MIN(question->limit, list->count) : list->count); i++) {
        const struct advice *advice = &list->items[i];
        struct value values[] = {text_value(advice->kind), text_value(advice->members),
                                 text_value(advice->change), text_value(advice->evidence)};
        result_add_values(&result, values, LENGTH(values));
        result_send(&result);
    }
    result.if_empty = IF_NO_ROWS("no_advice", NO_ADVICE);
    return result_end(&result, list->count);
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

/* Threads may fight over neighbouring objects or elements, which the sums by field do not show. */
static void suggest_sharing(const char *type, const struct question *question)
{
    AUTO_TEXT command = {0};
    text_add(&command, "sharing --line ");
    text_add_shell_word(&command, type);
    AUTO_FREE char *whole = suggested_command(question, text_string(&command), "filters");
    monitor_tell(question->monitor, NOTE("type_contended", NAMED("command", whole)),
                 "No order of the fields helps, but threads contend for this type. See `%s`.", whole);
}

static void describe_withheld_advice(const struct type_usage *usage, const struct question *question)
{
    AUTO_FREE char *symbolize = suggested_command(question, "symbolize", "");
    if (usage->type.freedom == FREEDOM_UNKNOWN)
        monitor_tell(
            question->monitor, NOTE("needs_symbolize", NAMED("command", symbolize)),
            "An earlier perfdb stored this type, with too little for safe advice on its order. Run `%s`.",
            symbolize);
    else if (usage->type.freedom == FREEDOM_TO_SPLIT)
        monitor_tell(
            question->monitor, NOTE("order_unknown"),
            "Its DWARF does not tell what another order of the members would give, so none is advised.");
    if (usage->members.count > 1 && usage->unread_share > LEAST_SHARE_IN_USE)
        monitor_tell(
            question->monitor, NOTE("uses_unknown", COUNTED("share", usage->unread_share)),
            "For %.0f%% of this type's %s it is unknown which members the code uses, so none counts as cold.",
            100 * usage->unread_share, usage->weight_name);
}

static struct error *write_type(const struct type_sums *sums, const struct question *question,
                                struct row_sink *sink)
{
    CLEANUP(advice_list_free) struct advice_list advice = {0};
    advise(&sums->usage, &advice);
    TRY(wants_only_advice(question) ? NULL : write_fields(sums, question, sink));
    if (sums->in_padding && sums->usage.fields.count)
        monitor_tell(
            question->monitor, NOTE("samples_in_holes", COUNTED("samples", sums->in_padding)), "%s.",
            inflected((int64_t)sums->in_padding, "# {sample lies|samples lie} in holes, and in no row").text);
    describe_withheld_advice(&sums->usage, question);
    if (!advice.count && sums->whole.hitm)
        suggest_sharing(sums->usage.type.name, question);
    else if (!advice.count && (question->for_people || !wants_only_advice(question)))
        monitor_tell(question->monitor, NOTE("no_advice"), NO_ADVICE);
    else if (!wants_only_advice(question) && !question->for_people)
        monitor_tell(question->monitor, NOTE("has_advice"),
                     "There is advice on this type; --advice gives it as rows.");
    return question->for_people          ? show_advice(&advice, sink)
           : wants_only_advice(question) ? write_advice(&advice, question, sink)
                                         : NULL;
}

static struct error *finish(void *state, const struct question *question, struct row_sink *sink)
{
    struct type_sums *sums = state;
    selection_describe(&sums->selection);
    describe_memory_bias(&sums->selection);
    if (((const struct options *)question->options)->loops)
        return write_type_loops(&sums->selection, sums->usage.type.name, sink);
    TRY(type_sums_finish(sums));
    return question->operand_count ? write_type(sums, question, sink) : write_types(sums, question, sink);
}

static void release(void *state)
{
    type_sums_free(state);
}

const struct report layout_report = {
    {"layout", "[TYPE]", "A type's fields with their cost, and how to lay it out",
     "rows order recording filters",
     "Without TYPE it lists the costliest types. With one it shows the fields and holes by offset, with the "
     "cache line that each starts in, and advises: which hot fields to put together, which cold ones to "
     "split off, how to save padding, and which fields of different threads to part. `share` is of the cost "
     "or, without latencies, of the accesses.\n\n"
     "Examples:\n"
     "  perfdb layout\n"
     "  perfdb layout order\n"
     "  perfdb layout bank::Account --advice --format json\n",
     .options = OPTIONS(options, struct options), .max_operands = 1},
    .table_rows = 0,
    .state_size = sizeof(struct type_sums),
    plan,
    finish,
    release};
