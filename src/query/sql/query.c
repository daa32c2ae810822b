/* `query`: a user's SQL, which is the question's operand. */
#include "query/runner.h"
#include "query/sql/report_command.h"
#include "query/sql/view_scan.h"

/* The session is the report's own, since the SQL may have ended the transaction of the query's. */
static struct error *run_report(void *context, const char *command, struct row_sink *sink)
{
    const struct question *query = context;
    CLEANUP(session_return) struct session session = {.database = query->session->database};
    AUTO_RUNNER runner = {&session, query->monitor, .tells_notes = true};
    struct run *run = runner_add(&runner);
    struct error *error = read_report_command(&run->question, command, query->recording);
    error = error ?: session_load(&session) ?: runner_answer(&runner, run, sink) ?: run_take_error(run);
    if (!error || error->kind == ERROR_CANCELLED)
        return error;
    AUTO_FREE char *call = xformat("report('%s')", command);
    error->kind = error->kind == ERROR_USAGE ? ERROR_SQL : error->kind;
    return error_prefix(error, call);
}

static struct error *finish(void *unused, const struct question *question, struct row_sink *sink)
{
    (void)unused;
    AUTO_VEC struct datasets wanted = {0};
    AUTO_TEXT ids = {0};
    if (question->recording && !same_text(question->recording, "all"))
        TRY(session_pick(question->session, question->recording, &wanted));
    add_recording_ids(&wanted, &ids);
    return run_user_sql(&(struct user_sql){question->session->database, question->operands[0],
                                           question->limit, ids.count ? text_string(&ids) : NULL, &view_scans,
                                           run_report, (void *)question},
                        sink);
}

const struct report query_report = {
    {"query", "[SQL]", "Run read-only SQL over the recordings", "file recording rows order",
     "The SQL is SQLite's, with REGEXP and the aggregates percentile(x, p) for p from 0 to 100, median(x), "
     "weighted_percentile(x, weight, p), weighted_median(x, weight) and stddev(x). It may create TEMP views "
     "and tables. The views show all recordings, unless -r picks some.\n\n"
     "Views: recordings, labels, events, processes, mappings, binaries, samples, mem_samples, "
     "inferred_accesses, ibs_op_samples, ibs_fetch_samples, trace_samples, switches, stacks, stack_frames, "
     "sample_frames, "
     "branches, branch_edges, type_fields, allocations, alloc_sites, diagnostics.\n\n"
     "`findings` has the rows of `perfdb diagnose`, and any report can be made a table, with the columns of "
     "its JSON.\n\n"
     "Examples:\n"
     "  perfdb query \"SELECT symbol, count(*) FROM samples GROUP BY 1 ORDER BY 2 DESC\"\n"
     "  perfdb query \"SELECT level, percentile(latency, 99) FROM mem_samples GROUP BY 1\"\n"
     "  perfdb query \"PRAGMA table_info(mem_samples)\"\n"
     "  perfdb query \"CREATE VIRTUAL TABLE temp.t USING report('mem --by symbol'); SELECT * FROM t WHERE "
     "p99 > 500\"\n"
     "  perfdb query -f slow-loads.sql --format csv\n",
     .max_operands = 1},
    .finish = finish,
    .runs_sql = true};
