/* `diagnose`: runs the finders on each recording, ranks what they find, and writes it. See findings.h. */
#include <math.h>

#include "diagnose/blind_spots.h"
#include "diagnose/findings.h"
#include "model/frame_names.h"
#include "query/reports/annotate/source_files.h"
#include "query/result.h"

static finder *const finders[] = {
    find_page_faults, find_allocation_churn,     find_lock_contention, find_sharing, find_remote_memory,
    find_walks,       find_mispredicted_branches};

struct diagnose_options {
    double min_gain;
    const char *source;
    bool with_source;
};

static const struct option_info options[] = {{"min-gain", "PERCENT", INTO(struct diagnose_options, min_gain),
                                              "leave out findings that save less of the time (default: 3)"},
                                             {"with-source", NULL, INTO(struct diagnose_options, with_source),
                                              "give the lines' text in any format, and not only in a table"},
                                             SOURCE_OPTION(struct diagnose_options)};

struct diagnosis {
    struct findings findings;
    struct text where_time_goes;
    struct answer blind_spots; /* its notes */
    struct source_files sources;
    struct text scratch;
};

/* Rounded outwards to whole percents, since no more is known. No change saves all. */
static double gain_of(const struct finding *finding, bool at_most)
{
    double doubt =
        sqrt(finding->share * fabs(1 - finding->share) * finding->share / (double)MAX(finding->samples, 1));
    return at_most ? fmin(ceil(100 * (finding->share + doubt) * finding->most), 99) / 100
                   : fmax(floor(100 * (finding->share - doubt) * finding->least), 0) / 100;
}

static double expected_of(const struct finding *finding)
{
    return finding->is_of_time ? (gain_of(finding, false) + gain_of(finding, true)) / 2 : finding->share;
}

static bool is_founded(const struct finding *finding)
{
    return finding->samples >= FEWEST_SAMPLES && finding->share >= finding->least_share;
}

static int largest_first(const void *context, uint32_t a, uint32_t b)
{
    const struct finding *x = &((const struct findings *)context)->items[a];
    const struct finding *y = &((const struct findings *)context)->items[b];
    return COMPARE(y->is_of_time, x->is_of_time) ?: COMPARE(expected_of(y), expected_of(x)) ?: COMPARE(y->share, x->share) ?: COMPARE(a, b);
}

static void keep_note(void *answer, const struct note *note)
{
    answer_add_note(answer, note);
}

/* The finders ask other reports, whose notes are not the user's concern. */
static struct error *examine(struct diagnosis *d, const struct question *question,
                             const struct dataset *dataset)
{
    CLEANUP(question_free) struct question one = {0};
    struct monitor quiet = monitor_without_notes(question->monitor);
    TRY(question_derive(&one, question->report, question, SAME_SAMPLES,
                        (struct setting[]){{"recording", dataset->tables.recording->name}, {0}}));
    one.session = question->session;
    one.monitor = &quiet;
    one.lens = question->lens;
    CLEANUP(evidence_free) struct evidence evidence = {.question = &one};
    TRY(gather_evidence(&evidence));
    size_t earlier = d->findings.count;
    for (size_t i = 0; i < LENGTH(finders); i++)
        TRY(finders[i](&evidence, &d->findings));
    for (size_t i = earlier; i < d->findings.count; i++)
        choose_filters(&d->findings.items[i], &evidence);
    if (!d->where_time_goes.count)
        add_where_time_goes(&evidence, &d->where_time_goes);
    tell_blind_spots(&evidence, &(struct monitor){.take_note = keep_note, .context = &d->blind_spots});
    d->sources.built_by = MAX(d->sources.built_by, (dataset->tables.recording->recorded_at + 1) * 1000000000);
    return NULL;
}

static struct error *plan(void *state, const struct question *question, struct scan *scan)
{
    (void)scan;
    struct diagnosis *d = state;
    const struct diagnose_options *asked = question->options;
    AUTO_VEC struct datasets picked = {0};
    answer_init(&d->blind_spots);
    d->sources = (struct source_files){question, asked->source, !question->for_people && !asked->with_source,
                                       .built_by = 0};
    TRY(check_source_folder(asked->source));
    TRY(session_pick(question->session, question->recording, &picked));
    vec_each (dataset, &picked)
        TRY(examine(d, question, *dataset));
    return NULL;
}

/* NULL if it is not at hand. Unless asked, only a person's table reads files outside --source. */
static const char *source_of(struct diagnosis *d, const struct finding *finding)
{
    d->scratch.count = 0;
    bool is_read = finding->own.file && finding->own.line && (d->sources.folder || !d->sources.is_confined) &&
                   read_source_line(&d->sources, finding->own.file, (uint32_t)finding->own.line, &d->scratch);
    return is_read ? text_string(&d->scratch) + strspn(text_string(&d->scratch), " ") : NULL;
}

/* What a page needs to draw a finding's evidence, and to select its samples. */
static const struct column page_columns[] = {{"pid", STYLE_PLAIN, 0},
                                             {"l2_size", STYLE_COUNT, 0},
                                             {"last_cache_size", STYLE_COUNT, 0},
                                             {"select_symbol", STYLE_PLAIN, 0},
                                             {"select_dso", STYLE_PATH, 0},
                                             {"select_data_field", STYLE_PLAIN, 0},
                                             {"select_data_type", STYLE_PLAIN, 0},
                                             {"select_frame", STYLE_PLAIN, 0}};

static void add_page_values(const struct finding *f, struct result *result)
{
    struct value values[LENGTH(page_columns)] = {f->pid && f->pid <= INT32_MAX ? count_value(f->pid)
                                                                               : null_value(),
                                                 count_if(f->working_set, f->l2),
                                                 count_if(f->working_set, f->last_cache),
                                                 text_value(f->filters.symbol),
                                                 text_value(f->filters.dso),
                                                 text_value(f->filters.field),
                                                 text_value(f->filters.type),
                                                 text_value(f->filters.frame)};
    result_add_values(result, values, LENGTH(values));
}

static struct error *write_rows(struct diagnosis *d, const struct question *question,
                                const struct ranking *shown, struct row_sink *sink)
{
    static const struct column columns[] = {
        {"rank", STYLE_PLAIN, 0},         {"finding", STYLE_PLAIN, 0},     {"symbol", STYLE_PLAIN, 0},
        {"file", STYLE_PATH, 0},          {"line", STYLE_PLAIN, 0},        {"data", STYLE_PLAIN, 0},
        {"alloc_site", STYLE_PLAIN, 0},   {"basis", STYLE_PLAIN, 0},       {"samples", STYLE_COUNT, 0},
        {"share", STYLE_FRACTION, 0},     {"gain_low", STYLE_FRACTION, 0}, {"gain_high", STYLE_FRACTION, 0},
        {"evidence", STYLE_PROSE, 0},     {"change", STYLE_PROSE, 0},      {"command", STYLE_PROSE, 0},
        {"source", STYLE_PLAIN, 0},       {"data_type", STYLE_PLAIN, 0},   {"working_set", STYLE_COUNT, 0},
        {"cache_line", STYLE_ADDRESS, 0}, {"recording_id", STYLE_PLAIN, 0}};
    struct result result = result_for(question, sink);
    result_add_columns(&result, columns, LENGTH(columns));
    result_add_columns(&result, page_columns, LENGTH(page_columns));
    result_begin(&result, NULL);
    vec_each (index, shown) {
        struct finding *f = &d->findings.items[*index];
        struct value values[] = {integer_value(index - shown->items + 1),
                                 text_value(f->kind),
                                 text_value(f->own.symbol),
                                 text_value(f->own.file),
                                 count_if(f->own.line, f->own.line),
                                 text_value(f->data),
                                 text_value(f->site),
                                 text_value(f->is_measured ? "measured" : "inferred"),
                                 count_value(f->samples),
                                 real_value(fmin(f->share, 1)),
                                 f->is_of_time ? real_value(gain_of(f, false)) : null_value(),
                                 f->is_of_time ? real_value(gain_of(f, true)) : null_value(),
                                 text_value(text_string(&f->evidence)),
                                 text_value(text_string(&f->change)),
                                 text_value(text_string(&f->command)),
                                 text_value(source_of(d, f)),
                                 text_value(f->type),
                                 count_if(f->working_set, f->working_set),
                                 f->cache_line ? integer_value((int64_t)f->cache_line) : null_value(),
                                 integer_value(f->recording_id)};
        result_add_values(&result, values, LENGTH(values));
        add_page_values(f, &result);
        result_send(&result);
    }
    return result_end(&result, 0);
}

static void add_paragraph(struct text *prose, const char *label, const char *text)
{
    if (!text)
        return;
    text_format(prose, "  %s", label);
    text_add_printable(prose, span_of(text));
    text_add(prose, "\n");
}

static struct error *show_finding(struct diagnosis *d, struct finding *f, size_t rank, struct row_sink *sink)
{
    AUTO_TEXT title = {0};
    AUTO_TEXT prose = {0};
    AUTO_TEXT line = {0};
    text_format(&title, "%zu. %s: ", rank, f->kind);
    if (f->is_of_time)
        text_format(&title, "saves %.0f%% to %.0f%% of the CPU time", 100 * gain_of(f, false),
                    100 * gain_of(f, true));
    else
        text_format(&title, "%.0f%% of the cost", 100 * f->share);
    add_own_line(&line, &f->own);
    const char *source = source_of(d, f);
    if (source && *source)
        text_format(&line, strchr(source, '`') ? ":  %s" : ":  `%s`", source);
    add_paragraph(&prose, "Where:  ", text_string(&line));
    line.count = 0;
    add_short_name(&line, f->data ?: "");
    text_add(&line, !f->site ? "" : f->data ? ", allocated in " : "allocated in ");
    add_short_name(&line, f->site ?: "");
    add_paragraph(&prose, "Data:   ", line.count ? text_string(&line) : NULL);
    add_paragraph(&prose, "Why:    ", text_string(&f->evidence));
    add_paragraph(&prose, "Change: ", text_string(&f->change));
    line.count = 0;
    text_format(&line, "`%s` (%s %s samples)", text_string(&f->command),
                with_commas((int64_t)f->samples).text, f->is_measured ? "measured" : "inferred");
    add_paragraph(&prose, "See:    ", text_string(&line));
    return show_prose(text_string(&title), &prose, sink);
}

/* A person gets these with the findings, so that a pull request has them too. */
static struct error *show_rest(struct diagnosis *d, bool has_findings, struct row_sink *sink)
{
    AUTO_TEXT prose = {0};
    add_paragraph(&prose, "",
                  has_findings               ? NULL
                  : d->where_time_goes.count ? text_string(&d->where_time_goes)
                                             : "It has no samples of time or of accesses.");
    TRY(show_prose("No finding", &prose, sink));
    prose.count = 0;
    vec_each (note, &d->blind_spots.notes)
        add_paragraph(&prose, "", note->text + strlen("This recording cannot show "));
    return show_prose("What this recording cannot show", &prose, sink);
}

static struct error *finish(void *state, const struct question *question, struct row_sink *sink)
{
    struct diagnosis *d = state;
    AUTO_VEC struct ranking shown = {0};
    double least = ((const struct diagnose_options *)question->options)->min_gain / 100;
    for (uint32_t i = 0; i < d->findings.count; i++)
        if (is_founded(&d->findings.items[i]) && expected_of(&d->findings.items[i]) >= least)
            vec_push(&shown, i);
    size_t available = rank(&shown, question->limit, largest_first, &d->findings);
    for (size_t i = 0; question->for_people && i < shown.count; i++)
        TRY(show_finding(d, &d->findings.items[shown.items[i]], i + 1, sink));
    TRY(question->for_people ? show_rest(d, shown.count, sink) : write_rows(d, question, &shown, sink));
    if (available > shown.count)
        note_rows_cut(question->monitor, shown.count, available);
    if (!question->for_people && !shown.count)
        monitor_tell(question->monitor, NOTE("no_findings"), "No finding. %s",
                     text_string(&d->where_time_goes));
    for (size_t i = 0; !question->for_people && i < d->blind_spots.notes.count; i++)
        monitor_tell(question->monitor, d->blind_spots.notes.items[i], "%s",
                     d->blind_spots.notes.items[i].text);
    note_source_problems(&d->sources);
    return NULL;
}

static void release(void *state)
{
    struct diagnosis *d = state;
    findings_free(&d->findings);
    vec_free(&d->where_time_goes);
    answer_free(&d->blind_spots);
    source_files_free(&d->sources);
    vec_free(&d->scratch);
}

const struct report diagnose_report = {{"diagnose", "",
                                        "What is wrong, what to change, and how much that will save",
                                        "own rows recording filters",
                                        "Each finding is one cause, with your own line, the data, the "
                                        "change, and the part of the CPU time that it should save. "
                                        "The largest gain comes first. A program with nothing to gain gets "
                                        "none, and the status is 0 either way. "
                                        "With filters, shares are of the samples that pass.\n\n"
                                        "Examples:\n"
                                        "  perfdb record -- ./program && perfdb diagnose\n"
                                        "  perfdb diagnose --min-gain 1 --own 'src/*'\n"
                                        "  perfdb diagnose --format markdown\n",
                                        .options = OPTIONS(options, struct diagnose_options, .min_gain = 3)},
                                       .table_rows = 4,
                                       .state_size = sizeof(struct diagnosis),
                                       plan,
                                       finish,
                                       release};
