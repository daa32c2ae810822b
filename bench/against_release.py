"""Import, exports and SQL, by this build and by an earlier release."""
import subprocess
import sys
from pathlib import Path

from inputs import ROOT, Bench
from timing import Job, Timing, compare, in_turns, row, table

RELEASE = "ab312d7"  # 0.2
# The reports whose rows an export of memory samples holds.
HELD_REPORTS = ["top", "top --by dso", "top --by pid,tid", "top --by time", "stacks", "mem --by level,remote",
                "mem --by symbol,line", "mem --by data_symbol,data_mapping", "mem --histogram --by level,remote",
                "export heatmap", "sharing"]
# The page has some of them for each weight.
PAGE_REPORTS = ["mem --by served_by", "mem --by symbol,line", "mem --by data_symbol,data_mapping", "sharing"] + [
    f"{report} --weight {weight}" for weight in ("period", "samples", "latency", "cost")
    for report in ("top", "top --by dso", "top --by pid,tid", "top --by seconds", "stacks", "export heatmap",
                   "top --by latency_bucket,served_by --filter latency=1-")]
QUERIES = {
    "a sum": "SELECT sum(latency) FROM mem_samples WHERE level = 'RAM'",
    "by function": "SELECT symbol, sum(period) FROM samples GROUP BY 1",
    "by field": "SELECT data_member, count(*) FROM mem_samples GROUP BY 1",
    "frames": "SELECT symbol, count(*) FROM stack_frames GROUP BY 1",
}


def build_release(commit: str) -> str:
    home = Path(f"release-{commit}").resolve()
    if not (home / "build/perfdb").exists():
        home.mkdir(exist_ok=True)
        subprocess.run(["tar", "-xC", home], input=subprocess.check_output(["git", "archive", commit], cwd=ROOT),
                       check=True)
        subprocess.run("meson setup build && ninja -C build perfdb", shell=True, cwd=home, check=True,
                       stdout=sys.stderr)
    return str(home / "build/perfdb")


def release(bench: Bench) -> None:
    earlier = build_release(bench.release)
    table(f"Against release {bench.release}", "", "perfdb", "the release", "ratio")
    for name in "ibs", "lbr", "pebs":
        compare(f"`import` of `{name}`",
                *in_turns(3 * bench.runs, bench.importing(name), bench.importing(name, earlier, "earlier.db")))
    for export in "export json", "export html":
        compare(f"`{export}` of `pebs`",
                *in_turns(bench.runs, bench.running(export, "pebs.db"), bench.running(export, "earlier.db", earlier)))
    for what, sql in QUERIES.items():
        compare(f"`sqlite3` shell on `pebs`: {what}",
                *in_turns(bench.runs, Job(["sqlite3", "pebs.db", sql]), Job(["sqlite3", "earlier.db", sql])))


def exports(bench: Bench) -> None:
    database = bench.database("pebs")
    table("Exports against their reports", "on `pebs`", "the export", "its reports, one by one", "ratio")
    for export, held in ("export json", HELD_REPORTS), ("export html", PAGE_REPORTS):
        whole, *reports = in_turns(bench.runs, *(bench.running(command, database) for command in (export, *held)))
        compare(f"`{export}`", whole, sum(reports, Timing(0, 0)))


def sizes(bench: Bench) -> None:
    table("Sizes", "", "database", "recording", "ratio")
    for name in "pebs", "ibs", "lbr", "real":
        ours, theirs = (Path(path).stat().st_size for path in (bench.database(name), f"{name}.data"))
        row(f"`{name}`", f"{ours / 1e6:.0f} MB", f"{theirs / 1e6:.0f} MB", f"{ours / theirs:.2f}")
