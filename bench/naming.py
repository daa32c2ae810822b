"""How many accesses of real programs and of a real kernel get a name, and how many of those their blocks contradict."""
import os
import random
import re
import shutil
import sqlite3
import subprocess
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

from inputs import Bench
from real_programs import PROGRAMS, Program, build
from timing import remove, row, table

OF_STACK = re.compile(r"\(%rsp|^(push|pop|ret|leave)")
KERNEL_CODE = re.compile(r"^(?!.*/(drivers|arch|include)/).*/(net|kernel/sched|mm)/")
KINDS = ("a field or variable", "a buffer by its field or static pointer", "a buffer by a local variable", "unnamed")
LARGEST_OBJECT = 4096


class Named(NamedTuple):
    field: str
    type: str
    offset: int


class Place(NamedTuple):
    stack: int
    size: int
    offset: int


def disassemble(binary: Path) -> list[dict[int, str]]:
    """Each function's instructions, by objdump."""
    functions: list[dict[int, str]] = []
    listing = subprocess.check_output(["objdump", "-d", "-j", ".text", "--no-show-raw-insn", binary], text=True)
    for line in listing.splitlines():
        address, tab, instruction = line.partition(":\t")
        if line.endswith(">:"):
            functions.append({})
        elif tab:
            functions[-1][int(address, 16)] = instruction
    return functions


def kind_of(field: str | None, data_type: str | None, variable: str | None) -> str:
    if variable or (field and (field.startswith(f"{data_type}.") or not field.endswith("]"))):
        return KINDS[0]
    return KINDS[3] if not field else KINDS[2] if re.fullmatch(r"[^.]*::[^.]*", field) else KINDS[1]


def record(bench: Bench, program: Program, tracks: bool) -> sqlite3.Connection:
    """CPython's own pools would hide its objects from `track`."""
    remove("naming.db")
    subprocess.run([bench.perfdb, "record", "-q", "-d", "naming.db", "-o", "naming.data", *["--track"] * tracks, "--",
                    *program.words()], env={**os.environ, **({"PYTHONMALLOC": "malloc"} if tracks else {})},
                   stdout=subprocess.DEVNULL, check=True)
    shutil.rmtree("perf.allocations", ignore_errors=True)
    return sqlite3.connect("naming.db")


def count_kinds(database: sqlite3.Connection, binary: Path) -> Counter[str]:
    code = {address: text for function in disassemble(binary) for address, text in function.items()}
    rows = database.execute("SELECT dso_addr + access_ip - ip, data_field, data_type, data_symbol "
                            "FROM inferred_accesses "
                            "WHERE dso = ? AND data_mapping IS NOT '[stack]'", (str(binary),))
    return Counter(kind_of(*names) for address, *names in rows if not OF_STACK.search(code.get(address, "")))


def count_contradicted(accesses: list[tuple[Place, Named]], shapes: dict[str, list[int]]) -> int:
    """An object must lie in its block and be aligned, and one place of like blocks must go by one name."""
    votes: dict[Place, Counter[str]] = defaultdict(Counter)
    count = 0
    for place, name in accesses:
        start = place.offset - name.offset
        last_field, alignment = shapes[name.type]
        if start < 0 or start + last_field > place.size or start % alignment:
            count += 1
        elif place.size <= LARGEST_OBJECT:
            votes[place][name.field.rsplit(".", 1)[1]] += 1
    return count + sum(sum(names.values()) - max(names.values()) for names in votes.values())


def judge(database: sqlite3.Connection, binary: Path) -> tuple[int, int, int]:
    """How many names could be judged, how many are contradicted, and how many would be if they were shuffled."""
    shapes = {name: shape for name, *shape in database.execute(
        "SELECT data_type, max(type_offset), "
        "max(iif(size IN (2, 4, 8) AND member_type NOT GLOB '*]', size, 1)) FROM type_fields GROUP BY 1")}
    accesses = [(Place(*values[:3]), Named(*values[3:])) for values in database.execute(
        "SELECT alloc_stack_id, alloc_size, alloc_offset, data_field, data_type, type_offset FROM inferred_accesses "
        "WHERE dso = ? AND allocation_id AND type_source = 'instruction' AND data_field NOT GLOB '*]*' "
        "AND instr(data_field, data_type || '.') = 1", (str(binary),))]
    shuffled = random.Random(1).sample([name for _, name in accesses], len(accesses))
    return (len(accesses), count_contradicted(accesses, shapes),
            count_contradicted([(place, name) for (place, _), name in zip(accesses, shuffled)], shapes))


def percent(part: int, whole: int) -> str:
    return f"{100 * part / whole:.1f}%" if whole else "-"


def shares(kinds: Counter[str]) -> list[str]:
    total = sum(kinds.values())
    return [f"{total:,}", percent(total - kinds["unnamed"], total),
            *(percent(kinds[kind], total) for kind in KINDS[:3])]


def count_kernel_kinds(bench: Bench) -> Counter[str]:
    """One generated sample at each instruction of the network, scheduler and memory code that has a memory operand."""
    if not Path("kernel").exists():
        needs = subprocess.check_output(["apt-cache", "depends", "linux-image-cloud-amd64-dbg"], text=True)
        subprocess.run(["apt-get", "-qq", "download", needs.split()[-1]], check=True)
        subprocess.run(["dpkg-deb", "-x", max(Path().glob("linux-image-*.deb")), "kernel"], check=True)
    image = max(Path("kernel/usr/lib/debug/boot").glob("vmlinux-*"))
    functions = [function for function in disassemble(image) if function]
    files = subprocess.check_output(["llvm-addr2line", "-e", image], text=True,
                                    input="\n".join(hex(min(function)) for function in functions)).splitlines()
    addresses = []
    for function, file in zip(functions, files):
        has_frame = "mov    %rsp,%rbp" in function.values()
        addresses += [f"{address:x}\n" for address, text in function.items()
                      if KERNEL_CODE.search(file) and re.search(r"\(|%gs:", text) and not OF_STACK.search(text)
                      and not re.search(r"\blea\b|\bnop", text) and not (has_frame and "(%rbp" in text)]
    build_id = re.findall(r"Build ID: (\w+)", subprocess.check_output(["readelf", "-n", image], text=True))[0]
    subprocess.run([bench.build / "bench/bench-generate-kernel", build_id, "naming.data"], input="".join(addresses),
                   text=True, check=True)
    remove("naming.db")
    subprocess.run([bench.perfdb, "import", "-q", "-d", "naming.db", "--vmlinux", image, "naming.data"], check=True)
    rows = sqlite3.connect("naming.db").execute("SELECT data_field, data_type, data_symbol FROM mem_samples")
    return Counter(kind_of(*names) for names in rows)


def naming(bench: Bench) -> None:
    table("Named accesses", "program", "accesses", "named", *KINDS[:3], "judged", "contradicted", "if shuffled")
    for program in PROGRAMS:
        build(program)
        binary = program.folder / program.binary
        kinds = count_kinds(record(bench, program, False), binary)
        judged, contradicted, if_shuffled = judge(record(bench, program, True), binary)
        row(program.name, *shares(kinds), f"{judged:,}", percent(contradicted, judged), percent(if_shuffled, judged))
    row("Linux", *shares(count_kernel_kinds(bench)), "-", "-", "-")
