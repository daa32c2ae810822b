"""
perf2bolt and llvm-profgen can also read a perf.data through `perf script`. From perfdb's exports they must
make the profile that they make that way, for every kind of executable.
"""
import os
import pathlib
import re
import unittest

from support import WORK, import_traced, needs_tracer, perfdb, run

LLVM = pathlib.Path(os.environ.get("LLVM_BIN", "/usr/lib/llvm-16/bin"))
LINKS = {
    "bfd-pie": ["-fuse-ld=bfd", "-fPIE", "-pie"],
    "bfd-fixed": ["-fuse-ld=bfd", "-fno-PIE", "-no-pie"],
    "lld-pie": ["-fuse-ld=lld", "-fPIE", "-pie"],
    "lld-fixed": ["-fuse-ld=lld", "-fno-PIE", "-no-pie"],
}
CALLS = {"every_round": 300, "every_third_round": 100, "called_back": 10}


def lines_of(name):
    return sorted((WORK / name).read_text().splitlines())


@needs_tracer
class Optimizers(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        for name, flags in LINKS.items():
            import_traced(name, "-Wl,--emit-relocs", *flags)

    def test_perf2bolt(self):
        for name in LINKS:
            with self.subTest(name):
                perfdb(name, "export", "bolt", "--dso", name, "-o", "ours.bolt")
                run(LLVM / "perf2bolt", name, "--pa", "-p", "ours.bolt", "-o", "ours.fdata")
                edges = [line.split() for line in lines_of("ours.fdata")]
                for function, calls in CALLS.items():
                    entries = [int(edge[7]) for edge in edges if edge[4].split("/")[0] == function and edge[5] == "0"]
                    self.assertEqual(sum(entries), calls, function)
                # By itself, perf2bolt 16 finds no branch in lld's PIE. GNU ld's has the same functions.
                twin = "bfd-pie" if name == "lld-pie" else name
                run(LLVM / "perf2bolt", twin, "-p", f"{twin}.data", "-o", "theirs.fdata")
                self.assertEqual(lines_of("ours.fdata"), lines_of("theirs.fdata"))

    def test_llvm_profgen(self):
        for name in LINKS:
            with self.subTest(name):
                profgen = [LLVM / "llvm-profgen", "--binary", name, "--format=text"]
                perfdb(name, "export", "llvm-profgen", "--dso", name, "-o", "ours.raw")
                run(*profgen, "--unsymbolized-profile", "ours.raw", "--output", "ours.prof")
                profile = (WORK / "ours.prof").read_text()
                for function, calls in CALLS.items():
                    self.assertRegex(profile, re.compile(rf"^{function}:\d+:{calls}$", re.MULTILINE))
                script = run("perf", "script", "-i", f"{name}.data", "--show-mmap-events", "-F", "ip,brstack")
                (WORK / "script.txt").write_text(script)
                run(*profgen, "--perfscript", "script.txt", "--output", "theirs.prof")
                self.assertEqual(profile, (WORK / "theirs.prof").read_text())
