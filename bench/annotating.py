"""`annotate` beside `perf annotate`, and what the stored code adds to a database."""
import json
import sqlite3
import subprocess
from contextlib import closing

from inputs import Bench
from timing import compare, in_turns, row, table

INPUTS = ("lines", "real")


def annotate(bench: Bench) -> None:
    databases = {name: bench.database(name) for name in INPUTS}
    table("Annotating the costliest function", "", "perfdb", "perf", "ratio")
    for name, database in databases.items():
        ours = bench.running("annotate", database)
        symbol = json.loads(subprocess.check_output([*ours.command, "-q", "--format", "json"]))[0]["symbol"]
        # perf names a function without its parameters.
        theirs = bench.by_perf("annotate --stdio", name, "-s", symbol.split("(")[0])
        compare(f"`annotate` of `{name}`; `perf annotate --stdio -s SYMBOL`", *in_turns(bench.runs, ours, theirs))
    table("Stored code", "", "functions", "code", "database", "share")
    for name, database in databases.items():
        with closing(sqlite3.connect(database)) as connection:
            functions, code, whole = connection.execute(
                "SELECT (SELECT count(*) FROM _functions), sum(pgsize * (name GLOB '_function*')), sum(pgsize) "
                "FROM dbstat").fetchone()
        row(f"`{name}`", f"{functions:,}", f"{code / 1024:,.0f} KiB", f"{whole / 1024:,.0f} KiB", f"{code / whole:.1%}")
