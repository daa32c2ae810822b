"""Imports and reports, and the commands of perf that answer the same questions."""
from inputs import Bench
from timing import compare, in_turns, remove, table

EXPORTER = "/usr/lib/perf-core/scripts/python/export-to-sqlite.py"
SCRIPTS = {"real": "--no-inline", "pebs-1m": "--no-inline", "lines": "--inline -F +srcline", "dwarf": "--no-inline"}
# Each report's input, and perf's command. perf builds call graphs unless it is told not to.
REPORTS = {
    "stacks": ("real", "report --stdio --no-inline"),
    "mem": ("pebs-1m", "mem report --stdio -g none --no-children"),
    "sharing": ("pebs-1m", "c2c report --stdio --no-source -g none"),
    "branches": ("lbr", "report -b --stdio"),
}


def perf(bench: Bench) -> None:
    table("Against perf", "", "perfdb", "perf", "ratio")
    for name, options in SCRIPTS.items():
        compare(f"`import` of `{name}`; `perf script {options}`",
                *in_turns(bench.runs, bench.importing(name), bench.by_perf(f"script {options}", name)))
    exporter = bench.by_perf(f"script -s {EXPORTER}", "pebs-1m", "exported.db", "all", "calls", "callchains")
    compare("`import` of `pebs-1m`; `export-to-sqlite.py`", bench.imported("pebs-1m"), bench.measure(exporter))
    remove("exported.db")
    for report, (name, command) in REPORTS.items():
        compare(f"`{report}` of `{name}`; `perf {command}`", bench.measure(bench.running(report, bench.database(name))),
                bench.measure(bench.by_perf(command, name)))
