"""Whole commands, start included, through each interface."""

import re
from collections.abc import Iterator
from pathlib import Path

from benchmarks.jobs import called, command, config_file, contestant, submitted
from benchmarks.measuring import measure, measure_once
from benchmarks.workload import TINY, Workload

DAY = "2026-01-01"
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
            if re.search(pattern, f"{size}, {engine}"):
                for name, through, seconds in _timed(workload, engine, repeats):
                    yield [name, size, engine, through, seconds]


def _timed(workload: Workload, engine: str, repeats: int) -> Iterator[tuple[str, str, float]]:
    rail = {"metric": "novelty@10", "min": 1}
    file = config_file(workload, nightly=True, engine=engine, guardrails=[rail])
    calls = _calls(file)
    measure_once(calls["run"])  # So that the tables exist.
    for name, arguments in _commands(file, workload, engine).items():
        ways = {"command": command(name, *arguments)}
        if name in calls:
            ways["Python"] = calls[name]
        if engine == "spark":
            ways["spark-submit"] = submitted(name, *arguments)
        if name == "run" and engine == "spark" and workload is TINY:
            out, bare_write = file.parent / "out", "benchmarks/contestants/bare_write.py"
            ways["a bare write"] = contestant("bare_write", out)
            ways["a bare write by spark-submit"] = submitted(out, job=bare_write)
        for through, job in ways.items():
            # `init` never overwrites a file.
            yield name, through, measure(job, 1 if name == "init" else repeats).seconds
            file.with_name("new.yaml").unlink(missing_ok=True)
