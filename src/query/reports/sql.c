/* `query`: a user's SQL, which is the question's operand. */
#include "query/reports.h"
#include "store/sql/user_sql.h"

static struct error *finish(void *unused, const struct question *question, struct row_sink *sink)
{
    (void)unused;
    AUTO_VEC struct datasets wanted = {0};
    AUTO_TEXT ids = {0};
    if (question->recording && !same_text(question->recording, "all"))
        TRY(session_pick(question->session, question->recording, &wanted));
    add_recording_ids(&wanted, &ids);
    TRY(ids.count ? narrow_views(question->session->database, text_string(&ids)) : NULL);
    return run_user_sql(question->session->database, question->operands[0], question->limit, sink);
}

const struct report query_report = {
    {"query", "[SQL]", "Run read-only SQL over the recordings", "file recording rows",
     "The SQL is SQLite's, with REGEXP and the aggregates percentile(x, p) for p from 0 to 100, median(x), "
     "weighted_percentile(x, weight, p), weighted_median(x, weight) and stddev(x). It may create TEMP views "
     "and tables. The views show all recordings, unless -r picks some.\n\n"
     "Views: recordings, labels, events, processes, mappings, binaries, samples, mem_samples, "
     "inferred_accesses, ibs_op_samples, ibs_fetch_samples, trace_samples, switches, stacks, stack_frames, "
     "sample_frames, "
     "branches, branch_edges, type_fields, allocations, alloc_sites, diagnostics.\n\n"
     "Examples:\n"
     "  perfdb query \"SELECT symbol, count(*) FROM samples GROUP BY 1 ORDER BY 2 DESC\"\n"
     "  perfdb query \"SELECT level, percentile(latency, 99) FROM mem_samples GROUP BY 1\"\n"
     "  perfdb query \"PRAGMA table_info(mem_samples)\"\n"
     "  perfdb query -f slow-loads.sql --format csv\n",
     .max_operands = 1},
    .finish = finish,
    .runs_sql = true};
