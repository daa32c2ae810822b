"""`perfdb serve`: how long a click takes in a browser, and eight clients beside imports."""
import json
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import Iterator, NamedTuple
from urllib.parse import urlencode, urlsplit

from against_release import build_release
from inputs import ROOT, Bench
from timing import in_turns, remove, row, table

TOKEN = "bench"
CLIENTS = 8
MINUTES = 10
SECONDS_BETWEEN_WRITES = 3
# Without a recording they count all, so their answers change with each import and removal.
QUESTIONS: list[tuple[str, dict[str, str]]] = [
    ("top", {"by": "symbol,tid"}), ("mem", {"by": "symbol,level"}), ("mem", {"by": "recording,level"}),
    ("mem", {"by": "symbol", "filter": "latency=200-"}), ("stacks", {"min-share": "1"}), ("sharing", {}),
    ("export/heatmap", {}), ("query", {})]
SQL = "SELECT recording_id, count(*), sum(latency) FROM mem_samples WHERE level = 'RAM' GROUP BY 1"


class Server(NamedTuple):
    url: str
    pid: int


@contextmanager
def serving(program: str, database: str) -> Iterator[Server]:
    with subprocess.Popen([program, "serve", "-q", "--port", "0", "-d", database], stdout=subprocess.PIPE,
                          text=True, env={**os.environ, "PERFDB_TOKEN": TOKEN}) as process:
        try:
            assert process.stdout
            yield Server(process.stdout.readline().strip(), process.pid)
        finally:
            process.terminate()


def time_clicks(program: str, database: str) -> dict[str, list[float]]:
    with serving(program, database) as server:
        times: dict[str, list[float]] = json.loads(subprocess.check_output(
            ["node", ROOT / "bench/clicks.js", shutil.which("chromium") or "chromium", f"{server.url}&tab=explore",
             "1"]))
    return times


def clicks(bench: Bench) -> None:
    subprocess.run([ROOT / "scripts/install-packages", "chromium", "fonts-dejavu-core"], check=True)
    subprocess.run([ROOT / "scripts/install-node-packages"], check=True)
    release = build_release(bench.release)
    for name in "pebs", "shop":
        sides = [(bench.perfdb, bench.database(name)), (release, "earlier.db")]
        in_turns(1, bench.importing(name, *sides[1]))
        rounds = [[time_clicks(*side) for side in sides] for _ in range(bench.runs)]
        table(f"A click on `{name}`", "selecting", "perfdb", "the release", "ratio")
        for what in rounds[0][0]:
            ours, theirs = (statistics.median(each[side][what][0] for each in rounds) for side in (0, 1))
            row(what, f"{ours:.3f} s", f"{theirs:.3f} s", f"{ours / theirs:.2f}")


def answers_of_command_line(bench: Bench, database: str) -> list[bytes]:
    def answer(route: str, options: dict[str, str]) -> bytes:
        words = [*route.split("/"), *(f"--{name}={value}" for name, value in options.items())]
        words += [] if "/" in route else ["--format=json"]
        return subprocess.check_output([bench.perfdb, *words, "-q", "-d", database, *[SQL] * (route == "query")])
    return [answer(*question) for question in QUESTIONS]


def keep_asking(server: Server, states: list[list[bytes]], seed: int, deadline: float) -> list[str]:
    """An answer is right if the command line gives the same bytes in one of the database's states."""
    connection = HTTPConnection(urlsplit(server.url).netloc)
    choose = random.Random(seed).randrange
    outcomes = []
    while time.monotonic() < deadline:
        index = choose(len(QUESTIONS))
        route, options = QUESTIONS[index]
        body = SQL if route == "query" else None
        connection.request("POST" if body else "GET", f"/api/{route}?{urlencode(options)}", body,
                           {"Authorization": f"Bearer {TOKEN}"})
        response = connection.getresponse()
        answer = response.read()
        outcomes.append("refused" if response.status != 200 else
                        "right" if any(answer == state[index] for state in states) else "wrong")
        if outcomes[-1] != "right":
            print(route, options, response.status, answer[:300], file=sys.stderr)
    return outcomes


def resident_mib(server: Server) -> float:
    return int(re.findall(r"VmRSS:\s+(\d+)", Path(f"/proc/{server.pid}/status").read_text())[0]) / 1024


def clients(bench: Bench) -> None:
    database = "served.db"
    remove(database)
    subprocess.run([*bench.importing("pebs-1m", database=database).command, "-q"], check=True)
    writes = [[*bench.importing("ibs", database=database).command, "-q", "--name", "visitor"],
              [bench.perfdb, "remove", "-q", "-d", database, "visitor"]]
    states = []
    for write in writes:
        subprocess.run(write, check=True)
        states.append(answers_of_command_line(bench, database))
    with serving(bench.perfdb, database) as server, ThreadPoolExecutor(CLIENTS) as pool:
        deadline = time.monotonic() + 60 * MINUTES
        asking = [pool.submit(keep_asking, server, states, seed, deadline) for seed in range(CLIENTS)]
        memory: list[float] = []
        while time.monotonic() < deadline:
            time.sleep(SECONDS_BETWEEN_WRITES)
            subprocess.run(writes[len(memory) % 2], check=True)
            memory.append(resident_mib(server))
        outcomes = [outcome for client in asking for outcome in client.result()]
    table(f"{CLIENTS} clients for {MINUTES} minutes", "requests", "wrong", "refused", "imports and removals",
          "the server's memory: first minute", "last minute")
    minute = len(memory) // MINUTES
    row(f"{len(outcomes):,}", outcomes.count("wrong"), outcomes.count("refused"), len(memory),
        f"{max(memory[:minute]):.1f} MiB", f"{max(memory[-minute:]):.1f} MiB")
