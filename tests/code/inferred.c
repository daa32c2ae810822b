/* Reports on inferred accesses, and their accuracy on real recordings of a timer. */
#include "probes.h"

#include <stdio.h>

#define TIMER "-e cpu-clock:u -F 4000 --user-regs"

/* Each loop of waits.c, with the field that it waits for. */
#define LOOPS                                                                                                \
    "WITH loops (symbol, member, at) AS (VALUES ('load_loop', 'loaded', 16), ('store_loop', 'stored', 24), " \
    "('atomic_loop', 'counted', 32), ('compare_loop', 'compared', 40), ('chase_loop', 'next', 48), "         \
    "('float_loop', 'weight', 56)) "

/* Where a sample lands depends on the core, so the bound on what is right lies well under the usual share. */
TEST_EACH(a_loop_is_blamed_on_the_field_that_it_waits_for, 2)
{
    compile(_i ? "clang -O2" : "gcc -O2", probe_source("waits.c"));
    uint64_t nodes = strtoull(record(TIMER, "./app 100"), NULL, 10);
    import("-q");
    const char *score =
        sql(LOOPS "SELECT 100.0 * total(data_member = 'node.' || member) / n, 100.0 * total(data_member <> "
                  "'node.' || member "
                  "OR (addr - %llu) %% 128 <> at) / n, 100.0 * count(addr) / total(symbol <> 'chase_loop') "
                  "FROM inferred_accesses JOIN loops USING (symbol), (SELECT count(*) AS n FROM samples JOIN "
                  "loops USING (symbol))",
            (unsigned long long)nodes);
    const char *divided =
        sql("SELECT 100.0 * count(*) / (SELECT count(*) FROM samples WHERE symbol = 'division_loop') "
            "FROM inferred_accesses WHERE symbol = 'division_loop'");
    printf("# right, wrong, with address: %s; of a division: %s\n", score, divided);
    char *rest;
    ck_assert_msg(strtod(score, &rest) > 60 && strtod(rest + 1, &rest) < 1 && strtod(rest + 1, &rest) > 90,
                  "%s", score);
    ck_assert_msg(strtod(divided, NULL) < 10, "%s", divided);
}

TEST(reports_and_sql_agree_on_inferred_accesses)
{
    compile("gcc -O2", probe_source("waits.c"));
    record(TIMER " -k mono", "perfdb track -- ./app 30");
    import("-q");
    assert_sql("SELECT count(*) FROM mem_samples", "0");
    assert_same_rows(report("line, data_member, alloc_site, op, samples, period, basis",
                            "mem --by line,data_member,alloc_site --symbol '*_loop' --limit 0"),
                     sql("SELECT access_line, data_member, alloc_site, op, count(*), sum(period), 'inferred' "
                         "FROM inferred_accesses "
                         "WHERE symbol GLOB '*_loop' GROUP BY symbol, 1, 2, 3, 4"));
    assert_same_rows(
        report("ip, samples", "mem --by ip --where \"op = 'store'\" --limit 0"),
        sql("%s",
            "SELECT " HEX("access_ip") ", count(*) FROM inferred_accesses WHERE op = 'store' GROUP BY 1"));
    assert_same_rows(
        report_select("'node.' || member, period", "WHERE samples AND member = 'counted'", "layout node"),
        sql("SELECT data_member, sum(period) FROM inferred_accesses WHERE data_member = 'node.counted'"));
    assert_text(first_row("data_field, samples", "top --by data_field --filter data_field=node.next"),
                sql("SELECT data_field, count(*) FROM inferred_accesses WHERE data_field = 'node.next'"));
    assert_contains(report_select("instruction, data_member, basis", "ORDER BY samples DESC LIMIT 1",
                                  "annotate atomic_loop"),
                    "|node.counted|inferred");
    assert_contains(sql("SELECT DISTINCT alloc_site FROM inferred_accesses WHERE symbol = 'load_loop'"),
                    "main (waits.c:");
    assert_contains(notes("mem"), "inferred from samples of time");
    assert_contains(must(perfdb("export", "json")), "\"data_field\":\"node.next\"");
}

TEST(measured_accesses_come_first)
{
    compile("gcc -O2", probe_source("waits.c"));
    record("-e cpu-clock:u -e page-faults/period=100/u -d", "./app 20");
    import("-q");
    assert_text(report("sum(samples), min(basis), max(basis)", "mem"),
                sql("SELECT count(*), 'measured', 'measured' FROM mem_samples"));
    assert_text(report("sum(samples), max(basis)", "mem --event cpu-clock"),
                sql("SELECT count(*), 'inferred' FROM inferred_accesses"));
    assert_exit(perfdb("sharing", "--event", "cpu-clock"), 1, "no data addresses");
}

/* `volatile` makes a load and a store of each step, of which only the load waits. */
static const char pair[] =
    "#include <pthread.h>\n"
    "struct pair { volatile long left, right; } pair __attribute__((aligned(64)));\n"
    "void *left(void *unused) { for (long i = 0; i < 1 << 26; i++) pair.left = pair.left * 3 + 1; return "
    "unused; }\n"
    "int main(int count, char **words) { pthread_t other; pthread_create(&other, 0, left, words);\n"
    "  if (count > 1) pthread_join(other, 0);\n"
    "  for (long i = 0; i < 1 << 26; i++) pair.right = pair.right * 3 + 1;\n"
    "  return count > 1 ? 0 : pthread_join(other, 0); }\n";

TEST(false_sharing_is_found_only_where_threads_take_turns)
{
    write_text("pair.c", pair);
    compile("gcc -O2 -pthread", "pair.c");
    record(TIMER, "./app");
    import("-q");
    assert_text(report("object, verdict, hitm, basis, fix", "sharing"),
                "pair|false_sharing|NULL|inferred|Move pair.right away from pair.left: align it to 64 bytes");
    assert_text(report("advice", "layout pair --advice"), "separate");
    record(TIMER, "./app one after the other");
    import("-q");
    assert_text(must(perfdb("sharing", "-q", "--format", "jsonl")), "");
}
