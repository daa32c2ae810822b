"""How often the gate of `diff` is wrong, on fresh recordings of a real program."""
import json
import subprocess

from inputs import ROOT, Bench
from timing import remove, row, table

TRIALS, RUNS, REGRESSED = 20, 5, 3
BUILDS = {"main": "100", "same": "100", "slower": "120"}


def record_trial(bench: Bench, database: str) -> None:
    """The builds take turns, as they should in CI."""
    remove(database)
    for run in range(RUNS):
        for build, percent in BUILDS.items():
            bench.record("gate.data", "-F 10000 -N --no-bpf-event --buildid-mmap", "./gate-program", percent)
            subprocess.run([bench.perfdb, "import", "-q", "-d", database, "--no-source", "--name", f"{build}{run}",
                            "--label", f"build={build}", "gate.data"], check=True)


def failed_rows(bench: Bench, database: str, old: str, new: str) -> list[str]:
    gate = subprocess.run([bench.perfdb, "diff", old, new, "-q", "-d", database, "--format", "json",
                           "--fail-above", "5", "--fail-status", str(REGRESSED)], capture_output=True, check=False)
    if gate.returncode != REGRESSED:
        gate.check_returncode()
    return [each["symbol"] for each in json.loads(gate.stdout) if each["failed"]]


def gate(bench: Bench) -> None:
    subprocess.run(["cc", "-O2", ROOT / "bench/gate_program.c", "-o", "gate-program"], check=True)
    databases = [f"gate-{trial}.db" for trial in range(TRIALS)]
    for database in databases:
        record_trial(bench, database)
    table(f"`diff --fail-above 5`, in {TRIALS} trials", "runs a side", "false alarms", "caught `hash`, 20% slower")
    for runs, side in ((1, "{}0"), (RUNS, "build={}")):
        old, same, slower = map(side.format, BUILDS)
        row(runs, sum(bool(failed_rows(bench, database, old, same)) for database in databases),
            sum("hash" in failed_rows(bench, database, old, slower) for database in databases))
