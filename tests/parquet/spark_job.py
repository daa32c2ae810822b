"""Run by spark-submit: answers the queries in one JSON file, and writes the rows and the times to another."""

import json
import sys
import time
from decimal import Decimal
from pathlib import Path

from pyspark.sql import SparkSession

from fleet_tools import NAME_BUILDS, SQL


def run_script(spark, script):
    """Returns the rows of the last statement."""
    code = "\n".join(line for line in script.splitlines() if not line.lstrip().startswith("--"))
    for statement in filter(str.strip, code.split(";")):
        rows = spark.sql(statement).collect()
    return [{key: int(value) if isinstance(value, Decimal) else value for key, value in row.asDict().items()}
            for row in rows]


def main(fleet, queries, output):
    spark = SparkSession.builder.getOrCreate()
    run_script(spark, f"SET fleet = {fleet};\n" + (SQL / "setup" / "spark.sql").read_text() + NAME_BUILDS)
    answers, seconds = {}, {}
    for name, query in json.loads(Path(queries).read_text()).items():
        start = time.monotonic()
        answers[name] = run_script(spark, query)
        seconds[name] = time.monotonic() - start
    Path(output).write_text(json.dumps({"answers": answers, "seconds": seconds}))
    spark.stop()


if __name__ == "__main__":
    main(*sys.argv[1:])
