#!/usr/bin/env python3
"""Compares the lines at which a program's inferred accesses lie with those at which Cachegrind counts its misses.

The program must be built with -g, and do the same on each run. Cachegrind simulates 32 KiB and then 512 KiB.
"""

import argparse
import json
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
Line = tuple[str, int]


def blamed_time(command: list[str], folder: Path) -> Counter[Line]:
    perfdb, database = ROOT / "build/perfdb", folder / "perf.db"
    subprocess.run([perfdb, "record", "-q", "-d", database, "-o", folder / "perf.data", "--", *command],
                   stdout=subprocess.DEVNULL, check=True)
    rows = subprocess.run([perfdb, "query", "-d", database, "--format", "json",
                           "SELECT access_file AS file, access_line AS line, sum(period) AS time "
                           "FROM inferred_accesses WHERE access_line GROUP BY 1, 2"],
                          stdout=subprocess.PIPE, check=True).stdout
    time: Counter[Line] = Counter()
    for row in json.loads(rows):
        time[Path(row["file"]).name, row["line"]] += row["time"]
    return time


def misses_and_accesses(command: list[str], folder: Path) -> tuple[Counter[Line], Counter[Line]]:
    counts = folder / "cachegrind.out"
    subprocess.run(["valgrind", "-q", "--tool=cachegrind", "--cache-sim=yes", "--D1=32768,8,64", "--LL=524288,8,64",
                    f"--cachegrind-out-file={counts}", *command], stdout=subprocess.DEVNULL, check=True)
    misses: Counter[Line] = Counter()
    accesses: Counter[Line] = Counter()
    file = ""
    for text in counts.read_text(encoding="utf-8").splitlines():
        if text.startswith("fl="):
            file = Path(text[3:]).name
        elif text[:1].isdigit():
            line, _, _, _, reads, _, read_misses, writes, _, write_misses = map(int, text.split())
            misses[file, line] += read_misses + write_misses
            accesses[file, line] += reads + writes
    return misses, accesses


def share(counts: Counter[Line], lines: list[Line]) -> str:
    return f"{100 * sum(counts[line] for line in lines) / sum(counts.values()):.1f}%"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", nargs=argparse.REMAINDER)
    command = parser.parse_args().command
    with tempfile.TemporaryDirectory() as folder:
        time = blamed_time(command, Path(folder))
        misses, accesses = misses_and_accesses(command, Path(folder))
    most_blamed = [line for line, _ in time.most_common(10)]
    most_missed = [line for line, _ in misses.most_common(10)]
    print(f"Blamed time at lines that make no access: {share(time, [line for line in time if not accesses[line]])}")
    print(f"Lines among the first ten of both: {len(set(most_blamed) & set(most_missed))}")
    print(f"The ten most blamed lines have {share(time, most_blamed)} of the blamed time, "
          f"{share(misses, most_blamed)} of the misses and {share(accesses, most_blamed)} of the accesses")


if __name__ == "__main__":
    main()
