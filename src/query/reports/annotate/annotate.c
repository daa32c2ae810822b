/* `annotate`: a function's source and instructions, with what was measured at each. */
#include "query/reports/annotate/annotate.h"

#include "query/notes.h"
#include "query/reports.h"
#include "query/reports/annotate/annotation.h"
#include "query/reports/annotate/source_files.h"

/* An abridged listing keeps so many instructions around each that has this share of the function. */
enum { WHOLE_UP_TO = 200, CONTEXT = 6, HOT_PER_MILLE = 5 };

static const struct option_info options[] = {
    SOURCE_OPTION(struct annotate_options),
    {"hot", NULL, INTO(struct annotate_options, hot),
     "show only the instructions that have 1% of the function, and those around them"},
    {"at", "ADDRESS", INTO(struct annotate_options, at),
     "of the functions that match, show the one that holds this ELF address",
     .takes = "an address such as 0x1a40"},
    {"rank", "N", INTO(struct annotate_options, rank),
     "of the functions that match, show the Nth costliest (default: 1)", .least = 1,
     .takes = "a number from 1 on"}};

struct annotate {
    const struct annotate_options *options;
    struct selection selection;
    struct weighed_functions functions;
    struct annotation annotation;
    struct source_files sources;
    struct result result;
    struct text text, source;
    struct interner lines; /* of struct line_sum */
    uint64_t rank;
};

struct line_sum {
    struct line_key {
        uint32_t file, line;
    } key;
    sum_t weight;
    uint64_t samples;
};

static struct line_sum *sum_of_line(struct annotate *a, const struct annotated *in)
{
    return intern_item(&a->lines, struct line_sum, (&(struct line_key){in->line.file, in->line.line}), NULL);
}

static const struct column measure_columns[] = {{"share", STYLE_FRACTION, 0},
                                                {"samples", STYLE_COUNT, 2},
                                                {"cost", STYLE_AMOUNT, 9},
                                                {"mean_latency", STYLE_DECIMAL, 3},
                                                {"l1", STYLE_COUNT, 8},
                                                {"lfb", STYLE_COUNT, 8},
                                                {"l2", STYLE_COUNT, 8},
                                                {"l3", STYLE_COUNT, 6},
                                                {"ram", STYLE_COUNT, 4},
                                                {"other_level", STYLE_COUNT, 9},
                                                {"hitm", STYLE_COUNT, 5},
                                                {"tag_to_ret", STYLE_DECIMAL, 3},
                                                {"comp_to_ret", STYLE_DECIMAL, 9},
                                                {"dc_miss_rate", STYLE_FRACTION, 4},
                                                {"dc_miss_latency", STYLE_DECIMAL, 7},
                                                {"l1_tlb_miss_rate", STYLE_FRACTION, 7},
                                                {"op_mispredict_rate", STYLE_FRACTION, 6},
                                                {"fetch_latency", STYLE_DECIMAL, 3},
                                                {"ic_miss_rate", STYLE_FRACTION, 4},
                                                {"runs", STYLE_COUNT, 3},
                                                {"taken", STYLE_COUNT, 4},
                                                {"mispredicted_count", STYLE_COUNT, 5},
                                                {"mean_cycles", STYLE_DECIMAL, 4}};

/* A table leaves zeros out, so that the eye finds the rest. */
static void add_measure(struct result *result, struct value value)
{
    bool is_blank = result->question->for_people && (value.type == VALUE_NULL || real_of(value) == 0);
    result_add(result, is_blank ? text_value("") : value);
}

static void add_measures(const struct annotation *annotation, const struct annotated *in,
                         struct result *result)
{
    const struct sample_sums *sums = &in->sampled;
    add_measure(result, annotation->whole.weight ? ratio_value(sums->weight, annotation->whole.weight)
                                                 : null_value());
    add_measure(result, count_value(sums->samples));
    add_measure(result, count_if(sums->timed, sums->cost));
    add_measure(result, ratio_value(sums->latency, sums->timed));
    for (size_t i = 0; i < LEVEL_GROUPS; i++)
        add_measure(result, count_if(annotation->has_levels, sums->levels[i]));
    add_measure(result, count_if(annotation->tells_transfers, sums->hitm));
    for (size_t i = 0; i < MEASURES; i++)
        add_measure(result, ratio_value(sums->sums[i], sums->counts[i]));
    add_measure(result, count_if(annotation->has_runs, (uint64_t)in->runs));
    add_measure(result, count_if(annotation->has_branches, in->taken.count));
    add_measure(result, count_if(in->predictions, in->mispredicted));
    add_measure(result, ratio_value(in->taken.cycles, in->taken.timed_count));
}

/* From the outermost, as in "lookup > std::map::find". */
static void spell_inlined(const struct annotation *annotation, uint32_t site, struct text *text)
{
    AUTO_VEC struct id_map sites = {0};
    for (; site; site = annotation->code.sites.items[site - 1].outer)
        vec_push(&sites, annotation->code.sites.items[site - 1].symbol);
    while (sites.count)
        text_add_item(text, " > ", name_at(annotation->tables, sites.items[--sites.count]) ?: "?");
}

/* NULL if it is not at hand. */
static const char *source_of(struct annotate *a, struct line_run line)
{
    const char *file = name_at(a->annotation.tables, line.file);
    a->source.count = 0;
    bool is_read = file && line.line && (a->options->source || !a->options->for_page) &&
                   read_source_line(&a->sources, file, line.line, &a->source);
    return is_read ? text_string(&a->source) : NULL;
}

static void write_flat(struct annotate *a, const struct annotated *in)
{
    const struct annotation *annotation = &a->annotation;
    struct result *result = &a->result;
    a->text.count = 0;
    spell_inlined(annotation, in->line.site, &a->text);
    struct value values[] = {integer_value((int64_t)(annotation->function.address + in->offset)),
                             text_value(in->text),
                             text_value(name_at(annotation->tables, in->line.file)),
                             count_if(in->line.line, in->line.line),
                             text_value(source_of(a, in->line)),
                             text_value(in->line.site ? text_string(&a->text) : NULL),
                             integer_value(in->is_jump_target),
                             in->target == UNKNOWN ? null_value() : integer_value((int64_t)in->target)};
    result_add_values(result, values, LENGTH(values));
    result_add_word(result, COLUMN_TEXT, in->member);
    add_measures(annotation, in, result);
    bool is_named = !a->options->for_page || !result->rows;
    result_add(result,
               text_value(is_named ? name_at(annotation->tables, annotation->function.symbol) : NULL));
    result_add(result,
               text_value(is_named ? vec_at(&annotation->tables->binaries, annotation->function.binary)->dso
                                   : NULL));
    result_add_word(result, COLUMN_TEXT, in->member == UNKNOWN ? UNKNOWN : in->type);
    const struct line_sum *line = sum_of_line(a, in);
    result_add(result, in->line.line ? ratio_value(line->weight, annotation->whole.weight) : null_value());
    result_add(result, count_if(in->line.line, line->samples));
    result_send(result);
}

/* In a table, a line of text between the instructions. */
static void write_remark(struct annotate *a)
{
    for (size_t i = 0; i < LENGTH(measure_columns) + 2; i++)
        result_add(&a->result, text_value(""));
    result_add(&a->result, text_value(text_string(&a->text)));
    result_send(&a->result);
    a->text.count = 0;
}

static void write_remarks(struct annotate *a, struct line_run line, struct line_run before)
{
    const struct tables *tables = a->annotation.tables;
    const struct function_code *code = &a->annotation.code;
    a->text.count = 0;
    if (line.site != before.site) {
        text_format(&a->text, line.site ? "[inlined %s]" : "[%s]",
                    name_at(tables, line.site ? code->sites.items[line.site - 1].symbol
                                              : a->annotation.function.symbol)
                        ?: "?");
        write_remark(a);
    }
    if (line.line && name_at(tables, line.file) && (line.line != before.line || line.file != before.file)) {
        const char *source = source_of(a, line) ?: "";
        text_format(&a->text, "%s:%u  %s", base_name(name_at(tables, line.file)), line.line,
                    source + strspn(source, " "));
        write_remark(a);
    }
}

static bool is_near_heat(const struct annotation *annotation, size_t index, size_t context, double per_mille)
{
    size_t count = annotation->instructions.count;
    for (size_t i = index - MIN(index, context); i < MIN(count, index + context + 1); i++)
        if (annotation->instructions.items[i].sampled.samples &&
            1000 * (double)annotation->instructions.items[i].sampled.weight >=
                per_mille * (double)annotation->whole.weight)
            return true;
    return false;
}

static bool is_shown(const struct annotate *a, size_t index)
{
    if (a->options->hot)
        return is_near_heat(&a->annotation, index, CONTEXT / 3, 2 * HOT_PER_MILLE);
    return !a->options->for_page || a->annotation.instructions.count <= WHOLE_UP_TO ||
           is_near_heat(&a->annotation, index, CONTEXT, HOT_PER_MILLE);
}

static void write_for_people(struct annotate *a, const struct annotated *in)
{
    struct result *result = &a->result;
    size_t index = (size_t)(in - a->annotation.instructions.items);
    bool follows = index && is_shown(a, index - 1);
    a->text.count = 0;
    if (index && !follows) {
        text_add(&a->text, "...");
        write_remark(a);
    }
    write_remarks(a, in->line, follows ? in[-1].line : (struct line_run){0});
    add_measures(&a->annotation, in, result);
    if (in->member == UNKNOWN)
        result_add(result, text_value(""));
    else
        result_add_word(result, COLUMN_TEXT, in->member);
    result_add(result, integer_value((int64_t)(a->annotation.function.address + in->offset)));
    text_format(&a->text, "%s %s", in->is_jump_target ? "  >" : "   ", in->text);
    result_add(result, text_value(text_string(&a->text)));
    result_send(result);
}

static void add_columns(struct result *result)
{
    static const struct column flat[] = {
        {"dso_addr", STYLE_ADDRESS, 0}, {"instruction", STYLE_PLAIN, 0},   {"file", STYLE_PATH, 0},
        {"line", STYLE_PLAIN, 0},       {"source", STYLE_PLAIN, 0},        {"inlined", STYLE_PLAIN, 0},
        {"jump_target", STYLE_FLAG, 0}, {"target_addr", STYLE_ADDRESS, 0}, {"data_member", STYLE_PLAIN, 1}};
    static const struct column of_function[] = {{"symbol", STYLE_PLAIN, 0},
                                                {"dso", STYLE_PATH, 0},
                                                {"data_type", STYLE_PLAIN, 0},
                                                {"line_share", STYLE_FRACTION, 0},
                                                {"line_samples", STYLE_COUNT, 0}};
    bool for_people = result->question->for_people;
    result_add_columns(result, flat, for_people ? 0 : LENGTH(flat));
    result_add_columns(result, measure_columns, LENGTH(measure_columns));
    result_add_columns(result, for_people ? &flat[LENGTH(flat) - 1] : of_function,
                       for_people ? 1 : LENGTH(of_function));
    result_add_columns(result, flat, for_people ? 2 : 0);
}

/* As overloads have, which are one row of `top`. */
static bool have_one_name(const struct annotate *a)
{
    const struct tables *tables = a->annotation.tables;
    vec_each (function, &a->functions)
        if (code_label(tables, function->code) != code_label(tables, a->functions.items->code))
            return false;
    return true;
}

static void add_notes(struct annotate *a, const struct question *question)
{
    const struct annotation *annotation = &a->annotation;
    const struct monitor *monitor = question->monitor;
    if (annotation->inexact)
        monitor_tell(monitor,
                     NOTE("inexact_ips", COUNTED("inexact", annotation->inexact),
                          COUNTED("samples", annotation->whole.samples)),
                     "%s of %s an inexact IP, which often lies a little after the instruction to blame.",
                     with_commas((int64_t)annotation->inexact).text,
                     inflected((int64_t)annotation->whole.samples, "# {sample has|samples have}").text);
    if (annotation->astray)
        monitor_tell(monitor, WARNING("code_differs", COUNTED("samples", annotation->astray)),
                     "%s within an instruction, so the code that ran was not this. It may have been patched.",
                     inflected((int64_t)annotation->astray, "# {sample lies|samples lie}").text);
    if (annotation->has_runs && annotation->impossible_runs)
        monitor_tell(
            monitor, NOTE("ranges_left_out", COUNTED("ranges", annotation->impossible_runs)),
            "`runs` leaves out %s a jump, a return or an end of the function.",
            inflected((int64_t)annotation->impossible_runs, "# {range that passes|ranges that pass}").text);
    if (!annotation->code.runs.count)
        monitor_tell(monitor, NOTE("no_lines"),
                     "There is no source, since no lines are stored for this function. Build with "
                     "-g, and import without --no-source.");
    note_source_problems(&a->sources);
    if (a->functions.hold_inlined)
        monitor_tell(monitor, NOTE("function_inlined"),
                     "'%s' is inlined, so this is a function that holds it.", question->operands[0]);
    if (a->functions.count > 1 && (question->operand_count || have_one_name(a)))
        monitor_tell(
            monitor,
            NOTE("several_functions", COUNTED("functions", a->functions.count), COUNTED("rank", a->rank)),
            "%zu functions match; this is number %zu by cost. Pick another with --rank or --dso.",
            a->functions.count, (size_t)a->rank);
}

/* Among the functions whose code is stored. That of --at is the last to start at or before the address. */
static uint64_t wanted_rank(const struct annotate *a)
{
    const struct tables *tables = &a->selection.recordings.items->dataset->tables;
    uint64_t wanted = a->options->at ? 0 : a->options->rank;
    uint64_t rank = 0;
    uint64_t nearest = UINT64_MAX;
    for (size_t i = 0; a->options->at && i < a->functions.count; i++) {
        uint64_t start = vec_at(&tables->functions, a->functions.items[i].id)->address;
        rank += a->functions.items[i].id != 0;
        if (a->functions.items[i].id && start <= a->options->at && a->options->at - start < nearest) {
            nearest = a->options->at - start;
            wanted = rank;
        }
    }
    return wanted;
}

static struct error *no_function_at(void)
{
    return inapplicable("no function that matches holds the address of --at");
}

/* Without a name, code that cannot be shown is passed over, and the user is told. */
static struct error *choose_function(struct annotate *a, const struct question *question, uint32_t *id)
{
    const char *name = question->operand_count ? question->operands[0] : NULL;
    TRY(rank_functions(&a->selection, name, &a->functions));
    AUTO_FREE char *top = suggested_command(question, "top", "filters own");
    if (!a->functions.count)
        return name ? failure("the recording has no function '%s'. `%s` lists them", name, top)
                    : inapplicable("no sample matches");
    a->rank = wanted_rank(a);
    size_t skipped = 0;
    vec_each (function, &a->functions) {
        if (!function->id || ++skipped != a->rank)
            continue;
        if (!a->functions.items->id && skipped == 1 && !a->options->at)
            monitor_tell(question->monitor, NOTE("code_not_stored", NAMED("command", top)),
                         "Costlier code is passed over, since it is not stored; see `%s`.", top);
        *id = function->id;
        return NULL;
    }
    if (skipped && a->options->at)
        return no_function_at();
    return skipped ? inapplicable("fewer functions match than --rank asks for")
                   : explain_missing_code(&a->selection, a->functions.items->code);
}

static struct error *plan(void *state, const struct question *question, struct scan *scan)
{
    (void)scan;
    struct annotate *a = state;
    uint32_t function = 0;
    a->options = question->options;
    TRY(check_source_folder(a->options->source));
    TRY(select_samples(question, SUBJECT_CODE, &a->selection));
    if (a->selection.recordings.count > 1)
        return usage_error("`annotate` shows one recording, since builds differ. Pick one with -r");
    take_blamed_code(&a->selection);
    TRY(choose_function(a, question, &function));
    TRY(annotate_function(&a->annotation, &a->selection, function));
    if (a->options->at && a->options->at - a->annotation.function.address >= a->annotation.code.bytes.count)
        return no_function_at();
    uint64_t recorded = (a->selection.recordings.items->row->recorded_at + 1) * 1000000000;
    uint64_t built = vec_at(&a->annotation.tables->binaries, a->annotation.function.binary)->modified_at;
    a->sources = (struct source_files){question, a->options->source, a->options->for_page,
                                       built ? MIN(built, recorded) : recorded, .files = {0}};
    return NULL;
}

static struct error *finish(void *state, const struct question *question, struct row_sink *sink)
{
    struct annotate *a = state;
    const struct annotation *annotation = &a->annotation;
    selection_describe(&a->selection);
    describe_weight(&a->selection);
    a->result = result_for(question, sink);
    a->result.basis = basis_of(&a->selection);
    add_columns(&a->result);
    AUTO_FREE char *title =
        xformat("%s in %s", name_at(annotation->tables, annotation->function.symbol) ?: "?",
                vec_at(&annotation->tables->binaries, annotation->function.binary)->short_name ?: "?");
    result_begin(&a->result, question->for_people ? title : NULL);
    vec_each (in, &annotation->instructions) {
        sum_of_line(a, in)->weight += in->sampled.weight;
        sum_of_line(a, in)->samples += in->sampled.samples;
    }
    size_t count = 0;
    for (size_t i = 0; i < annotation->instructions.count && !a->result.error; i++)
        if (is_shown(a, i) && (++count <= question->limit || !question->limit))
            (question->for_people ? write_for_people : write_flat)(a, &annotation->instructions.items[i]);
    TRY(result_end(&a->result, 0));
    if (question->limit && question->limit < count)
        monitor_tell(question->monitor,
                     NOTE("rows_cut", COUNTED("shown", question->limit), COUNTED("available", count)),
                     "%zu of %s instructions; --limit 0 shows all.", question->limit,
                     with_commas((int64_t)count).text);
    add_notes(a, question);
    return NULL;
}

static void release(void *state)
{
    struct annotate *a = state;
    annotation_free(&a->annotation);
    source_files_free(&a->sources);
    vec_free(&a->functions);
    interner_free(&a->lines);
    vec_free(&a->text);
    vec_free(&a->source);
    selection_free(&a->selection);
}

const struct report annotate_report = {
    {"annotate", "[SYMBOL]", "A function's source and instructions, with what each cost",
     "weight rows recording filters",
     "Without SYMBOL it shows the costliest function. The code is stored at import; the source is read now. "
     "`share` is of the function's weight, "
     "and > marks where a jump goes. Beside an instruction stands what the event measured: latency, memory "
     "levels and the field; IBS's stalls "
     "and misses; and from branch stacks how often it ran, was taken and was mispredicted.\n\n"
     "Examples:\n"
     "  perfdb annotate\n"
     "  perfdb annotate lookup --weight cost --source ~/src/server\n",
     .options = OPTIONS(options, struct annotate_options, .rank = 1), .max_operands = 1},
    .table_rows = 0,
    .state_size = sizeof(struct annotate),
    plan,
    finish,
    release};
