"""Users' SQL: the cookbook's queries and ten more, beside the release and DuckDB."""
import re
import statistics
import subprocess
import sys

from against_duckdb import find_duckdb, load
from against_release import build_release
from inputs import ROOT, Bench
from timing import Job, Timing, in_turns, remove, row, table

FIRST_ROWS = "DESC, 1, 2 LIMIT 25"
QUERIES = {
    "a sum under a filter": "SELECT sum(latency) FROM mem_samples WHERE level = 'RAM'",
    "a mean under three": "SELECT count(*), round(avg(latency), 3) FROM mem_samples "
                          "WHERE op = 'load' AND latency > 100 AND seconds BETWEEN 20 AND 80",
    "by `level`": "SELECT level, count(*), sum(latency) FROM mem_samples GROUP BY 1 ORDER BY 2",
    "by `symbol, tid`": f"SELECT symbol, tid, sum(period) FROM mem_samples GROUP BY 1, 2 ORDER BY 3 {FIRST_ROWS}",
    "the ten slowest": "SELECT latency, sample_id, symbol, level FROM mem_samples ORDER BY 1 DESC, 2 LIMIT 10",
    "the same of one function": "SELECT latency, sample_id, tid, level FROM mem_samples "
                                "WHERE symbol = 'function_7' ORDER BY 1 DESC, 2 LIMIT 10",
    "distinct cache lines": "SELECT count(DISTINCT cache_line) FROM mem_samples",
    "distinct names by `level`": "SELECT level, count(DISTINCT symbol), count(DISTINCT tid) FROM mem_samples "
                                 "WHERE op = 'load' GROUP BY 1 ORDER BY 1",
    "percentiles by `symbol`": "SELECT symbol, percentile(latency, 50), percentile(latency, 99) FROM mem_samples "
                               f"WHERE op = 'load' GROUP BY 1 ORDER BY 3 {FIRST_ROWS}",
    "a join with stacks": "SELECT f.symbol, count(*), sum(latency) FROM mem_samples JOIN stack_frames f "
                          f"USING (stack_id) WHERE level = 'RAM' AND depth = 1 GROUP BY 1 ORDER BY 3 {FIRST_ROWS}",
}
# What the cookbook's recordings call a thing, and what `shop` calls it.
IN_SHOP = {r"recording_id = \d": "recording_id = 1", "table_lookup": "find_product", "'pebs.data'": "'shop.data'"}


def cookbook_queries() -> dict[str, str]:
    """By their headings, those that suit a recording of PEBS alone."""
    queries = {}
    for section in re.split(r"^### ", (ROOT / "docs/cookbook.md").read_text(encoding="utf-8"), flags=re.M):
        for sql in re.findall(r"```sql\n(.*?)```", section, re.S):
            for old, new in IN_SHOP.items():
                sql = re.sub(old, new, sql)
            if not re.search(r"\b(ibs_\w+|branch\w+|findings|report)\b", sql):
                queries[section.partition("\n")[0]] = sql
    return queries


def output_of(job: Job) -> list[str]:
    """Without the heading, which DuckDB spells its own way."""
    return subprocess.check_output(job.command, text=True).splitlines()[1:]


def asking(program: str, database: str, sql: str) -> Job:
    return Job([program, "query", "--format", "csv", "-d", database, sql])


def time_alike(bench: Bench, what: str, *jobs: Job) -> list[Timing]:
    first = output_of(jobs[0])
    if any(output_of(job) != first for job in jobs[1:]):
        sys.exit(f"the answers differ: {what}")
    return in_turns(bench.runs, *jobs)


def speedups(timings: list[list[Timing]]) -> list[float]:
    return [each[1].seconds / each[0].seconds for each in timings]


def ten_queries(bench: Bench, release: str) -> list[list[Timing]]:
    duckdb, database = find_duckdb(bench), bench.database("pebs")
    load(bench, duckdb, database)
    in_turns(1, bench.importing("pebs", release, "earlier.db"))
    table("SQL", "on `pebs`", "perfdb", "the release", "DuckDB")
    timings = []
    for what, sql in QUERIES.items():
        in_duckdb = re.sub(r"percentile\((\w+), (\d+)\)", r"quantile_disc(\1, 0.\2)", sql)
        timings.append(time_alike(bench, what, asking(bench.perfdb, database, sql), asking(release, "earlier.db", sql),
                                  Job([duckdb, "-readonly", "-csv", "-nullvalue", "", "pebs.duckdb", in_duckdb])))
        row(what, timings[-1][0], *(f"{timing.seconds:.3g} s" for timing in timings[-1][1:]))
    ratio = statistics.geometric_mean(each[0].seconds / each[2].seconds for each in timings)
    print(f"\nGeometric means: {statistics.geometric_mean(speedups(timings)):.1f} times as fast as the release, "
          f"and {ratio:.2f} of DuckDB's time.")
    return timings


def cookbook(bench: Bench, release: str) -> list[list[Timing]]:
    database = bench.database("shop")
    in_turns(1, bench.importing("shop", release, "earlier.db"))
    table("The cookbook", "on `shop`", "perfdb", "the release")
    timings = []
    for what, sql in cookbook_queries().items():
        timings.append(time_alike(bench, what, asking(bench.perfdb, database, sql), asking(release, "earlier.db", sql)))
        row(what, *timings[-1])
    print(f"\nGeometric mean: {statistics.geometric_mean(speedups(timings)):.1f} times as fast as the release.")
    return timings


def sql(bench: Bench) -> None:
    release = build_release(bench.release)
    gains = speedups(ten_queries(bench, release) + cookbook(bench, release))
    print(f"\nAll {len(gains)}: {statistics.geometric_mean(gains):.1f} times as fast, and at least {min(gains):.2f}.")


def large_sql(bench: Bench) -> None:
    database = bench.database("pebs-50m")
    table("SQL on 50 million samples", "on `pebs-50m`", "perfdb")
    for what, query in {**QUERIES, **cookbook_queries()}.items():
        row(what, *in_turns(1, asking(bench.perfdb, database, query)))
    row("`mem --by cache_line`", *in_turns(1, bench.running("mem --by cache_line", database)))
    remove(database)
