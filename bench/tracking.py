"""What `perfdb track` and heaptrack add to a program's time, and the import of a long log."""
import glob
import re
import shutil
import subprocess

from inputs import ROOT, Bench
from timing import Job, in_turns, remove, row, table

ROUNDS = "1700000"  # for ten million blocks


def remove_logs() -> None:
    shutil.rmtree("perf.allocations", ignore_errors=True)
    for path in glob.glob("heaptrack.out*"):
        remove(path)


def count_by_heaptrack(command: list[str]) -> int:
    remove_logs()
    subprocess.run(command, check=True, capture_output=True)
    summary = subprocess.check_output(["heaptrack_print", *glob.glob("heaptrack.out*")], text=True)
    return int(re.findall(r"calls to allocation functions: (\d+)", summary)[0])


def tracking(bench: Bench) -> None:
    subprocess.run(["g++", "-O2", "-g", "-pthread", "-o", "allocator", ROOT / "bench/allocator.cc"], check=True)
    program = ["./allocator", ROUNDS]
    ours, theirs = [bench.perfdb, "track", "--", *program], ["heaptrack", "-o", "heaptrack.out", *program]
    alone, tracked, heaptracked = in_turns(bench.runs, Job(program), Job(ours, remove_logs), Job(theirs, remove_logs))
    added = [timing.seconds - alone.seconds for timing in (tracked, heaptracked)]
    their_blocks = count_by_heaptrack(theirs)
    bench.record("tracked.data", "-k mono -e page-faults:u -d", *ours)
    imported = in_turns(1, bench.importing("tracked"))[0]
    our_blocks = int(subprocess.check_output(["sqlite3", "tracked.db", "SELECT sum(blocks) FROM alloc_sites"]))
    remove_logs()
    table("Tracking allocations", f"`bench/allocator.cc`, {alone.seconds:.2f} s alone", "perfdb", "heaptrack", "ratio")
    row("added time", f"{added[0]:.2f} s", f"{added[1]:.2f} s", f"{added[0] / added[1]:.2f}")
    row("blocks", f"{our_blocks:,}", f"{their_blocks:,}", f"{our_blocks / their_blocks:.2f}")
    row("`import`", imported, "", "")
