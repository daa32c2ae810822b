"""Times commands in turns, and prints the rows of the benchmark's tables."""
import os
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Sequence

SLOW_SECONDS = 15  # a command that takes longer runs only once


@dataclass
class Timing:
    seconds: float
    mib: float

    def __add__(self, other: "Timing") -> "Timing":
        return Timing(self.seconds + other.seconds, max(self.mib, other.mib))

    def __str__(self) -> str:
        return f"{self.seconds:.{2 if self.seconds >= 1 else 3}f} s, {self.mib:,.0f} MiB"


@dataclass
class Job:
    command: list[str]
    before: Callable[[], None] = lambda: None


def time_once(command: Sequence[str]) -> Timing:
    with open("stderr.txt", "w+b") as errors:
        start = time.perf_counter()
        child = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            sys.exit(f"{' '.join(command)} failed:\n{Path('stderr.txt').read_text(errors='replace')[-2000:]}")
    return Timing(seconds, usage.ru_maxrss / 1024)


def median_of(timings: Sequence[Timing]) -> Timing:
    return Timing(statistics.median(t.seconds for t in timings), max(t.mib for t in timings))


def in_turns(runs: int, *jobs: Job) -> list[Timing]:
    """The jobs alternate, so that a change in the machine's speed hits them alike."""
    timings: list[list[Timing]] = [[] for _ in jobs]
    for _ in range(runs):
        for job, own in zip(jobs, timings):
            if not own or own[0].seconds <= SLOW_SECONDS:
                job.before()
                own.append(time_once(job.command))
    return [median_of(own) for own in timings]


def remove(path: str) -> None:
    Path(path).unlink(missing_ok=True)


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def table(title: str, *headings: str) -> None:
    print(f"\n### {title}\n")
    row(*headings)
    print("|---" * len(headings) + "|", flush=True)


def compare(what: str, ours: Timing, theirs: Timing) -> None:
    ratio = ours.seconds / theirs.seconds
    row(what, ours, theirs, f"{ratio:.{2 if ratio >= 0.1 else 3}f}")
