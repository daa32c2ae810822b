#!/usr/bin/env python3
"""Usage: try_completion.py SHARE_FOLDER

Types into a real bash and a real zsh, presses Tab, and checks the line that the installed completion makes.
`perfdb` is on PATH, and the current folder has a perf.db with a recording named "first run".
"""
import os
import pty
import select
import shlex
import signal
import sys
from pathlib import Path

WAIT_SECONDS = 60
CASES = {
    "perfdb imp": "perfdb import",
    "perfdb -d perf.db que": "perfdb -d perf.db query",
    "perfdb import --stit": "perfdb import --stitch-lbr",
    "perfdb info --stit": "perfdb info --stit",
    "perfdb import perf.d": "perfdb import perf.db",
    "perfdb top --format cs": "perfdb top --format csv",
    "perfdb top --weight=lat": "perfdb top --weight=latency",
    "perfdb export speed": "perfdb export speedscope",
    "perfdb export folded --exa": "perfdb export folded --exact",
    "perfdb annot": "perfdb annotate",
    "perfdb annotate --sou": "perfdb annotate --source",
    "perfdb stacks --ow": "perfdb stacks --own",
    "perfdb track --min-s": "perfdb track --min-size",
    "perfdb track -- sha256s": "perfdb track -- sha256sum",
    "perfdb track -- unknown perf.d": "perfdb track -- unknown perf.db",
    "perfdb track -- unknown --min-s": "perfdb track -- unknown --min-s",
    "perfdb remove fi": "perfdb remove 'first run'",
    "perfdb top -r fi": "perfdb top -r 'first run'",
    "perfdb -d other.db remove fi": "perfdb -d other.db remove fi",
}


def read_until(terminal: int, mark: bytes) -> bytes:
    seen = b""
    while mark not in seen:
        if not select.select([terminal], [], [], WAIT_SECONDS)[0]:
            sys.exit(f"the shell stopped answering after {seen!r}")
        seen += os.read(terminal, 4096)
    return seen


def count_failures(shell: list[str], setup: str) -> int:
    pid, terminal = pty.fork()
    if not pid:
        os.execvpe(shell[0], shell, {**os.environ, "TERM": "dumb", "HISTFILE": "/dev/null"})
    # The completed line is not run: Ctrl-A puts `show` before it.
    os.write(terminal, f"{setup}\n".encode())
    os.write(terminal, b"show() { printf '%s\\0' '' \"$@\"; printf '\\1'; }; show\n")
    read_until(terminal, b"\0\1")
    failures = 0
    for typed, wanted in CASES.items():
        os.write(terminal, f"{typed}\t\1show \n".encode())
        words = [word.decode() for word in read_until(terminal, b"\0\1").split(b"\0")[1:-1]]
        if words != shlex.split(wanted):
            print(f"{shell[0]}: `{typed}` became `{shlex.join(words)}`, not `{wanted}`")
            failures += 1
    os.kill(pid, signal.SIGKILL)
    os.waitpid(pid, 0)
    return failures


def main(share: str) -> None:
    bash_script = shlex.quote(f"{share}/bash-completion/completions/perfdb")
    zsh_folder = shlex.quote(str(next(Path(share).glob("zsh/*/_perfdb")).parent))
    failures = count_failures(["bash", "--norc", "-i"], f"source {bash_script}")
    failures += count_failures(["zsh", "-f", "-i"],
                               f"bindkey -e; fpath=({zsh_folder} $fpath); autoload compinit; compinit -uD")
    sys.exit(1 if failures else 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
