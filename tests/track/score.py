#!/usr/bin/env python3
"""Holds the blocks that perfdb found to a program's own account of them; see programs/churn.c.

usage: score.py ACCOUNT DATABASE

It prints how many samples lie in the program's blocks, how many of them got the right site, size and offset, and how
many got a wrong one.
"""
import sqlite3
import sys
from collections import defaultdict

PAGE = 4096


def main():
    by_page = defaultdict(list)
    for kind, site, *numbers in map(str.split, open(sys.argv[1])):
        if kind == "block":
            address, size, start, end = map(int, numbers)
            for page in range(address // PAGE, (address + size - 1) // PAGE + 1):
                by_page[page].append((site, address, size, start, end))
    total = right = wrong = 0
    query = "SELECT addr, time, alloc_site, alloc_offset, alloc_size FROM mem_samples WHERE addr"
    for address, time, site, offset, size in sqlite3.connect(sys.argv[2]).execute(query):
        for block in by_page[address // PAGE]:
            if 0 <= address - block[1] < block[2] and block[3] <= time <= block[4]:
                agrees = site is not None and (site.split()[0], address - offset, size) == block[:3]
                total, right, wrong = total + 1, right + agrees, wrong + (site is not None and not agrees)
    print(total, right, wrong)


if __name__ == "__main__":
    main()
