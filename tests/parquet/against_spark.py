"""Runs the fleet queries on a Spark cluster of two workers, bound to loopback, and compares with DuckDB."""

import argparse
import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from fleet_tools import (QUERIES, ROOT, SQL, duckdb, expect, expect_planted_answers, expect_same_rows, generate_host,
                         run)

LOOPBACK = "127.0.0.1"
WORKERS = 2
STARTUP_SECONDS = 180
HOSTS_AT_ONCE = 4
# Only the executors run long enough to repay the optimising compiler.
LIGHT_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"


def build_fleet(build, work, hosts, samples):
    """As in a real fleet, each host has a database of its own, so the same ids occur on all of them."""
    fleet = work / "fleet"

    def export_host(number):
        data, database = work / f"{number}.data", work / f"{number}.db"
        generate_host(build, data, number, samples)
        run(build / "perfdb", "import", "-d", database, data)
        run(build / "perfdb", "export", "parquet", "-d", database, "-o", fleet)
        data.unlink()
        database.unlink()

    with ThreadPoolExecutor(HOSTS_AT_ONCE) as pool:
        list(pool.map(export_host, range(hosts)))
    size = sum(path.stat().st_size for path in fleet.rglob("*.parquet"))
    print(f"{hosts} generated recordings, {hosts * samples:,} samples, {size / 1e6:.0f} MB of Parquet", flush=True)
    return fleet


def totals_query(fleet, view):
    """Makes an engine decode every column, on one host of each kind."""
    parts = ["count(*) AS row_count"]
    for column in duckdb(fleet, f"SELECT column_name, column_type FROM (DESCRIBE {view})"):
        name = column["column_name"]
        value = f"length({name})" if column["column_type"] == "VARCHAR" else f"{name} % 1000003"
        parts += [f"count({name}) AS count_{name}", f"sum({value}) AS sum_{name}"]
    return f"SELECT {', '.join(parts)} FROM {view} WHERE host < 'generated-005'"


def free_port():
    with socket.socket() as probe:
        probe.bind((LOOPBACK, 0))
        return probe.getsockname()[1]


class Cluster(ExitStack):
    """A master and its workers. Each runs in a process group of its own, which ends with the `with` block."""

    def __init__(self, work):
        super().__init__()
        self.work = work
        self.processes = []
        self.listeners = set()
        self.port = free_port()
        self.url = f"spark://{LOOPBACK}:{self.port}"
        settings = {
            "spark.authenticate": "true", "spark.authenticate.secret": secrets.token_hex(),
            "spark.master.rest.enabled": "false", "spark.ui.enabled": "false", "spark.ui.killEnabled": "false",
            "spark.driver.host": LOOPBACK, "spark.driver.bindAddress": LOOPBACK,
            "spark.scheduler.minRegisteredResourcesRatio": "1", "spark.cores.max": WORKERS,
            "spark.sql.shuffle.partitions": 2 * WORKERS,
            "spark.sql.sources.parallelPartitionDiscovery.threshold": 100_000,
            "spark.driver.extraJavaOptions": LIGHT_JVM, "spark.executor.extraJavaOptions": "-XX:+UseSerialGC",
            "spark.sql.warehouse.dir": work / "warehouse",
        }
        (work / "spark-defaults.conf").write_text("".join(f"{key} {value}\n" for key, value in settings.items()))
        self.environment = dict(os.environ, SPARK_LOCAL_IP=LOOPBACK, SPARK_LOCAL_HOSTNAME=LOOPBACK,
                                SPARK_DAEMON_JAVA_OPTS=LIGHT_JVM, SPARK_CONF_DIR=str(work),
                                SPARK_LOCAL_DIRS=str(work / "scratch"))

    def start(self, name, *command):
        with (self.work / f"{name}.log").open("w") as log:
            process = subprocess.Popen([str(word) for word in command], env=self.environment, cwd=self.work,
                                       stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True)
        self.processes.append(process)
        self.callback(self.stop, process)
        return process

    @staticmethod
    def stop(process):
        try:
            os.killpg(process.pid, signal.SIGKILL)
        except ProcessLookupError:
            pass
        process.wait()

    def log(self, name):
        return (self.work / f"{name}.log").read_text(errors="replace")

    def check_listeners(self):
        groups = {process.pid for process in self.processes}
        for line in run("ss", "--listening", "--tcp", "--numeric", "--processes", "--no-header").splitlines():
            try:
                ours = "pid=" in line and os.getpgid(int(line.split("pid=")[1].split(",")[0])) in groups
            except ProcessLookupError:
                continue
            if ours:
                address = line.split()[3]
                expect(address.startswith((f"{LOOPBACK}:", f"[::ffff:{LOOPBACK}]:")), f"Spark listens on {address}")
                self.listeners.add(address)

    def start_daemon(self, name, main_class, ready, *arguments):
        process = self.start(name, "spark-class", f"org.apache.spark.deploy.{main_class}", "--host", LOOPBACK,
                             "--webui-port", free_port(), *arguments)
        deadline = time.monotonic() + STARTUP_SECONDS
        while ready not in self.log(name):
            expect(process.poll() is None and time.monotonic() < deadline, f"{name}: {self.log(name)[-3000:]}")
            self.check_listeners()
            time.sleep(0.5)

    def answer(self, fleet, queries):
        self.start_daemon("master", "master.Master", "New state: ALIVE", "--port", self.port)
        for number in range(WORKERS):
            self.start_daemon(f"worker-{number}", "worker.Worker", "Successfully registered", "--cores", 1,
                              "--memory", "2g", "--work-dir", self.work / f"worker-{number}", self.url)
        (self.work / "queries.json").write_text(json.dumps(queries))
        driver = self.start("driver", "spark-submit", "--master", self.url, Path(__file__).with_name("spark_job.py"),
                            fleet, self.work / "queries.json", self.work / "spark.json")
        while driver.poll() is None:
            self.check_listeners()
            time.sleep(1)
        expect(driver.returncode == 0, f"the job: {self.log('driver')[-6000:]}")
        tasks = [sum(log.read_text(errors="replace").count("Finished task")
                     for log in (self.work / f"worker-{number}").rglob("stderr")) for number in range(WORKERS)]
        expect(all(tasks) and self.listeners, f"the workers ran {tasks} tasks, and listened on {self.listeners}")
        print(f"the workers ran {tasks} tasks; all {len(self.listeners)} listening sockets were on loopback")
        return json.loads((self.work / "spark.json").read_text())


def main():
    parser = argparse.ArgumentParser(prog="scripts/check-fleet-spark", description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="Meson's build folder")
    parser.add_argument("--hosts", type=int, default=100, help="how many recordings to generate; at least 20")
    parser.add_argument("--samples", type=int, default=200_000, help="of each recording")
    arguments = parser.parse_args()
    for program in "duckdb", "spark-submit", "ss":
        expect(shutil.which(program), f"{program} is not on the PATH")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("stopped"))  # so that the cluster is stopped too
    with tempfile.TemporaryDirectory() as work:
        fleet = build_fleet(arguments.build, Path(work), arguments.hosts, arguments.samples)
        queries = {name: (SQL / f"{name}.sql").read_text() for name in QUERIES}
        queries |= {f"totals of {view.name}": totals_query(fleet, view.name) for view in sorted(fleet.iterdir())}
        with Cluster(Path(work)) as cluster:
            spark = cluster.answer(fleet, queries)
        print(f"{'query':28} {'rows':>5} {'DuckDB':>9} {'Spark':>9}")
        for name, query in queries.items():
            start = time.monotonic()
            rows = duckdb(fleet, query)
            print(f"{name:28} {len(rows):5} {time.monotonic() - start:7.1f} s {spark['seconds'][name]:7.1f} s")
            expect_same_rows(f"Spark's {name}", spark["answers"][name], rows)
        expect_planted_answers(spark["answers"])
    print("Spark and DuckDB agree")


if __name__ == "__main__":
    main()
