"""Holds `layout --advice` to gcc and clang, on random types.

usage: against_compilers.py SEED COMPILER build    writes `app`, and prints the samples to take: IP, offset, thread
       against_compilers.py SEED COMPILER check    follows each piece of advice, and compiles its promises as assertions
"""
import json
import os
import random
import re
import subprocess
import sys
from collections import Counter

SEED, COMPILER, STEP = int(sys.argv[1]), sys.argv[2].split(), sys.argv[3]
IS_CXX = "++" in COMPILER[0]
TYPES = 400 if os.environ.get("THOROUGH") else 60
SOURCE = "app.cpp" if IS_CXX else "app.c"
PRELUDE = """
#include <assert.h>
#include <stdalign.h>
#include <stddef.h>
#include <xmmintrin.h>
struct pair { long x, y; };
struct odd { int x; char y; };
struct __attribute__((packed)) tight { char x; long y; };
typedef long wide_long __attribute__((aligned(16)));
#ifdef __cplusplus
#include <atomic>
struct Empty {};
struct Plain { long x; char y; };
struct Built { Built(); long x; char y; };
struct Dynamic { virtual void run() {} int x; };
Built::Built() {}
Dynamic dynamic;
#endif
"""
NUMBERS = ["char {}", "char {}", "short {}", "int {}", "long {}", "long {}"]
OTHERS = ["double {}", "long double {}", "void *{}", "__m128 {}", "_Complex float {}", "__int128 {}", "wide_long {}",
          "alignas(16) char {}", "alignas(32) int {}", "char {}[3]", "char {}[70]", "long {}[12]", "char {}[100]",
          "struct pair {}", "struct odd {}", "struct tight {}", "unsigned {} : 3", "unsigned long {} : 41",
          "unsigned char {} : 5", "union {{ int {0}; char {0}_too[6]; }}"]
OTHERS += (["std::atomic<pair> {}", "void (pair::*{})()", "int pair::*{}", "Empty {}"] if IS_CXX
           else ["_Atomic struct pair {}"])
BASES = ["", "", "", ": Empty", ": Plain", ": Built", ": Dynamic", ": Empty, Built", ": Plain, Dynamic",
         ": virtual Plain"]


class Type:
    def __init__(self, number, rng):
        self.name = f"t{number}"
        self.members = {f"m{i}": rng.choice(NUMBERS if i in (1, 2) or rng.random() < 0.4 else OTHERS).format(f"m{i}")
                        for i in range(rng.randint(3, 9))}
        numbers = [name for name, text in self.members.items() if text in [kind.format(name) for kind in NUMBERS]]
        self.is_contended = number % 5 == 0
        self.read = ["m1", "m2"] if self.is_contended else rng.sample(numbers, rng.randint(1, min(3, len(numbers))))
        self.trailing = rng.choice([None, None, None, "long tail[1]", "char tail[4]"])
        if self.trailing:
            self.members["tail"] = self.trailing
        attribute = rng.choice([""] * 9 + ["__attribute__((aligned(32)))"])
        self.head = f"{attribute} {self.name} {rng.choice(BASES) if IS_CXX else ''}"

    def declare(self, order, name=None, aligned=None):
        body = " ".join(f"{'alignas(64) ' if member == aligned else ''}{self.members[member]};" for member in order)
        return f"struct {self.head.replace(self.name, name or self.name)} {{ {body} }};\n"


def build(types):
    with open(SOURCE, "w") as out:
        out.write(PRELUDE + "int main(void) { return 0; }\n")
        for t in types:
            out.write(t.declare(t.members) + f"struct {t.name} whole_{t.name};\n")
            groups = [[member] for member in t.read] if t.is_contended else [t.read]
            for thread, group in enumerate(groups, t.is_contended):
                reads = "".join(f"sum += p->{member}; " for member in group)
                head = f"long read_{t.name}_{thread}(volatile struct {t.name} *p)"
                out.write(f'{head} __asm__("read_{t.name}_{thread}");\n{head} {{ long sum = 0; {reads}return sum; }}\n')
    subprocess.run([*COMPILER, "-O1", "-g", "-w", "-o", "app", SOURCE], check=True)
    listing = subprocess.check_output(["objdump", "-d", "--no-show-raw-insn", "app"], text=True)
    first_access = r"<read_t(\d+)_(\d)>:\n(?:.*\n)*? +(\w+):.*?(0x\w+)?\(%rdi\)"
    for number, thread, ip, offset in re.findall(first_access, listing):
        print(f"0x{ip}", int(number) * 4096 + int(offset or "0", 16), thread)


def line_of(name, member):
    return f"offsetof(struct {name}, {member}) / 64"


def follow(t, advice, name):
    """The changed type, and what must hold for it."""
    listed = [member for member in advice["members"].split(", ") if not member.endswith("_too")]
    rest = [member for member in t.members if member not in listed]
    if advice["advice"] == "separate":
        aligned = re.search(r"align (\w+) to 64 bytes", advice["change"])[1]
        return t.declare(t.members, name, aligned), [f"{line_of(name, 'm1')} != {line_of(name, 'm2')}"]
    first = re.findall(r"right after (\w+)", advice["change"])
    grouped = first + listed + [member for member in rest if member not in first]
    order = {"pack": listed, "split_cold": rest, "group_hot": grouped}[advice["advice"]]
    assert advice["advice"] == "split_cold" or sorted(order) == sorted(t.members), advice
    assert set(t.read) <= set(order), f"a member that is read is split off: {advice}"
    assert not t.trailing or order[-1] == "tail", f"the trailing array moves: {advice}"
    sizes = re.findall(r"the type takes (\d+) byte", advice["evidence"])
    promises = [f"sizeof(struct {name}) == {size}" for size in sizes]
    if advice["advice"] != "split_cold":
        promises.append(f"alignof(struct {name}) == alignof(struct {t.name})")
    if "would lie on 1 cache line" in advice["evidence"]:
        promises += [f"{line_of(name, member)} == {line_of(name, t.read[0])}" for member in t.read]
    return t.declare(order, name), promises


def check(types):
    text, counts = PRELUDE, Counter()
    for t in types:
        text += t.declare(t.members)
        rows = subprocess.check_output(["perfdb", "layout", "-q", t.name, "--advice", "--format", "json"])
        for advice in json.loads(rows):
            counts[advice["advice"]] += 1
            declaration, promises = follow(t, advice, f"{t.name}_{advice['advice']}")
            text += declaration + "".join(f'static_assert({promise}, "{advice["change"]}");\n' for promise in promises)
    with open(SOURCE, "w") as out:
        out.write(text)
    for compiler in ("g++", "clang++") if IS_CXX else ("gcc", "clang"):
        subprocess.run([compiler, "-fsyntax-only", "-w", SOURCE], check=True)
    print(dict(sorted(counts.items())))
    assert len(counts) >= (3 if "-gdwarf-4" in COMPILER else 4), "some kind of advice was never given"


rng = random.Random(SEED)
(build if STEP == "build" else check)([Type(number, rng) for number in range(TYPES)])
