"""Holds `diagnose` to programs whose ailment is known, and its gains to what their cures save."""
import json
import os
import statistics
import subprocess
from pathlib import Path
from typing import Any

from inputs import ROOT, Bench
from real_programs import MORE_PROGRAMS, PROGRAMS, build, build_cured
from timing import compare, in_turns, remove, row, table

AILMENTS = ROOT / "bench/ailments"
Finding = dict[str, Any]


def heading(source: Path) -> tuple[str, list[str]]:
    """The finding that is expected, and the compiler."""
    finding, _, compiler = source.read_text().partition("\n")[0].removeprefix("// ").rpartition(": ")
    return finding, compiler.split()


def compiled(source: Path, is_cured: bool) -> str:
    binary = Path("ailments", source.stem + "-cured" * is_cured)
    cure = ["--cfg", "cured"] if source.suffix == ".rs" else ["-DCURED=1"]
    binary.parent.mkdir(exist_ok=True)
    if not binary.exists() or binary.stat().st_mtime < source.stat().st_mtime:
        subprocess.run([*heading(source)[1], "-g", *cure * is_cured, "-o", binary, source,
                        *(["-A", "warnings"] if source.suffix == ".rs" else ["-pthread", "-w"])], check=True)
    return f"./{binary}"


def cpu_seconds(*command: str) -> float:
    usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)[2]
    return float(usage.ru_utime + usage.ru_stime)


def measured_gain(before: list[str], after: list[str], runs: int) -> float:
    return statistics.median(1 - cpu_seconds(*after) / cpu_seconds(*before) for _ in range(runs))


def findings_of(bench: Bench, *command: str) -> list[Finding]:
    remove("ailment.db")
    subprocess.run([bench.perfdb, "record", "-q", "-d", "ailment.db", "-o", "ailment.data", "--", *command],
                   stdout=subprocess.DEVNULL, check=True)
    found: list[Finding] = json.loads(subprocess.check_output([bench.perfdb, "diagnose", "-q", "-d", "ailment.db",
                                                               "--format", "json"]))
    return found


def is_right(source: Path, finding: Finding) -> bool:
    return bool(finding["finding"] == heading(source)[0] and Path(finding["file"] or "").name == source.name
                and finding["line"] and "AILING" in source.read_text().splitlines()[finding["line"] - 1])


def try_ailing(bench: Bench, half: str) -> None:
    table(f"Ailing programs: {half}", "program", "ailment", "first finding", "predicted", "measured")
    right, within, widths = 0, 0, []
    sources = sorted((AILMENTS / half).iterdir())
    for source in sources:
        gain = measured_gain([compiled(source, False)], [compiled(source, True)], bench.runs)
        first = next(iter(findings_of(bench, compiled(source, False))), None)
        if not first:
            row(source.name, heading(source)[0], "none", "", f"{gain:.0%}")
            continue
        right += is_right(source, first)
        within += first["gain_low"] <= gain <= first["gain_high"]
        widths.append(first["gain_high"] - first["gain_low"])
        row(source.name, heading(source)[0],
            "right" if is_right(source, first) else f"{first['finding']}, line {first['line']}",
            f"{first['gain_low']:.0%} to {first['gain_high']:.0%}", f"{gain:.0%}")
    print(f"\nOf {len(sources)}, {right} have the right kind and line, and {within} a gain in the range. "
          f"The median range is {100 * statistics.median(widths):.0f} points wide.")


def diagnosing(bench: Bench) -> None:
    try_ailing(bench, "fitted")
    try_ailing(bench, "held_out")
    try_ailing(bench, "varied")
    table("Healthy programs", "program", "findings")
    for source in sorted((AILMENTS / "healthy").iterdir()):
        found = findings_of(bench, compiled(source, False))
        row(source.name, ", ".join(finding["finding"] for finding in found) or "none")


def following(bench: Bench) -> None:
    table("Real programs", "program", "rank", "finding", "in", "predicted", "measured")
    for program in (program for program in PROGRAMS + MORE_PROGRAMS if program.cure):
        build(program)
        cured = program.words(build_cured(program))
        pairs = [(cpu_seconds(*program.words()), cpu_seconds(*cured)) for _ in range(bench.runs)]
        gain = 1 - min(after for _, after in pairs) / min(before for before, _ in pairs)
        found = next((f for f in findings_of(bench, *program.words()) if f["symbol"] == program.ailing), None)
        if found:
            row(program.name, str(found["rank"]), found["finding"], found["symbol"],
                f"{found['gain_low']:.0%} to {found['gain_high']:.0%}", f"{gain:.0%}")
        else:
            row(program.name, "", "none", "", "", f"{gain:.0%}")


def diagnose_speed(bench: Bench) -> None:
    table("A diagnosis against one report", "on `pebs`", "`diagnose`", "`mem`", "ratio")
    jobs = [bench.running(report, bench.database("pebs")) for report in ("diagnose", "mem")]
    compare("", *in_turns(3 * bench.runs, *jobs))
