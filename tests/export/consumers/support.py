"""What the checks share. scripts/check-exports sets BUILD, and WORK: a folder of databases."""
import contextlib
import json
import os
import pathlib
import platform
import sqlite3
import subprocess
import unittest
import urllib.request

ROOT = pathlib.Path(__file__).resolve().parents[3]
WORK = pathlib.Path(os.environ["WORK"])
BUILD = pathlib.Path(os.environ["BUILD"])
PERFDB = BUILD / "perfdb"


def attempt(*words):
    return subprocess.run([str(word) for word in words], cwd=WORK, capture_output=True, text=True, check=False)


def run(*words):
    done = attempt(*words)
    assert done.returncode == 0, f"{words} ended with {done.returncode}:\n{done.stdout[-2000:]}{done.stderr[-2000:]}"
    return done.stdout


def perfdb(database, *words):
    return run(PERFDB, *words, "-d", f"{database}.db")


def perfdb_json(database, *words):
    def refuse(constant):
        raise ValueError(f"{constant} is not JSON")

    return json.loads(perfdb(database, *words), parse_constant=refuse)


@contextlib.contextmanager
def serving(database):
    """Yields the server's address, and a function that gets JSON from a URL as a dashboard's data source would."""
    with subprocess.Popen([PERFDB, "serve", "-q", "--port", "0", "-d", f"{database}.db"], cwd=WORK, text=True,
                          stdout=subprocess.PIPE) as server:
        try:
            address, token = server.stdout.readline().strip().split("/#token=")
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            opener.addheaders = [("Authorization", f"Bearer {token}")]
            yield address, lambda url: json.load(opener.open(url))
        finally:
            server.terminate()


def import_traced(name, *flags):
    """Builds programs/branchy.c as `name`, and imports its branches into the database of that name."""
    run("gcc", "-O1", "-g", *flags, ROOT / "tests/export/programs/branchy.c", "-o", name)
    run(BUILD / "tests/export/trace-branches", WORK / name, f"{name}.data")
    perfdb(name, "import", f"{name}.data")


needs_tracer = unittest.skipUnless(platform.machine() == "x86_64", "trace-branches knows only x86-64")


def sql_rows(database, query):
    """Asks stock SQLite, on a read-only file."""
    with contextlib.closing(sqlite3.connect(f"file:{WORK / database}.db?mode=ro", uri=True)) as connection:
        connection.row_factory = sqlite3.Row
        return [dict(row) for row in connection.execute(query)]


def sql(database, query):
    return [tuple(row.values()) for row in sql_rows(database, query)]


def scalar(database, query):
    return sql(database, query)[0][0]
