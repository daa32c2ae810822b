"""Counts the samples of perf.db on which another tool agrees. usage: compare.py lines|stacks PROGRAM"""
import json
import os
import sqlite3
import subprocess
import sys
from collections import defaultdict


def output(*command, text=""):
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


def position(file, line):
    return (os.path.normpath(file), line) if line else (None, None)


def lines(database, program):
    """The file, line and function of each inline level, for the samples in the program itself."""
    ours, addresses = defaultdict(list), {}
    for sample, address, symbol, file, line in database.execute(
            "SELECT sample_id, f.dso_addr, f.symbol, f.file, f.line FROM sample_frames f "
            "WHERE origin = 'sample' AND dso = ? ORDER BY sample_id, depth", [program]):
        addresses[sample] = address
        ours[sample].append((symbol, *position(file, line)))
    answers = output("llvm-addr2line", "-i", "-f", "--output-style=JSON", "-e", program,
                     text="".join(f"{address:#x}\n" for address in addresses.values()))
    chains = [json.loads(answer)["Symbol"] for answer in answers.splitlines()]
    mangled = sorted({frame["FunctionName"] for chain in chains for frame in chain})
    plain = dict(zip(mangled, output("c++filt", "-p", "-i", text="\n".join(mangled) + "\n").splitlines()))
    for sample, chain in zip(addresses, chains):
        theirs = [(plain[frame["FunctionName"]], *position(frame["FileName"], frame["Line"])) for frame in chain]
        # The outermost name comes from the symbol table, where aliases and PLT stubs make it a matter of choice.
        yield ours[sample][:-1] + [ours[sample][-1][1:]], theirs[:-1] + [theirs[-1][1:]]


def stacks(database, _):
    """The binary and offset of each frame. perf shows a return address less one."""
    ours = defaultdict(list)
    for time, dso, offset, depth in database.execute(
            "SELECT time, f.dso, f.dso_offset, origin != 'sample' FROM samples JOIN sample_frames f USING (sample_id) "
            "WHERE NOT inlined ORDER BY sample_id, depth"):
        ours[time].append((f"({dso})", (offset or 0) - depth))
    for sample in output("perf", "script", "-i", "perf.data", "--no-inline", "--ns", "-F", "time,ip,dso"
                         ).strip().split("\n\n"):
        time, *frames = (line.split() for line in sample.strip().splitlines())
        theirs = [(dso, int(offset, 16)) for offset, dso in frames if dso != "([unknown])"]
        yield ours[int(time[0].replace(".", "").rstrip(":"))], theirs


def main():
    pairs = list({"lines": lines, "stacks": stacks}[sys.argv[1]](sqlite3.connect("perf.db"), sys.argv[2]))
    different = [pair for pair in pairs if pair[0] != pair[1]]
    print(len(pairs) - len(different), "of", len(pairs), "samples agree")
    for ours, theirs in different[:3]:
        print(f"# ours   {ours}\n# theirs {theirs}"[:1500])


main()
