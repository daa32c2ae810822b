/* `mispredicted_branch`: from branch stacks, or else from IBS, by source line. */
#include "diagnose/findings.h"

enum { PENALTY = 15 /* cycles */, LEAST_PERCENT = 5, MOST_LINES = 5 };

/* The columns of a report that has branches by line. */
struct source {
    const char *report;
    struct setting settings[3];
    const char *symbol, *file, *line, *wrong;
    const char *command;
};

static const struct source of_stacks = {
    "branches",           {{"by", "from_symbol,from_line"}},    "from_symbol", "from_file", "from_line",
    "mispredicted_count", "branches --by from_symbol,from_line"};
static const struct source of_ibs = {"top",
                                     {{"by", "symbol,line,branch_mispredicted"}, {"weight", "samples"}},
                                     "symbol",
                                     "file",
                                     "line",
                                     "samples",
                                     "ibs --by symbol,line"};

struct branch_line {
    struct own_line own;
    double count, wrong;
};

struct branch_lines {
    struct interner lines;
    double count, wrong, cycles; /* the last is 0 if it is unknown */
};

static void branch_lines_free(struct branch_lines *all)
{
    interner_free(&all->lines);
}

static double number_at(const struct answer *answer, size_t row, const char *column)
{
    struct value value = answer_value(answer, row, column);
    return value.type == VALUE_NULL ? 0 : real_of(value);
}

static const char *text_at(const struct evidence *e, const struct answer *answer, size_t row,
                           const char *column)
{
    struct value value = answer_value(answer, row, column);
    return word_text(e->tables->texts,
                     text_word(e->tables->texts, value.type == VALUE_TEXT ? value.text.text : NULL), NULL);
}

static struct error *read_lines(const struct evidence *e, const struct source *source,
                                struct branch_lines *all)
{
    AUTO_RUNNER runner = {0};
    TRY(ask_report(&runner, e, source->report, NULL, source->settings));
    const struct answer *answer = &(*runner.runs.items)->answer;
    for (size_t row = 0; row < answer->rows; row++) {
        struct value outcome =
            answer_value(answer, row, source == &of_ibs ? "branch_mispredicted" : "mispredicted_count");
        struct own_line own = {text_at(e, answer, row, source->symbol), text_at(e, answer, row, source->file),
                               (uint64_t)number_at(answer, row, source->line)};
        all->cycles += number_at(answer, row, "cycles_sum");
        if (outcome.type == VALUE_NULL)
            continue;
        struct branch_line *line = interned(&all->lines, struct branch_line,
                                            interner_put(&all->lines, &own, sizeof own, sizeof *line, NULL));
        double count = number_at(answer, row, source == &of_ibs ? "samples" : "count");
        double wrong = real_of(outcome) > 0 ? number_at(answer, row, source->wrong) : 0;
        *line = (struct branch_line){own, line->count + count, line->wrong + wrong};
        all->count += count;
        all->wrong += wrong;
    }
    return NULL;
}

/* The lost cycles show somewhere in the branch's function, on instructions that wait for nothing else. */
static void claim_function(struct finding *finding, struct evidence *e, double share)
{
    vec_each (sample, &e->timed) {
        const char *symbol = name_at(e->tables, vec_at(&e->tables->sources, sample->touch.code)->symbol);
        if (finding->share < share && (!symbol || symbol == finding->own.symbol))
            claim(finding, sample);
    }
}

/* Without cycles, a taken branch is taken to stand for about four. */
static void add_line(struct evidence *e, struct findings *findings, const struct branch_lines *all,
                     const struct branch_line *line, const struct source *source)
{
    double cycles = all->cycles > 0 ? all->cycles : 4 * all->count + PENALTY * all->wrong;
    double share = MIN(PENALTY * line->wrong / cycles, 1);
    struct finding *finding = add_finding(findings, e, "mispredicted_branch", &(struct picks){0});
    finding->own = line->own;
    finding->is_measured = true;
    finding->is_of_time = e->timed.count;
    finding->least = 0.4;
    finding->most = 1;
    claim_function(finding, e, share);
    finding->share = e->timed.count ? finding->share : share;
    finding->samples = (uint64_t)line->wrong;
    text_format(&finding->evidence,
                "%.0f%% of its %s sampled %sbranches were mispredicted, which is %.0f%% of all "
                "mispredictions. Each costs about %d cycles.",
                100 * line->wrong / line->count, with_commas((int64_t)line->count).text,
                source == &of_stacks ? "taken " : "", 100 * line->wrong / all->wrong, PENALTY);
    text_add(&finding->change, "Make the branch predictable, as by sorting or grouping the data that it "
                               "tests, or replace it with arithmetic, a conditional move or a table.");
    set_command(finding, e, source->command, "--symbol ", line->own.file ? line->own.symbol : NULL, NULL);
}

static int most_wrong_first(const void *a, const void *b)
{
    const struct branch_line *x = a;
    const struct branch_line *y = b;
    return COMPARE(y->wrong, x->wrong) ?: strcmp(x->own.symbol ?: "", y->own.symbol ?: "") ?: COMPARE(x->own.line, y->own.line);
}

struct error *find_mispredicted_branches(struct evidence *e, struct findings *findings)
{
    const struct source *source = NULL;
    chosen_each (event, &e->selection)
        source = event->branches && event->all_branches                                   ? &of_stacks
                 : !source && event->ibs_samples && same_text(event->mechanism, "ibs_op") ? &of_ibs
                                                                                          : source;
    CLEANUP(branch_lines_free) struct branch_lines all = {0};
    TRY(source ? read_lines(e, source, &all) : NULL);
    if (all.lines.count)
        qsort(all.lines.items, all.lines.count, sizeof(struct branch_line), most_wrong_first);
    for (uint32_t id = 1; id <= MIN(all.lines.count, MOST_LINES); id++) {
        const struct branch_line *line = interned(&all.lines, struct branch_line, id);
        if (line->wrong >= FEWEST_SAMPLES && 100 * line->wrong >= LEAST_PERCENT * line->count)
            add_line(e, findings, &all, line, source);
    }
    return NULL;
}
