"""The benchmark's recordings, and the commands that run on them. The working folder holds them all."""
import os
import re
import shutil
import subprocess
from pathlib import Path

from timing import Job, Timing, in_turns, remove

ROOT = Path(__file__).resolve().parent.parent
# A kind of bench-generate, and its samples. docs/performance.md describes each.
GENERATED = {
    "pebs": ("named", 5_000_000),
    "pebs-1m": ("named", 1_000_000),
    "pebs-50m": ("named", 50_000_000),
    "ibs": ("ibs", 1_000_000),
    "lbr": ("lbr", 200_000),
    "stacks": ("stacks", 1_000_000),
    "branches": ("branches", 31_250),
    "forks": ("forks", 40_000),
}
PROGRAM_OPTIONS = {"lines": "-g -F 4000", "dwarf": "--call-graph dwarf -F 10000 -m 1024"}


class Bench:
    def __init__(self, build: Path, perf: str, runs: int, release: str) -> None:
        self.build, self.perf, self.runs, self.release = build, perf, runs, release
        self.perfdb = str(build / "perfdb")
        self.done: dict[tuple[str, ...], Timing] = {}

    def measure(self, job: Job) -> Timing:
        if tuple(job.command) not in self.done:
            self.done[tuple(job.command)] = in_turns(self.runs, job)[0]
        return self.done[tuple(job.command)]

    def record(self, path: str, options: str, *command: str) -> None:
        subprocess.run([self.perf, "record", "-q", "-e", "cpu-clock", *options.split(), "-o", path, *command],
                       check=True, stdout=subprocess.DEVNULL)

    def record_workload(self, path: str) -> None:
        rounds, samples = 4, 0
        while samples < 1_000_000:
            rounds = rounds * 1_100_000 // samples + 1 if samples else rounds
            self.record(path, "-g -c 20000 -m 2048", str(ROOT / "bench/workload"), str(rounds))
            stats = subprocess.check_output([self.perf, "report", "-f", "--stats", "-i", path], text=True)
            samples = int(re.findall(r"SAMPLE events: +(\d+)", stats)[0])

    def make(self, name: str, path: str) -> None:
        if name in GENERATED:
            kind, samples = GENERATED[name]
            subprocess.run([self.build / "bench/bench-generate", kind, str(samples), "1", path], check=True)
        elif name == "shop":
            # The recording is of the generator's own code, so a later build must not replace that.
            subprocess.run([shutil.copy(self.build / "tests/export/make-recording", "./shop"), "pebs", "5000000", path],
                           check=True)
        elif name in PROGRAM_OPTIONS:
            if not Path("program").exists():
                subprocess.run(["g++", "-O2", "-g", "-o", "program", ROOT / "bench/program.cc"], check=True)
            self.record(path, PROGRAM_OPTIONS[name], "./program")
        else:
            self.record_workload(path)

    def input(self, name: str) -> str:
        """Makes the input unless an earlier run has, and leaves it in the page cache."""
        path = f"{name}.data"
        if not Path(path).exists():
            self.make(name, f"{path}.part")
            os.rename(f"{path}.part", path)
            os.sync()
        subprocess.run(["cat", path], stdout=subprocess.DEVNULL, check=True)
        return path

    def importing(self, name: str, program: str = "", database: str = "") -> Job:
        database = database or f"{name}.db"
        return Job([program or self.perfdb, "import", "--binaries", ".", "-d", database, self.input(name)],
                   lambda: remove(database))

    def imported(self, name: str) -> Timing:
        return self.measure(self.importing(name))

    def database(self, name: str) -> str:
        """Imported by this build, in this run."""
        job = self.importing(name)
        if tuple(job.command) not in self.done:
            in_turns(1, job)
        return f"{name}.db"

    def running(self, command: str, database: str, program: str = "") -> Job:
        return Job([program or self.perfdb, *command.split(), "-d", database])

    def by_perf(self, command: str, name: str, *operands: str) -> Job:
        return Job([self.perf, *command.split(), "-f", "-i", self.input(name), *operands],
                   lambda: remove("exported.db"))
