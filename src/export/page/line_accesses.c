#include "export/page/line_accesses.h"

#include "query/result.h"

enum { DETAILED_LINES = 6, LINE_ACCESSES = 250 };
/* A page also has the first few of each verdict. */
enum { DETAILED_OF_VERDICT = 3 };

static int64_t accesses_in(const struct answer *answer, size_t first, size_t end)
{
    int64_t sum = 0;
    for (size_t row = first; row < end; row++)
        sum += answer_value(answer, row, "loads").integer + answer_value(answer, row, "stores").integer;
    return sum;
}

static bool is_detailed(const struct answer *lines, size_t line)
{
    size_t before = 0;
    if (line < DETAILED_LINES || answer_value(lines, line, "verdict_lines").type == VALUE_NULL)
        return line < DETAILED_LINES;
    for (size_t i = 0; i < line; i++)
        before += same_text(answer_value(lines, i, "verdict").text.text,
                            answer_value(lines, line, "verdict").text.text);
    return before < DETAILED_OF_VERDICT;
}

static struct error *ask_about(struct runner *runner, const struct question *question,
                               const struct answer *lines, size_t line, bool with_pid)
{
    AUTO_FREE char *address =
        xformat("%#llx", (unsigned long long)answer_value(lines, line, "cache_line").integer);
    AUTO_FREE char *pid = xformat("%lld", (long long)answer_value(lines, line, "pid").integer);
    const struct setting more[] = {{"line", address}, {"by", LINE_KEYS}, {with_pid ? "pid" : NULL, pid}, {0}};
    return runner_ask(runner, find_report("sharing"), question, SAME_SAMPLES, more);
}

static void add_rows(struct result *result, const struct answer *accesses, size_t line)
{
    uint64_t limit = result->question->limit;
    size_t count = limit ? MIN(accesses->rows, MAX(limit, LINE_ACCESSES)) : accesses->rows;
    if (count < accesses->rows)
        monitor_tell(result->question->monitor,
                     NOTE("accesses_cut", COUNTED("rank", line + 1), COUNTED("shown", count),
                          COUNTED("available", accesses->rows)),
                     "Line %zu has only the %zu costliest of its %zu kinds of access.", line + 1, count,
                     accesses->rows);
    for (size_t row = 0; row < count; row++) {
        result_add(result, count_value(line + 1));
        result_add_values(result, answer_row(accesses, row), accesses->columns.count);
        result_send(result);
    }
}

/* An address also names other processes' private lines. If that brings in more accesses, the pid decides. */
static struct error *add_line(struct result *result, const struct answer *lines, size_t line, struct run *run)
{
    AUTO_RUNNER again = {result->question->session, .monitor = result->question->monitor};
    if (accesses_in(&run->answer, 0, run->answer.rows) > accesses_in(lines, line, line + 1) &&
        answer_value(lines, line, "pid").integer >= 0) {
        TRY(ask_about(&again, result->question, lines, line, true));
        run = *again.runs.items;
        TRY(runner_answer(&again, run, NULL));
    }
    TRY(run_take_error(run));
    add_rows(result, &run->answer, line);
    return NULL;
}

struct error *write_line_accesses(const struct question *question, const struct answer *lines,
                                  struct row_sink *sink)
{
    AUTO_RUNNER runner = {question->session, .monitor = question->monitor};
    for (size_t line = 0; line < lines->rows; line++)
        TRY(is_detailed(lines, line) ? ask_about(&runner, question, lines, line, false) : NULL);
    vec_each (run, &runner.runs)
        TRY(runner_answer(&runner, *run, NULL));
    if (!runner.runs.count)
        return NULL;
    struct run **run = runner.runs.items;
    struct result result = result_for(question, sink);
    result_add_column(&result, "rank", STYLE_PLAIN, 0);
    result_add_columns(&result, (*run)->answer.columns.items, (*run)->answer.columns.count);
    result_begin(&result, NULL);
    struct error *error = NULL;
    for (size_t line = 0; line < lines->rows && !error; line++)
        error = is_detailed(lines, line) ? add_line(&result, lines, line, *run++) : NULL;
    return error_first(error, result_end(&result, 0));
}
