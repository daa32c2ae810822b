"""Builds real programs from Debian's sources, with -O2 -g, and tells how to run each on its work in bench/real/."""
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from inputs import ROOT

WORK = ROOT / "bench/real"
NEEDED_PACKAGES = ["dpkg-dev", "make", "tcl", "libevent-dev", "librust-petgraph-dev"]


@dataclass
class Program:
    name: str
    package: str  # Debian's source package; empty if the build needs none
    build: str    # a shell script, run in the source's folder
    binary: str   # from that folder
    command: str  # `{}` stands for the binary
    cure: str = ""  # a shell script that follows a finding of `diagnose`
    ailing: str = ""  # the function of that finding

    @property
    def folder(self) -> Path:
        return Path("real", self.name.lower()).resolve()

    def words(self, folder: Path | None = None) -> list[str]:
        return [word.format((folder or self.folder) / self.binary, work=WORK) for word in self.command.split()]


PROGRAMS = [
    Program("Lua", "lua5.4",
            """echo '#define DEB_HOST_MULTIARCH ""' > src/lua5.4-deb-multiarch.h
            cc -O2 -g -DLUA_USE_POSIX -o lua $(ls src/*.c | grep -v luac.c) -lm""",
            "lua", "{} {work}/work.lua",
            """sed -i 's/tb->nuse >= tb->size)/tb->nuse >= tb->size \\/ 4)/' src/lstring.c
            sed -i 's/g->strt.size \\/ 4/g->strt.size \\/ 16/' src/lgc.c""", "internshrstr"),
    Program("SQLite", "sqlite3",
            """[ -e sqlite3.c ] || { ./configure --disable-tcl && make sqlite3.c shell.c; }
            cc -O2 -g -o sqlite3 sqlite3.c shell.c -lm""",
            "sqlite3", "{} -init {work}/work.sql :memory: .quit"),
    Program("LevelDB", "leveldb",
            """c++ -O2 -g -DNDEBUG -DLEVELDB_PLATFORM_POSIX -DLEVELDB_HAS_PORT_CONFIG_H=0 -I. -Iinclude -pthread \
                -o store "$WORK/store.cc" helpers/memenv/memenv.cc \
                $(ls db/*.cc table/*.cc util/*.cc | grep -vE 'test|windows|leveldbutil')""",
            "store", "{}"),
    Program("memcached", "memcached",
            """[ -e Makefile ] || ./configure CFLAGS='-O2 -g' --disable-docs --disable-coverage
            make -j"$(nproc)" memcached""",
            "memcached", "/usr/bin/python3 {work}/cache_client.py {}",
            "sed -i 's/HASHPOWER_DEFAULT 16/HASHPOWER_DEFAULT 22/' memcached.h", "assoc_find"),
    Program("CPython", "python3.11",
            """[ -e Makefile ] || ./configure OPT='-O2 -g -DNDEBUG -fwrapv' --without-ensurepip
            printf '*static*\\n_json _json.c\\n' > Modules/Setup.local
            make Makefile && make -j"$(nproc)" python pybuilddir.txt""",
            "python", "{} -S {work}/work.py"),
    Program("petgraph", "",
            """cp -rn "$WORK"/graph/. .
            cargo build --release --offline --config 'source.crates-io.replace-with="debian"' \
                --config 'source.debian.directory="/usr/share/cargo/registry"'""",
            "target/release/graph", "{}",
            "sed -i 's/^    for (from, to, length) in list/    list.sort_unstable();\\n&/' src/main.rs\n"
            "sed -i 's/let list/let mut list/' src/main.rs",
            "graph::main::{{closure}}"),
]


# Only their findings are followed.
MORE_PROGRAMS = [
    Program("mawk", "mawk",
            """[ -e Makefile ] || ./configure CFLAGS='-O2 -g'
            make -j"$(nproc)" """,
            "mawk", "{} -f {work}/work.awk",
            "sed -i 's/MAX_AVE_LIST_LENGTH   12/MAX_AVE_LIST_LENGTH 1/' array.c", "find_by_sval"),
    Program("xz", "xz-utils",
            """[ -e Makefile ] || ./configure CFLAGS='-O2 -g' --disable-shared --disable-nls --disable-doc
            make -j"$(nproc)" """,
            "src/xz/xz", "{} -9 -T1 -c /usr/bin/python3.11",
            r"""sed -i -e '1i #define _GNU_SOURCE\n#include <sys/mman.h>' \
                -e 's/ptr = [mc]alloc(.*size);/{ & madvise((void *)((size_t)ptr \& -4096), size, MADV_HUGEPAGE); }/' \
                src/liblzma/common/common.c""", "lzma_mf_bt4_find"),
]


def apt_get(*words: str, folder: str = ".") -> None:
    """With lists of its own, of the sources that belong to this machine's first repository of Debian's."""
    home = Path("apt").resolve()
    options = ["-qq", "-o", "Dir::Etc::sourcelist=/dev/null", "-o", f"Dir::Etc::sourceparts={home}",
               "-o", f"Dir::State::lists={home}/lists", "-o", f"Dir::Cache={home}"]
    if not (home / "lists/partial").exists():
        known = subprocess.check_output(["apt-get", "indextargets", "--format", "$(REPO_URI) $(RELEASE)"], text=True)
        (home / "lists/partial").mkdir(parents=True)
        (home / "sources.list").write_text(f"deb-src {re.findall(r'(?m)^.+ [a-z]+$', known)[0]} main\n")
        subprocess.run(["apt-get", *options, "update"], check=True)
    subprocess.run(["apt-get", *options, *words], check=True, cwd=folder, stdout=sys.stderr)


def compile_in(program: Program, folder: Path) -> None:
    with open(folder / "build.log", "w") as log:
        subprocess.run(["bash", "-ec", program.build], cwd=folder, env={**os.environ, "WORK": str(WORK)}, check=True,
                       stdout=log, stderr=log)


def build(program: Program) -> None:
    if (program.folder / program.binary).exists():
        return
    program.folder.parent.mkdir(exist_ok=True)
    if program.package and not program.folder.exists():
        apt_get("source", "--download-only", program.package, folder="real")
        subprocess.run(["dpkg-source", "-q", "-x", max(Path("real").glob(f"{program.package}_*.dsc")), program.folder],
                       check=True, stdout=sys.stderr)
    program.folder.mkdir(exist_ok=True)
    compile_in(program, program.folder)


def build_cured(program: Program) -> Path:
    """Returns the folder of a copy that has the cure."""
    folder = program.folder.with_name(f"{program.folder.name}-cured")
    if not folder.exists():
        subprocess.run(["cp", "-a", program.folder, folder], check=True)
        subprocess.run(["bash", "-ec", program.cure], cwd=folder, check=True)
        compile_in(program, folder)
    return folder
