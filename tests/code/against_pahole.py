#!/usr/bin/env python3
"""Holds `perfdb layout` on perf.db to pahole, for each struct of a binary.

usage: against_pahole.py BINARY

pahole counts holes from a bit-field's whole storage unit, so in a struct that has one only the members are compared.
"""
import json
import re
import subprocess
import sys

MEMBER = re.compile(r"\t(?:struct (?P<inner>\w+) +(?=\w))?.*?(?P<name>\w+)(?:\[\d+\])*(?::(?P<bits>\d+))?"
                    r"(?: __attribute__\S+)?;\s+/\* +(?P<offset>\d+)(?:: *(?P<bit>\d+))? +(?P<size>\d+) \*/")


def output_of(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def read_struct(body, known):
    """Its size, its leaves, and the bytes of its holes or else None."""
    size = int(re.search(r"/\* size: (\d+)", body)[1])
    leaves, holes, end, has_bits = [], set(), 0, False
    for line in body.splitlines():
        if member := MEMBER.match(line):
            start = int(member["offset"])
            end = start + int(member["size"])
            if member["bits"]:
                first, has_bits = 8 * start + int(member["bit"]), True
                leaves.append((member["name"], first // 8, (first % 8 + int(member["bits"]) + 7) // 8))
            elif member["inner"]:
                _, inner_leaves, inner_holes = known[member["inner"]]
                leaves += [(f"{member['name']}.{name}", start + at, length) for name, at, length in inner_leaves]
                holes |= {start + at for at in inner_holes or ()}
                has_bits |= inner_holes is None
            else:
                leaves.append((member["name"], start, end - start))
        elif hole := re.search(r"XXX (\d+) bytes? hole|/\* padding: (\d+)", line):
            holes |= set(range(end, end + int(hole[1] or hole[2])))
    return size, leaves, None if has_bits else holes


def main():
    known = {}
    sizes = {row["data_type"]: row["type_size"] for row in json.loads(output_of("perfdb", "layout", "--format=json"))}
    structs = dict(re.findall(r"^struct (\w+) {\n(.*?)^}", output_of("pahole", sys.argv[1]), re.M | re.S))
    for name in sorted(structs):
        size, leaves, holes = known[name] = read_struct(structs[name], known)
        rows = json.loads(output_of("perfdb", "layout", "-q", name, "--format=json"))
        found = (sizes[name], [(row["member"], row["type_offset"], row["size"]) for row in rows if row["member_type"]],
                 {row["type_offset"] + i for row in rows if not row["member"] for i in range(row["size"])})
        if found != (size, leaves, found[2] if holes is None else holes):
            sys.exit(f"{name}:\n{structs[name]}\npahole: {known[name]}\nperfdb: {found}")
    print(len(known), "structs,", sum(len(leaves) for _, leaves, _ in known.values()), "fields and",
          sum(len(holes or ()) for _, _, holes in known.values()), "bytes of holes agree")


if __name__ == "__main__":
    main()
