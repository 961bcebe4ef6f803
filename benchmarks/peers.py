"""This product beside the other libraries, on the same files, with the values checked."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from benchmarks.environments import python_of
from benchmarks.jobs import config_file, contestant, ours, standard
from benchmarks.measuring import ROOT, Measure, measure_once, median
from benchmarks.workload import Workload

REFERENCE = Workload()
# Microsoft Recommenders compares every pair of the catalogue, so it cannot finish the reference.
FEW_ITEMS = Workload(items=5_000)
OURS = "recmetrics on Spark"
OURS_ON_FEW_ITEMS = "recmetrics on Spark, 5k items"


class Entry(NamedTuple):
    command: list[str]
    every_round: bool = False  # The slow ones, and our variants, run once.
    charted: bool = True
    checked_against: str = OURS


def _entries() -> dict[str, Entry]:
    folder = REFERENCE.folder()
    sampled = [metric.replace("ild@", "ild(pairs=20)@") for metric in standard()]
    like_microsoft = ["novelty(popularity=events)@10", "coverage@10", "ild@10"]
    replay, rectools, microsoft = map(python_of, ("replay", "rectools", "recommenders"))
    on_few_items = partial(Entry, charted=False, checked_against=OURS_ON_FEW_ITEMS)
    return {
        OURS: Entry(contestant("ours", config_file(REFERENCE), "write"), every_round=True),
        "recmetrics on Sail": Entry(
            contestant("ours", config_file(REFERENCE, engine="sail"), "write"), every_round=True
        ),
        "The floor on Spark": Entry(contestant("floor", folder), every_round=True),
        "RePlay on Polars": Entry(
            contestant("with_replay", folder, "polars", python=replay), every_round=True
        ),
        OURS_ON_FEW_ITEMS: on_few_items(ours(FEW_ITEMS, metrics=like_microsoft), every_round=True),
        "Hand-written Spark": Entry(contestant("by_hand", folder)),
        "RePlay on Spark": Entry(contestant("with_replay", folder, "spark", python=replay)),
        "Microsoft Recommenders, 5k items": on_few_items(
            contestant("with_recommenders", FEW_ITEMS.folder(), python=microsoft)
        ),
        "recmetrics on Spark, sampled ILD": Entry(ours(REFERENCE, metrics=sampled), charted=False),
        "RecTools": Entry(contestant("with_rectools", folder, python=rectools)),
        "recmetrics on Sail, sampled ILD": Entry(
            ours(REFERENCE, metrics=sampled, engine="sail"), charted=False
        ),
    }


def _race(entries: dict[str, Entry], rounds: int) -> dict[str, list[Measure]]:
    """In rounds, since a machine's speed drifts and would favour whoever ran at a good time."""
    repeated = [name for name, entry in entries.items() if entry.every_round]
    once = [name for name in entries if name not in repeated]
    runs: dict[str, list[Measure]] = {name: [] for name in entries}
    for number in range(rounds):
        for name in repeated + once[number::rounds]:
            try:
                runs[name].append(measure_once(entries[name].command))
                print(f"{name}: {runs[name][-1].seconds:.1f} s", file=sys.stderr)
            except subprocess.SubprocessError as failure:
                print(failure, file=sys.stderr)
    return runs


def rows(repeats: int) -> Iterator[list[object]]:
    entries = _entries()
    finished = {name: median(runs) for name, runs in _race(entries, repeats).items() if runs}
    yield ["", "Seconds", "Start", "Delta writes", "Peak GB", "Values equal to ours"]
    for name, got in finished.items():
        yardstick = finished[entries[name].checked_against]
        equal = got is not yardstick and got.equal_values(yardstick, name)
        yield [name, got.seconds, got.start, round(got.write, 1) or "", got.memory, equal or ""]
    yield from ([name, "did not finish"] for name in entries if name not in finished)
    _draw({name: got.seconds for name, got in finished.items() if entries[name].charted})


def _draw(seconds: dict[str, float]) -> None:
    from matplotlib.figure import Figure

    names = sorted(seconds, key=lambda name: -seconds[name])
    figure = Figure(figsize=(7, 2.8), layout="constrained")
    axes = figure.subplots()
    colours = ["#2563eb" if name.startswith("recmetrics") else "#9ca3af" for name in names]
    axes.bar_label(
        axes.barh(names, [seconds[n] for n in names], color=colours), fmt="%.1f", padding=3
    )
    axes.set_xlabel("Seconds for 1M lists (lower is better)")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(ROOT / "docs" / "speed.png", dpi=110)
