"""Exports a mixed set of recordings, and checks that DuckDB reads from the files what SQLite reads from the views."""

import argparse
import json
import shutil
import sqlite3
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from fleet_tools import (QUERIES, ROOT, duckdb, duckdb_answer, expect, expect_planted_answers, expect_same_rows,
                         generate_host, run)

HOSTS = 20
SAMPLES = 2000
# Enough for more than one row group of stack_frames and of branches.
MORE_SAMPLES = {0: 12_000, 3: 9000}
# Each is a column's only values in some row group, or sits beside ordinary ones.
EDGE_VALUES = """
    UPDATE _samples SET period = CASE id % 4 WHEN 0 THEN -9223372036854775808 WHEN 1 THEN 9223372036854775807
        WHEN 2 THEN 0 END, time = 9223372036854775807 - (1 << 53) + (id % 100) * (id % 100) * (1 << 39);
    UPDATE _contexts SET comm = CASE id % 5 WHEN 0 THEN '' WHEN 1 THEN 'NULL' WHEN 2 THEN 'a,"b''' || char(10, 27)
        WHEN 3 THEN char(0xe9, 0x2028, 0x1f525) END;
    UPDATE _branch_stacks SET hw_index = nullif(id % 3, 0), counters = '[-9223372036854775807,0,7]';
    DELETE FROM _chunks;
"""
MAY_BE_EMPTY = ("diagnostics", "allocations", "alloc_sites", "trace_samples", "switches")
ODD_HOSTNAMES = ["../../etc", "a=b/c%2F", "NULL", "__HIVE_DEFAULT_PARTITION__", "007", "größe *?", "", None]


def compare_views(database, fleet):
    """Every cell of every view, and the key that tells the recordings apart."""
    connection = sqlite3.connect(database)
    views = [name for name, in connection.execute(
        "SELECT name FROM sqlite_schema WHERE type = 'view' AND name NOT GLOB '_*' AND name != 'sample_frames'")]
    expect(sorted(views) == sorted(path.name for path in fleet.iterdir()), f"the folders are not {views}")
    digests = dict(connection.execute("SELECT recording_id, digest FROM recordings"))
    counts = {}
    for view in views:
        cursor = connection.execute(f"SELECT * FROM {view}")
        columns = [column[0] for column in cursor.description]
        described = [row["column_name"] for row in duckdb(fleet, f"SELECT column_name FROM (DESCRIBE {view})")]
        expect(described == columns + ["host", "recording"], f"{view} has the columns {described}")
        exported = Counter()
        for row in duckdb(fleet, f"SELECT * FROM {view}"):
            expect(row["recording"] == digests[row["recording_id"]], f"{view}: {row} is in the wrong folder")
            exported[tuple(row[column] for column in columns)] += 1
        stored = Counter(cursor)
        if exported != stored:
            expect(False, f"{view} {columns}\nonly in SQLite: {list(stored - exported)[:2]}\n"
                          f"only in DuckDB: {list(exported - stored)[:2]}")
        counts[view] = stored.total()
    print(f"{database.stem}: {len(digests)} recordings, equal cell by cell: {counts}")
    return counts


def compare_query(perfdb, database, fleet, query):
    expected = json.loads(run(perfdb, "query", "-d", database, "--format", "json", query))
    expect(expected, f"no rows for {query}")
    expect_same_rows(query, duckdb(fleet, query), expected)


def compare_totals(perfdb, database, fleet):
    """Filters make DuckDB trust the bounds and NULL counts in the footers."""
    for condition in "TRUE", "ip < 0", "symbol IS NULL", "time > 1200000000", "sample_id = 12000", "tid = 4015":
        compare_query(perfdb, database, fleet,
                      f"SELECT event, count(*) AS samples, sum(period) AS period, count(symbol) AS named, "
                      f"min(ip) AS lowest, max(time) AS latest FROM samples WHERE {condition} GROUP BY 1 ORDER BY 1")


def check_fleet_queries(perfdb, database, fleet):
    answers = {name: duckdb_answer(fleet, name) for name in QUERIES}
    expect_planted_answers(answers)

    def agrees(name, columns, query):
        expected = json.loads(run(perfdb, "query", "-d", database, "--format", "json", query))
        known = {tuple(row.values()) for row in expected}
        for row in answers[name]:
            expect(tuple(row[column] for column in columns.split()) in known, f"{name}: SQLite disagrees with {row}")

    agrees("functions", "event build_id symbol dso_offset samples period",
           "SELECT event, build_id, symbol, iif(symbol IS NULL, dso_offset, NULL), count(*), sum(period) "
           "FROM samples GROUP BY 1, 2, 3, 4")
    agrees("variables", "event build_id data_symbol data_mapping samples cost",
           "SELECT event, build_id, data_symbol, iif(data_symbol IS NULL, data_mapping, NULL), count(*), "
           "sum(latency * period) FROM mem_samples GROUP BY 1, 2, 3, 4")
    agrees("latency_by_cpu", "event level remote samples p50 p90 p99 max",
           "SELECT event, level, remote, count(*), percentile(latency, 50), percentile(latency, 90), "
           "percentile(latency, 99), max(latency) FROM mem_samples WHERE op = 'load' AND latency GROUP BY 1, 2, 3")
    print(f"the fleet queries find what was planted: {', '.join(QUERIES)}")


def export(perfdb, database):
    fleet = database.with_suffix("")
    run(perfdb, "export", "parquet", "-d", database, "-r", "all", "-o", fleet)
    return fleet


def check_generated(build, work):
    perfdb, database = build / "perfdb", work / "generated.db"
    for number in range(HOSTS):
        generate_host(build, work / "host.data", number, MORE_SAMPLES.get(number, SAMPLES))
        run(perfdb, "import", "-d", database, "--name", f"host-{number}", "--label", f"rack={number % 3}",
            work / "host.data")
    export(perfdb, database)
    fleet = export(perfdb, database)  # a second export must not add rows
    counts = compare_views(database, fleet)
    expect(all(count for view, count in counts.items() if view not in MAY_BE_EMPTY), f"a view is empty: {counts}")
    compare_totals(perfdb, database, fleet)
    check_fleet_queries(perfdb, database, fleet)


def check_edge_values(build, work):
    perfdb, database = build / "perfdb", work / "edge-values.db"
    for number in range(len(ODD_HOSTNAMES)):
        generate_host(build, work / "host.data", number, [1, 2, 33, 129, 130, 99, 257, 0][number])
        run(perfdb, "import", "-d", database, "--name", f"host-{number}", work / "host.data")
    with sqlite3.connect(database) as connection:
        connection.executescript(EDGE_VALUES)
        connection.executemany("UPDATE _recordings SET hostname = ?2 WHERE id = ?1", enumerate(ODD_HOSTNAMES, 1))
    fleet = export(perfdb, database)
    compare_views(database, fleet)
    hosts = {row["host"] for row in duckdb(fleet, "SELECT host FROM recordings")}
    expect(hosts == {path.name.removeprefix("host=") for path in (fleet / "recordings").iterdir()}
           and len(hosts) == len(ODD_HOSTNAMES), f"DuckDB reads the hosts as {hosts}")


def check_recorded(build, work, recordings):
    perfdb, database = build / "perfdb", work / "recorded.db"
    for number, path in enumerate(recordings):
        run(perfdb, "import", "-d", database, "--name", f"{path.name}-{number}", path)
    fleet = export(perfdb, database)
    compare_views(database, fleet)
    for name in QUERIES:
        duckdb_answer(fleet, name)


def check_tracked(build, work):
    perfdb, database = build / "perfdb", work / "tracked.db"
    record = ["perf", "record", "-qN", "-k", "mono", "-e", "page-faults:u", "-c", "1", "-d", "-o", work / "perf.data"]
    if not shutil.which("perf") or subprocess.run([*record, "true"]).returncode:
        print("perf cannot record here, so allocations are not checked")
        return
    run("gcc", "-O2", "-g", "-o", work / "typed", ROOT / "tests/track/programs/typed.c")
    for name in "first", "second":
        run(*record, "--", perfdb, "track", "-o", work / "logs", "--", work / "typed")
        run(perfdb, "import", "-d", database, "--name", name, work / "perf.data")
    counts = compare_views(database, export(perfdb, database))
    expect(counts["allocations"] and counts["alloc_sites"], f"no block was found: {counts}")


def check_traced(build, work):
    perfdb, database = build / "perfdb", work / "traced.db"
    record = ["perf", "record", "-qN", "-e", "sched:sched_switch", "--switch-events", "-o", work / "perf.data"]
    if not shutil.which("perf") or subprocess.run([*record, "true"]).returncode:
        print("perf cannot record tracepoints here, so they and switches are not checked")
        return
    for name in "first", "second":
        run(*record, "--", "sh", "-c", "sleep 0.01; sleep 0.01")
        run(perfdb, "import", "-d", database, "--name", name, work / "perf.data")
    counts = compare_views(database, export(perfdb, database))
    expect(counts["trace_samples"] and counts["switches"], f"no switch was found: {counts}")


def main():
    parser = argparse.ArgumentParser(prog="scripts/check-fleet", description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="Meson's build folder")
    parser.add_argument("recordings", type=Path, nargs="*", help="perf.data files (default: those in tests/data)")
    arguments = parser.parse_args()
    recordings = arguments.recordings or sorted((ROOT / "tests" / "data").glob("*.data*"))
    expect(shutil.which("duckdb"), "duckdb is not on the PATH")
    expect(recordings, "tests/data holds no recording")
    with tempfile.TemporaryDirectory() as work:
        check_recorded(arguments.build, Path(work), recordings)
        check_edge_values(arguments.build, Path(work))
        check_tracked(arguments.build, Path(work))
        check_traced(arguments.build, Path(work))
        check_generated(arguments.build, Path(work))


if __name__ == "__main__":
    main()
