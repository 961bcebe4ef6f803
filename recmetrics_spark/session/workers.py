"""Sending our code and a table to Python workers, which need not have this package."""

import dataclasses
import gc
import math
import os
import pickle
import shutil
import sys
import tempfile
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from pathlib import Path
from pkgutil import resolve_name
from threading import BoundedSemaphore, Lock
from types import SimpleNamespace
from typing import Any

import pyarrow as pa
from pyspark import cloudpickle
from pyspark.sql import SparkSession

from recmetrics_spark.session.sail import is_connect, is_sail

Batches = Callable[[Iterable[pa.RecordBatch]], Iterator[pa.RecordBatch]]

FOR_METRICS = (
    "Exposure",
    "InputError",
    "ItemColumn",
    "ListMetric",
    "Lists",
    "Need",
    "SystemMetric",
)

MOST_OBJECTS_SWEPT = 20_000

# cloudpickle's list of modules to send by value is shared by all threads.
_PICKLING = Lock()

# Sail works on every partition at once. Taking turns bounds its memory.
_SAIL_TURNS = BoundedSemaphore(os.cpu_count() or 1)


class _Pickler(cloudpickle.CloudPickler):
    def reducer_override(self, value: Any) -> Any:
        # Spark 3.5's cloudpickle would copy these marks, and `fields()` then find no field.
        if isinstance(value, dataclasses._FIELD_BASE):  # type: ignore[attr-defined]
            return resolve_name, (f"dataclasses:{value.name}",)
        # A user's metric may mention `rm`, most of which cannot travel.
        if value is sys.modules["recmetrics_spark"]:
            return SimpleNamespace, (), {name: getattr(value, name) for name in FOR_METRICS}
        return super().reducer_override(value)


@dataclass(frozen=True)
class Workers:
    sail: bool
    luggage_bytes: float  # The most data that a function may carry.
    usual_partitions: int
    modules: tuple[str, ...]
    broadcast: Callable[[Any], Any] | None = None

    @classmethod
    def of(cls, spark: SparkSession, modules: Iterable[str] = ()) -> "Workers":
        if is_sail(spark):
            return cls(True, math.inf, os.cpu_count() or 1, ())
        partitions = str(spark.conf.get("spark.sql.shuffle.partitions"))  # It may be "auto".
        return cls(
            sail=False,
            # Connect sends a function in one message of up to 128 MiB. Elsewhere the limit is
            # a worker's memory, which should stay under 1 GB.
            luggage_bytes=100e6 if is_connect(spark) else 330e6,
            usual_partitions=int(partitions) if partitions.isdigit() else 200,
            modules=("recmetrics_spark", *modules),
            broadcast=None if is_connect(spark) else spark.sparkContext.broadcast,
        )

    def send(self, function: Batches) -> Batches:
        """`function` with the code of `modules` inside it, and its data never copied again."""
        registered = cloudpickle.cloudpickle.list_registry_pickle_by_value()
        modules = {sys.modules[name] for name in self.modules if name not in registered}
        buffers: list[pickle.PickleBuffer] = []
        stream = BytesIO()
        with _PICKLING:
            for module in modules:
                cloudpickle.register_pickle_by_value(module)
            try:
                _Pickler(stream, protocol=5, buffer_callback=buffers.append).dump(function)
            finally:
                for module in modules:
                    cloudpickle.unregister_pickle_by_value(module)
        code = stream.getvalue()
        if self.sail:
            return _by_file(code, buffers)
        if self.broadcast and buffers:  # A worker then loads them once, and not for each task.
            shared = self.broadcast(buffers)
            return _by_closure(code, lambda: shared.value)
        luggage = [bytes(buffer) for buffer in buffers]
        return _by_closure(code, lambda: luggage)


def _by_closure(code: bytes, buffers: Callable[[], Iterable[bytes]]) -> Batches:
    """Spark's workers could not import a function of this module, but a nested one travels."""

    def function(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        yield from pickle.loads(code, buffers=buffers())(batches)
        # Spark collects garbage after each task, which takes 0.1 s unless imports are left out.
        if len(gc.get_objects()) > MOST_OBJECTS_SWEPT:
            gc.collect()
            gc.freeze()

    return function


def _by_file(code: bytes, buffers: list[pickle.PickleBuffer]) -> Batches:
    """Sail's workers are threads on this machine, so they have the code and can share one copy."""
    folder = tempfile.mkdtemp(prefix="recmetrics-")
    files = [f"{folder}/{number}" for number in range(len(buffers))]
    for file, buffer in zip(files, buffers, strict=True):
        Path(file).write_bytes(buffer)
    function = partial(_take_turns, code, files)
    weakref.finalize(function, shutil.rmtree, folder, ignore_errors=True)
    return function


def _take_turns(
    code: bytes, files: list[str], batches: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    # Before waiting: the shuffle stalls for all partitions if one of them is not read.
    gathered = deque(batches)
    with _SAIL_TURNS:
        function = pickle.loads(code, buffers=[pa.memory_map(f).read_buffer() for f in files])
        results = list(function(gathered.popleft() for _ in range(len(gathered))))
    yield from results
