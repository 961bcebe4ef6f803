"""What other metrics, shapes and sizes cost. Each suite's first line is its yardstick."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from benchmarks.contestants.clock import ACCURACY
from benchmarks.jobs import command, config_file, contestant, standard, submitted
from benchmarks.measuring import Measure, measure
from benchmarks.shapes import SHAPES
from benchmarks.workload import TINY, Workload

Variations = dict[str, tuple[Workload, dict[str, Any]]]

REFERENCE = Workload()
TWO_MODELS = Workload(models=2)
CANDIDATES = Workload(lists=200_000, length=50)
LONG = Workload(lists=100_000, length=100)
NO_CLOSED_FORM = ("euclidean", "jaccard", "taxonomy")


def only(*names: str, k: int | None = 10) -> dict[str, Any]:
    return {"metrics": [f"{name}@{k}" if k else name for name in names]}


SUITES: dict[str, Variations] = {
    "families": {
        "The standard nine": (REFERENCE, {}),
        "The nine at 3 cut-offs, by 2 segments": (
            REFERENCE,
            {"metrics": standard(3, 5, 10), "segments": ["country", "device"]},
        ),
        "Exposure": (
            REFERENCE,
            only(
                "gini", "entropy", "coverage", "top_share", "personalization", "gini(over=seller)"
            ),
        ),
        "Novelty": (REFERENCE, only("novelty", "efd", "epc", "long_tail_share", "catalog_novelty")),
        "Accuracy": (REFERENCE, only(*ACCURACY)),
        "ILD, cosine": (REFERENCE, only("ild")),
        "ILD, the other three distances": (
            REFERENCE,
            only(*(f"ild(distance={d})" for d in NO_CLOSED_FORM)),
        ),
        "EILD": (REFERENCE, only("eild")),
        "Unexpectedness, serendipity, calibration": (
            REFERENCE,
            only("unexpectedness", "serendipity", "calibration"),
        ),
        "Health": (REFERENCE, only("fill_rate", "click_rate", "seen_share")),
    },
    "compare": {
        "run, 2 models": (TWO_MODELS, {}),
        "compare": (TWO_MODELS, {"compare": {"baseline": "model_0"}}),
    },
    "rerank": {
        "run, 200k lists of 50": (CANDIDATES, {}),
        "MMR to 10": (CANDIDATES, {"rerank": ["mmr@10"]}),
        "Novelty floor to 10": (CANDIDATES, {"rerank": ["novelty_floor(bits=8)@10"]}),
    },
    "shapes": {shape: (replace(REFERENCE, shape=shape), {}) for shape in SHAPES},
    "breadth": {
        "The reference": (REFERENCE, {}),
        "UUID ids": (Workload(uuids=True), {}),
        "CSV logs": (Workload(csv=True), {}),
        "100k lists of 100, at 100": (LONG, {"metrics": standard(100)}),
        "768 dimensions": (Workload(dimensions=768), {}),
        "10 models of 100k lists": (Workload(lists=100_000, models=10), {}),
        "20 lists for each of 50k users": (Workload(lists_per_user=20), {}),
        "Skewed": (Workload(skewed=True), {}),
    },
    "sampling": {
        "Reading 100k lists of 100": (LONG, only("fill_rate", k=100)),
        **{
            f"{distance}, {how}": (LONG, only(f"ild(distance={distance}{option})", k=None))
            for distance in NO_CLOSED_FORM
            for how, option in (("exact", ""), ("20 pairs", ",pairs=20"))
        },
        "Sampled, 10k lists of 20": (
            Workload(lists=10_000, length=20),
            only("ild(pairs=20)", k=None),
        ),
        "Reading those": (Workload(lists=10_000, length=20), only("fill_rate", k=20)),
        "Sampled, 10k lists of 1,000": (
            Workload(lists=10_000, length=1000),
            only("ild(pairs=20)", k=None),
        ),
        "Reading these": (Workload(lists=10_000, length=1000), only("fill_rate", k=1000)),
    },
    "scale": {
        "1M lists": (REFERENCE, {}),
        "10M lists": (Workload(lists=10_000_000), {}),
        "5M items of 128 dimensions": (Workload(items=5_000_000, dimensions=128), {}),
    },
}
SUITES["small-families"] = {name: (TINY, asked) for name, (_, asked) in SUITES["families"].items()}

INTERFACES = {
    "python": partial(contestant, "ours"),
    "command": partial(command, "run", "--config"),
    "spark-submit": partial(submitted, "run", "--config"),
}


def rows(
    suite: str, engines: list[str], repeats: int, pattern: str, through: str
) -> Iterator[list[object]]:
    yield ["", "Engine", "Seconds", "Ratio", "Peak GB", "Driver GB", "Worker GB", "Equal values"]
    on_first_engine: dict[str, Measure] = {}
    for engine in engines:
        yardstick = None
        for name, (workload, settings) in SUITES[suite].items():
            if yardstick and not re.search(pattern, name):
                continue
            file = config_file(workload, engine=engine, **settings)
            got = measure(INTERFACES[through](file), repeats)
            yardstick = yardstick or got.seconds
            first = on_first_engine.setdefault(name, got)
            equal = got is not first and got.equal_values(first, f"{name} on {engine}")
            memory = got.memory, got.driver, got.worker
            yield [name, engine, got.seconds, got.seconds / yardstick, *memory, equal or ""]
