"""Times import and export in turn, and fails if an export takes more than five times as long as the import."""

import argparse
import resource
import shutil
import tempfile
import time
from pathlib import Path

from fleet_tools import ROOT, expect, generate_host, run

KINDS = ["call stacks", "PEBS loads", "IBS ops", "LBR, 16 deep", "IBS fetches"]  # enum host_kind
SAMPLES = 1_000_000
ROUNDS = 3
MAX_RATIO = 5


def cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(*command):
    """Returns the elapsed and the CPU seconds."""
    start, cpu = time.monotonic(), cpu_seconds()
    run(*command)
    return time.monotonic() - start, cpu_seconds() - cpu


def measure(perfdb, work, name, data):
    """Prints a row of the table, from the best of the rounds, and returns the ratio."""
    database, fleet = work / "perf.db", work / "fleet"
    imports, exports = [], []
    for _ in range(ROUNDS):
        database.unlink(missing_ok=True)
        shutil.rmtree(fleet, ignore_errors=True)
        imports.append(timed(perfdb, "import", "-d", database, data))
        exports.append(timed(perfdb, "export", "parquet", "-d", database, "-o", fleet))
    sizes = data.stat().st_size, database.stat().st_size, sum(path.stat().st_size for path in fleet.rglob("*.parquet"))
    ratio = min(exports)[0] / min(imports)[0]
    cells = [name, *(f"{size / 1e6:.1f} MB" for size in sizes),
             *(f"{elapsed:.2f} s ({cpu:.2f})" for elapsed, cpu in (min(imports), min(exports))), f"{ratio:.1f}"]
    print(f"| {' | '.join(cells)} |", flush=True)
    return ratio


def main():
    parser = argparse.ArgumentParser(prog="scripts/check-fleet-speed", description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="Meson's build folder")
    parser.add_argument("recordings", type=Path, nargs="*",
                        help="perf.data files (default: a million generated samples of each kind)")
    arguments = parser.parse_args()
    perfdb = arguments.build / "perfdb"
    print("| recording | perf.data | SQLite | Parquet | import (CPU) | export (CPU) | ratio |\n" + "|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        ratios = [measure(perfdb, work, path.name, path) for path in arguments.recordings]
        for number, kind in enumerate([] if arguments.recordings else KINDS):
            generate_host(arguments.build, work / "perf.data", number, SAMPLES)
            ratios.append(measure(perfdb, work, kind, work / "perf.data"))
    expect(max(ratios) <= MAX_RATIO, f"an export took {max(ratios):.1f} times as long as the import")


if __name__ == "__main__":
    main()
