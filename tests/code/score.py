#!/usr/bin/env python3
"""Holds the fields that perfdb named to a program's own account of its layout; see programs/layout.h.

usage: score.py LAYOUT DATABASE [--verbose]

It prints how many samples lie in the program's objects, and the percentages of them that got the right field and a
wrong one. A line `inner TYPE OFFSET INNER` says that the field may also be named from the struct INNER there. The
name of a library's own field, such as a string's pointer, is true but not the user's, and counts as neither. Nor
does the name of a buffer, which is that of a pointer and does not start with the data's type.
"""
import bisect
import re
import sqlite3
import sys
from collections import Counter, defaultdict

WIDEST_ACCESS = 16


def without_indexes(path):
    return re.sub(r"\[[^]]*\]", "", path)


class Layout:
    def __init__(self, lines):
        self.fields, self.inner, self.objects = defaultdict(list), defaultdict(list), []
        for kind, *words in map(str.split, lines):
            if kind == "field":
                self.fields[words[0]].append((int(words[1]), int(words[2]), without_indexes(words[3])))
            elif kind == "inner":
                self.inner[words[0]].append((int(words[1]), words[2]))
            elif kind == "object":
                self.objects.append((int(words[1]), int(words[2]), int(words[3]), words[0]))
        self.objects.sort()

    def names_in(self, type_name, offset):
        names = {f"{type_name}.{path}" for start, size, path in self.fields[type_name] if 0 <= offset - start < size}
        return names.union(*(self.names_in(inner, offset - start) for start, inner in self.inner[type_name]))

    def names_at(self, address):
        start, size, count, type_name = self.objects[bisect.bisect(self.objects, (address + 1,)) - 1]
        return self.names_in(type_name, (address - start) % size) if 0 <= address - start < size * count else set()


def judge(member, names):
    if member is None:
        return "unnamed"
    if member.startswith(("std::", "core::", "alloc::", "(")):
        return "library"
    return "right" if without_indexes(member).split("|")[0] in names else "wrong"


def main():
    layout = Layout(open(sys.argv[1]))
    verdicts, misses = Counter(), Counter()
    query = "SELECT addr, data_member, symbol, dso_addr, field_problem, data_type FROM mem_samples WHERE addr"
    for address, member, symbol, code, problem, data_type in sqlite3.connect(sys.argv[2]).execute(query):
        member = member if member and member.startswith(f"{data_type}.") else None
        names = layout.names_at(address)
        if names and address % 4096 == 0:  # a wide access may have begun in a field on the page before
            names = names.union(*(layout.names_at(address - back) for back in range(1, WIDEST_ACCESS)))
        # An address outside all objects is padding or a container's own, and is wrongly named as the user's field.
        verdict = judge(member, names) if names else "wrong" if (member or "").split(".")[0] in layout.fields else None
        if verdict and (names or address % 4096):  # an access across two pages may fault at the second
            verdicts[verdict] += 1
            misses[verdict, (symbol or "")[:50], hex(code or 0), member or problem or "buffer",
                   min(names, default="")] += 1
    total = sum(verdicts.values())
    print(total, *(f"{100 * verdicts[verdict] / max(total, 1):.2f}" for verdict in ("right", "wrong")))
    if "--verbose" in sys.argv:
        for miss, count in [item for item in misses.most_common() if item[0][0] != "right"][:6]:
            print(f"  {100 * count / total:.1f}%", *(word[:70] for word in miss))


if __name__ == "__main__":
    main()
