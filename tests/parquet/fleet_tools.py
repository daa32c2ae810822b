"""What the checks against DuckDB and Spark share: the generated fleet, the queries, and their planted answers."""

import json
import math
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SQL = ROOT / "schemas" / "fleet"
QUERIES = sorted(path.stem for path in SQL.glob("*.sql"))
# The build ids are set in meson.build.
OLD_BUILD, NEW_BUILD = "01" * 20, "02" * 20
NAME_BUILDS = (f"CREATE OR REPLACE TEMPORARY VIEW builds AS "
               f"SELECT '{OLD_BUILD}' AS old_build_id, '{NEW_BUILD}' AS new_build_id;")


def expect(condition, message):
    if not condition:
        sys.exit(f"FAILED: {message}")


def run(*command, stdin=None):
    done = subprocess.run([str(word) for word in command], input=stdin, capture_output=True, encoding="utf-8")
    expect(done.returncode == 0, f"{command[0]} ended with {done.returncode}: {done.stderr}")
    return done.stdout


def generate_host(build, path, number, samples):
    run(build / "tests" / "parquet" / "generate-host", path, number, samples)


def duckdb(fleet, query):
    """Returns the rows as dictionaries. They pass through COPY, whose JSON keeps 64-bit integers exact."""
    answer = fleet.with_name("answer.json")
    run("duckdb", "-bail", "-init", "/dev/null", stdin=f"""
        SET autoinstall_known_extensions = false;
        SET VARIABLE fleet = '{fleet}';
        {(SQL / "setup" / "duckdb.sql").read_text()}
        {NAME_BUILDS}
        COPY ({query.strip().removesuffix(";")}) TO '{answer}' (FORMAT json);""")
    with answer.open(encoding="utf-8", newline="\n") as lines:
        return [json.loads(line) for line in lines]


def duckdb_answer(fleet, name):
    return duckdb(fleet, (SQL / f"{name}.sql").read_text())


def same_value(first, second):
    """Integers and text are exact. Engines may add in another order, and so round a share the other way."""
    if isinstance(first, float) and isinstance(second, float):
        return math.isclose(first, second, rel_tol=1e-12, abs_tol=0.0101)
    return first == second


def expect_same_rows(what, rows, expected):
    expect(len(rows) == len(expected), f"{what}: {len(rows)} rows, and not {len(expected)}")
    for row, wanted in zip(rows, expected):
        expect(list(row) == list(wanted) and all(same_value(row[key], wanted[key]) for key in wanted),
               f"{what}:\n  {row}\nand not\n  {wanted}")


def expect_planted_answers(answers):
    """See fleet.h."""
    def first(name, event):
        return next(row for row in answers[name] if row["event"] == event)

    for event in "cycles", "cpu/mem-loads/P", "ibs_op//", "ibs_fetch//":
        top = first("functions", event)
        expect(top["symbol"] == "find_session" and top["hosts"] > 1, f"the costliest function is {top}")
        worst = first("regression", event)
        expect(worst["symbol"] == "parse_request" and worst["significant"] == 1 and 8 < worst["delta"] < 15,
               f"the worst regression is {worst}")
    for event in "cpu/mem-loads/P", "ibs_op//":
        top = first("variables", event)
        expect(top["data_symbol"] == "sessions" and top["hosts"] > 1, f"the costliest variable is {top}")
    outliers = [(row["host"], row["symbol"]) for row in answers["outlier_hosts"]]
    expect(outliers == [("generated-003", "spin_wait")], f"the hosts that stand out are {outliers}")
    ram = [row for row in answers["latency_by_cpu"] if row["level"] == "RAM" and row["remote"] == 0]
    expect(len(ram) == 2 and all(350 < row["p50"] < 400 for row in ram), f"the latency of RAM is {ram}")
