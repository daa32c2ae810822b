"""Six reports, and DuckDB's shell on its own file of the same rows."""
import csv
import shutil
import subprocess
import sys

from inputs import Bench
from timing import Job, compare, in_turns, remove, table

LOADS = "event = (SELECT min(name) FROM events)"
SUMS = """count(*) AS samples, sum(latency), sum(latency * period) AS cost, avg(latency),
    quantile_disc(latency, [0.5, 0.9, 0.99]), max(latency), sum(period) AS accesses"""
FIRST_ROWS = "ORDER BY op, cost DESC, accesses DESC LIMIT 25"
# Each report's SQL, and a column whose first value both must agree on.
QUESTIONS = {
    "top --by symbol,tid": ("self", f"""
        SELECT symbol, tid, count(*), sum(period) AS self FROM mem_samples WHERE {LOADS}
        GROUP BY ALL ORDER BY self DESC LIMIT 25"""),
    "stacks --weight cost": ("total", """
        SELECT path, sum(cost) AS total
        FROM (SELECT stack_id, sum(latency * period) AS cost FROM mem_samples GROUP BY 1)
        JOIN (SELECT stack_id, list(symbol) OVER (PARTITION BY stack_id ORDER BY depth DESC) AS path
              FROM stack_frames) USING (stack_id)
        GROUP BY 1 ORDER BY total DESC LIMIT 25"""),
    "mem --by symbol,level": ("cost", f"SELECT symbol, level, op, {SUMS} FROM mem_samples GROUP BY ALL {FIRST_ROWS}"),
    "mem --by data_symbol --level RAM --time 1,3": ("cost", f"""
        SELECT data_symbol, op, {SUMS} FROM mem_samples
        WHERE level = 'RAM' AND time BETWEEN (SELECT first_time + 1000000000 FROM recordings)
            AND (SELECT first_time + 3000000000 FROM recordings)
        GROUP BY ALL {FIRST_ROWS}"""),
    "mem --by page": ("cost", f"""
        SELECT process_id, addr >> 12 AS page, op, {SUMS} FROM mem_samples GROUP BY ALL {FIRST_ROWS}"""),
    "sharing": ("cost", """
        SELECT process_id, cache_line, count_if(snoop = 'hitm'), count_if(op = 'load'), count_if(op = 'store'),
            count(DISTINCT tid), count(DISTINCT line_offset), sum(latency * period) AS cost
        FROM mem_samples SEMI JOIN (SELECT process_id, cache_line FROM mem_samples WHERE snoop = 'hitm')
            USING (process_id, cache_line)
        GROUP BY ALL ORDER BY cost DESC LIMIT 25"""),
}


def find_duckdb(bench: Bench) -> str:
    own = bench.build / "duckdb/bin/duckdb"
    if not shutil.which("duckdb") and not own.exists():
        subprocess.run(["micromamba", "create", "-q", "-y", "-p", own.parent.parent, "-c", "conda-forge", "duckdb-cli"],
                       check=True, stdout=sys.stderr)
    return shutil.which("duckdb") or str(own)


def load(bench: Bench, duckdb: str, database: str) -> None:
    subprocess.run([bench.perfdb, "export", "parquet", "-q", "-d", database, "-o", "parquet"], check=True)
    remove("pebs.duckdb")
    subprocess.run([duckdb, "pebs.duckdb", *(f"CREATE TABLE {view} AS FROM 'parquet/{view}/*/*/*.parquet'"
                                             for view in ("mem_samples", "stack_frames", "events", "recordings"))],
                   check=True)
    shutil.rmtree("parquet")


def first_value(column: str, command: list[str]) -> str:
    lines = subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()
    return next(csv.DictReader(lines))[column]


def duckdb(bench: Bench) -> None:
    program, database = find_duckdb(bench), bench.database("pebs")
    load(bench, program, database)
    table("Reports against DuckDB", "on `pebs`", "perfdb", "DuckDB", "ratio")
    for report, (column, sql) in QUESTIONS.items():
        ours, theirs = bench.running(report, database), Job([program, "-readonly", "-csv", "pebs.duckdb", sql])
        our_first = first_value(column, [*ours.command, "--format", "csv", "--limit", "1"])
        if our_first != first_value(column, theirs.command):
            sys.exit(f"`{report}` and its SQL do not agree")
        compare(f"`{report}`", *in_turns(3 * bench.runs, ours, theirs))
