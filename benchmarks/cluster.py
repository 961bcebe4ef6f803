"""How two executors share the reference workload, from Spark's own event log."""

import json
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks.jobs import config_file, submitted
from benchmarks.measuring import measure_once
from benchmarks.workload import Workload


def rows() -> Iterator[list[object]]:
    with tempfile.TemporaryDirectory() as logs:
        settings = {"enabled": "true", "dir": logs, "compress": "false", "rolling.enabled": "false"}
        options = [f"--conf=spark.eventLog.{key}={value}" for key, value in settings.items()]
        options.append("--master=local-cluster[2,1,4096]")
        job = submitted("run", "--config", config_file(Workload()), options=options)
        seconds = measure_once(job).seconds
        [log] = Path(logs).glob("app-*")
        events = map(json.loads, log.read_text().splitlines())
        tasks = [event for event in events if event["Event"] == "SparkListenerTaskEnd"]

    busy, rows_by_stage, shuffled = Counter(), defaultdict(list), 0
    for task in tasks:
        metrics = task["Task Metrics"]
        busy[task["Task Info"]["Executor ID"]] += metrics["Executor Run Time"] / 1000
        shuffled += metrics["Shuffle Write Metrics"]["Shuffle Bytes Written"]
        read = (
            metrics["Input Metrics"]["Records Read"]
            + metrics["Shuffle Read Metrics"]["Total Records Read"]
        )
        rows_by_stage[task["Stage ID"]].append(read)
    yield ["", ""]
    yield ["Seconds in all", seconds]
    yield from ([f"Seconds of tasks on executor {name}", busy[name]] for name in sorted(busy))
    yield ["MB shuffled", shuffled / 1e6]
    yield [
        "Most rows in a stage of one task",
        max(r[0] for r in rows_by_stage.values() if len(r) == 1),
    ]
