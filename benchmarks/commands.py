"""Whole commands, start included, through each interface."""

import re
from collections.abc import Iterator
from pathlib import Path

from benchmarks.jobs import called, command, config_file, contestant, submitted
from benchmarks.measuring import measure, measure_once
from benchmarks.workload import TINY, Workload

DAY = "2026-01-01"
BARE_WRITE = "benchmarks/contestants/bare_write.py"
WITH_BASELINE = ["baselines=[most_popular]", "compare={baseline: most_popular}"]
RERANKED = ["rerank=[mmr@10]"]
SIZES = {"1,000 lists": TINY, "1M lists": Workload()}


def _commands(file: Path, workload: Workload, engine: str) -> dict[str, list[object]]:
    config = ["--config", file]
    day = [*config, "--date", DAY]
    tables = ("recommendations", "interactions", "truth", "items")
    return {
        "init": [
            *(f"--{table}={workload.folder() / table}" for table in tables),
            f"--engine={engine}",
            f"--config={file.with_name('new.yaml')}",
        ],
        "validate": day,
        "run": day,
        "check": day,
        "report": [*config, "--output", file.with_suffix(".html")],
        "backfill": [*config, "--from", DAY, "--to", DAY, "--force"],
        "compare": [*day, *(f"--set={setting}" for setting in WITH_BASELINE)],
        "rerank": [*day, *(f"--set={setting}" for setting in RERANKED)],
    }


def _calls(file: Path) -> dict[str, list[str]]:
    """What does each command's work in Python."""
    return {
        "run": called("run", file, DAY),
        "check": called("check", file, DAY),
        "report": called("report", file),
        "backfill": called("backfill", file, DAY, DAY, force=True),
        "compare": called("run", file, DAY, overrides=WITH_BASELINE),
        "rerank": called("run", file, DAY, overrides=RERANKED),
    }


def rows(engines: list[str], repeats: int, pattern: str) -> Iterator[list[object]]:
    yield ["", "Size", "Engine", "Through", "Seconds"]
    misspelt = ["run", "--config", config_file(TINY, metrics=["ginny"])]
    for name, arguments, status in (
        ("--help", ["--help"], 0),
        ("metrics", ["metrics"], 0),
        ("A configuration error", misspelt, 2),
    ):
        yield [name, "", "", "command", measure(command(*arguments), repeats, status).seconds]
    for size, workload in SIZES.items():
        for engine in engines:
            yield from _timed(size, workload, engine, repeats, pattern)


def _timed(
    size: str, workload: Workload, engine: str, repeats: int, pattern: str
) -> Iterator[list[object]]:
    rail = {"metric": "novelty@10", "min": 1}
    file = config_file(workload, nightly=True, engine=engine, guardrails=[rail])
    calls, out = _calls(file), file.with_name("out")
    for name, arguments in _commands(file, workload, engine).items():
        if not re.search(pattern, f"{name}, {size}, {engine}"):
            continue
        if not out.exists():
            measure_once(calls["run"])
        ways = {"command": command(name, *arguments)}
        if name in calls:
            ways["Python"] = calls[name]
        if engine == "spark":
            ways["spark-submit"] = submitted(name, *arguments)
        if name == "run" and engine == "spark" and workload is TINY:
            ways["a bare write"] = contestant("bare_write", out)
            ways["a bare write by spark-submit"] = submitted(out, job=BARE_WRITE)
        for through, job in ways.items():
            seconds = measure(job, 1 if name == "init" else repeats).seconds
            file.with_name("new.yaml").unlink(missing_ok=True)  # `init` never overwrites a file.
            yield [name, size, engine, through, seconds]
