"""Commands that run this product, or a contestant, on a workload."""

import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from benchmarks.contestants.clock import ACCURACY
from benchmarks.workload import Workload

BIN = Path(sys.executable).parent
SCRATCH = tempfile.TemporaryDirectory(prefix="recmetrics-bench-")


def standard(*cut_offs: int) -> list[str]:
    """Gini, novelty, ILD and the six accuracy metrics."""
    return [
        f"{name}@{k}" for k in cut_offs or [10] for name in ("gini", "novelty", "ild", *ACCURACY)
    ]


def config_file(workload: Workload, *, nightly: bool = False, **settings: Any) -> Path:
    """A configuration in a new folder, whose `out` takes the tables."""
    tables = [
        "recommendations",
        "interactions",
        "truth",
        "items",
        *["users"] * ("segments" in settings),
    ]
    inputs: dict[str, dict] = {
        name: {
            "path": str(workload.folder() / name),
            "format": "csv" if workload.csv and name != "items" else "parquet",
        }
        for name in tables
    }
    if workload.shape == "a column per dimension":
        inputs["items"]["columns"] = {"embedding": [f"f{j}" for j in range(workload.dimensions)]}
    if nightly:  # The lists depend on the date, as `backfill` requires, and are the same every day.
        inputs["recommendations"]["where"] = "'${date}' > ''"
    config = {"name": "bench", "inputs": inputs, "metrics": standard(), "output": {"path": "out"}}
    file = Path(tempfile.mkdtemp(dir=SCRATCH.name)) / "bench.yaml"
    file.write_text(yaml.safe_dump(config | settings))
    return file


def contestant(name: str, *arguments: object, python: str = sys.executable) -> list[str]:
    return [python, "-m", f"benchmarks.contestants.{name}", *map(str, arguments)]


def ours(workload: Workload, **settings: Any) -> list[str]:
    return contestant("ours", config_file(workload, **settings))


def called(function: str, *arguments: object, **options: object) -> list[str]:
    call = f"rm.{function}(*{list(map(str, arguments))}, **{options})"
    return [sys.executable, "-c", f"import recmetrics_spark as rm; {call}"]


def command(*arguments: object) -> list[str]:
    return [str(BIN / "recmetrics"), *map(str, arguments)]


def submitted(
    *arguments: object, job: str = "jobs/evaluate.py", options: Sequence[str] = ()
) -> list[str]:
    environment = ["env", f"PATH={BIN}:/usr/bin:/bin", "SPARK_LOCAL_IP=127.0.0.1"]
    return [*environment, "spark-submit", "--driver-memory=4g", *options, job, *map(str, arguments)]
