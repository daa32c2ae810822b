"""Time and memory where the input is very large or very varied."""
import os
import shutil

from inputs import Bench
from timing import Job, compare, in_turns, remove, row, table

OF_STACKS = ["top", "stacks", "stacks --inverted", "export json", "export html", "export folded", "export pprof",
             "export speedscope", "export flamegraph", "export parquet -o parquet", "top --own server",
             "top --hide server+0x1*", "stacks --fold-recursion", "export pprof --hide server+0x1*",
             "diff 1 1 --inclusive --hide server+0x1*"]
COMMANDS = {
    "stacks": OF_STACKS,
    "branches": ["branches", "branches --by block", "export json", "export parquet -o parquet"],
    "forks": ["top --by pid", "export parquet -o parquet"],
    "pebs-50m": ["top --by symbol,tid", "stacks", "mem", "mem --by page", "mem --by cache_line", "sharing",
                 "export json", "export html"],
}


def memory(bench: Bench) -> None:
    table("Memory", "input", "`import`", "the command that takes most", "")
    for name, commands in COMMANDS.items():
        imported = in_turns(1, bench.importing(name))[0]
        timings = in_turns(1, *(bench.running(command, f"{name}.db") for command in commands))
        timing, command = max(zip(timings, commands), key=lambda pair: pair[0].mib)
        row(f"`{name}`", imported, f"`{command}`", timing)
        shutil.rmtree("parquet", ignore_errors=True)
        remove(f"{name}.db")
    remove("pebs-50m.data")


def many_recordings(bench: Bench) -> None:
    def change_copy() -> None:
        with open("copy.data", "ab") as copy:
            copy.write(b"\0")  # another content, with the same records
        os.sync()

    table("Many recordings", "on `pebs-1m`", "after 20 others", "alone", "ratio")
    remove("many.db")
    shutil.copy(bench.input("pebs-1m"), "copy.data")
    adding = Job([bench.perfdb, "import", "--binaries", ".", "-d", "many.db", "copy.data"], change_copy)
    in_turns(20, adding)
    compare("`import`", *in_turns(bench.runs, adding, bench.importing("pebs-1m")))
    compare("`mem`", *in_turns(8 * bench.runs, bench.running("mem", "many.db"), bench.running("mem", "pebs-1m.db")))
    remove("many.db")
    remove("copy.data")
