"""Running a command in a new process, with its time and peak memory."""

import json
import math
import os
import statistics
import subprocess
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

ROOT = Path(__file__).parents[1]
MARK = "RESULT "
SLOW_SECONDS = 60


@dataclass
class Measure:
    """`seconds` is from reading the files to the last value, or the whole of a plain command."""

    seconds: float
    start: float = 0
    write: float = 0
    memory: float = 0  # GB, as are the next two: all processes, our Python, one Python worker.
    driver: float = 0
    worker: float = 0
    values: dict[str, float] = field(default_factory=dict)

    def equal_values(self, other: "Measure", name: str) -> int:
        """How many metrics both computed. Raises if one of them differs."""
        shared = self.values.keys() & other.values.keys()
        for metric in shared:
            own, expected = self.values[metric], other.values[metric]
            if not math.isclose(own, expected, rel_tol=1e-5):
                raise ValueError(f"{name} has {metric} = {own}, and not {expected}.")
        return len(shared)


def _memory(root: psutil.Process) -> tuple[float, float, float]:
    sizes = {}
    with suppress(psutil.Error):
        for process in (root, *root.children(recursive=True)):
            with suppress(psutil.Error):
                # A JVM that is starting a command shows for a moment as its own child.
                if not (process.name() == "java" == process.parent().name()):
                    sizes[process] = process.memory_info().rss / 1e9, process.name()
    workers = [size for p, (size, name) in sizes.items() if p != root and "python" in name]
    return (
        sum(size for size, _ in sizes.values()),
        sizes.get(root, (0,))[0],
        max(workers, default=0),
    )


def measure_once(command: list[str], status: int = 0) -> Measure:
    with tempfile.TemporaryFile("w+") as output:
        began, peaks = time.perf_counter(), (0.0, 0.0, 0.0)
        environment = os.environ | {"LAUNCHED_AT": str(time.time())}
        process = psutil.Popen(command, stdout=output, stderr=output, cwd=ROOT, env=environment)
        while process.poll() is None:
            peaks = tuple(map(max, peaks, _memory(process)))
            with suppress(psutil.TimeoutExpired):
                process.wait(0.25)
        whole = time.perf_counter() - began
        output.seek(0)
        text = output.read()
    if process.returncode != status:
        raise subprocess.SubprocessError(
            f"{command} ended with {process.returncode}:\n{text[-3000:]}"
        )
    reports = [line.partition(MARK)[2] for line in text.splitlines() if MARK in line]
    reported = json.loads(reports[-1]) if reports else {"seconds": whole}
    return Measure(**reported, memory=peaks[0], driver=peaks[1], worker=peaks[2])


def median(runs: list[Measure]) -> Measure:
    figures = [key for key in vars(runs[0]) if key != "values"]
    medians = {key: statistics.median(vars(run)[key] for run in runs) for key in figures}
    return Measure(**medians, values=runs[0].values)


def measure(command: list[str], repeats: int, status: int = 0) -> Measure:
    """The medians of several runs. What takes minutes runs once."""
    runs = [measure_once(command, status)]
    if runs[0].seconds < SLOW_SECONDS:
        runs += [measure_once(command, status) for _ in range(repeats - 1)]
    return median(runs)
