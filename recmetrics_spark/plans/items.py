"""Item facts: the catalogue, its features and popularity, shipped to workers or joined to rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import BooleanType, LongType

from recmetrics_spark.inputs import Tables
from recmetrics_spark.kernels.columns import ItemColumn
from recmetrics_spark.kernels.popularity import Histogram, Popularity
from recmetrics_spark.passes.catalogue import ITEMS, LISTING, CataloguePass
from recmetrics_spark.passes.parcels import ROWS, SIZE, Tally, pack
from recmetrics_spark.passes.partition import Cleaning, ItemFacts
from recmetrics_spark.passes.popularity import POPULARITY, SAMPLE, PopularityPass, with_popularity
from recmetrics_spark.plans.census import Census
from recmetrics_spark.plans.runner import Parcels, Runner, stacked, struct

# Each task indexes the shipped ids, which past this costs more than a join.
SHIPPED_ITEMS = 2_000_000
# A guess that serves until the catalogue has been measured: 768 numbers of 4 bytes.
FEATURE_BYTES = 3_072
SAMPLED_INTERACTIONS = 250_000


class Catalogue:
    """`items` and `item_features` as one checked row per item."""

    def __init__(
        self, runner: Runner, tables: Tables, columns: tuple[ItemColumn, ...], census: Census
    ) -> None:
        sources = tables.catalogue
        frames = list(sources.values())
        homes = {c: next(i for i, f in enumerate(frames) if c.alias in f.columns) for c in columns}
        self._types = {
            "item_id": tables.id_type("item_id"),
            "listed": BooleanType(),
            **{c.alias: frames[home].schema[c.alias].dataType for c, home in homes.items()},
        }
        rows = sum(map(census.rows, sources))
        vectors = sum("vector" in column.form for column in columns)
        partitions = runner.partitions(rows, rows * vectors * FEATURE_BYTES / 2)
        work = CataloguePass(tuple(sources), homes)
        self._parcels = runner.run(work, lambda: stacked(frames), partitions)
        self.tally = self._parcels.tally()
        self.rows, self.bytes = int(self.tally[ROWS, LISTING]), int(self.tally[SIZE, ITEMS])
        self._with_features = bool(columns) and self.bytes <= runner.workers.luggage_bytes

    @cached_property
    def _shipped(self) -> pa.Table | None:
        if self.rows > SHIPPED_ITEMS:
            return None
        return self._parcels.table(ITEMS if self._with_features else LISTING)

    def table(self, *columns: str) -> pa.Table | None:
        """item_id, listed and `columns`; None if that is too large to ship."""
        if (columns and not self._with_features) or self._shipped is None:
            return None
        return self._shipped.select(["item_id", "listed", *columns])

    def frame(self, *columns: str) -> DataFrame:
        types = {name: self._types[name] for name in ("item_id", "listed", *columns)}
        return self._parcels.frame(ITEMS if columns else LISTING, struct(**types))


class ItemPopularity:
    """Each item's distinct users and its rows in the cleaned `interactions`."""

    def __init__(
        self,
        runner: Runner,
        tables: Tables,
        cleaning: Cleaning,
        catalogue: Catalogue | None,
        rows: int,
        sample: bool,
    ) -> None:
        assert tables.interactions is not None
        self._runner, self._tables = runner, tables
        interactions = tables.interactions
        lookup = Lookup.of(tables, catalogue if cleaning.has_items else None, None, ())
        work = PopularityPass(
            cleaning, lookup.facts(), rows // SAMPLED_INTERACTIONS + 1 if sample else None
        )
        users = None if tables.users is None else tables.users.select("user_id")
        self._parcels: Parcels = runner.run(
            work,
            lambda: stacked([None, None, lookup.attach(interactions), users]),
            runner.partitions(rows),
        )
        self.tally: Tally = self._parcels.tally()
        self.totals = {
            str(key[1]): int(total) for key, total in self.tally.sums.items() if key[0] == "total"
        }

    def frame(self) -> DataFrame:
        """One row per item that anyone interacted with: item_id, users, events."""
        schema = struct(
            item_id=self._tables.id_type("item_id"), users=LongType(), events=LongType()
        )
        parts = self._parcels.frame(POPULARITY, schema).groupBy("item_id")
        return parts.agg(*(F.sum(column).alias(column) for column in ("users", "events")))

    def sample(self) -> DataFrame:
        types = {column: self._tables.id_type(column) for column in ("user_id", "item_id")}
        return self._parcels.frame(SAMPLE, struct(**types))

    def table(self) -> pa.Table | None:
        """As `frame`, but an item's counts may be in several rows. None if too large to ship."""
        if 0 < self.tally[ROWS, POPULARITY] <= SHIPPED_ITEMS:
            return self._parcels.table(POPULARITY)
        return None if self.frame().count() > SHIPPED_ITEMS else self._runner.collect(self.frame())

    def curve(self, column: str) -> Histogram:
        rows = sorted(self.frame().groupBy(column).count().collect())
        return Histogram(*np.array(rows, np.int64).reshape(-1, 2).T)


@dataclass(frozen=True)
class Lookup:
    """How a pass learns the facts of each row's item, chosen by their size."""

    shipped: pa.Table | None
    catalogue: Catalogue | None
    popularity: ItemPopularity | None
    features: tuple[str, ...]

    @classmethod
    def of(
        cls,
        tables: Tables,
        catalogue: Catalogue | None,
        popularity: ItemPopularity | None,
        columns: tuple[ItemColumn, ...],
    ) -> "Lookup":
        features = tuple(column.alias for column in columns)
        ids = pa.int64() if tables.id_type("item_id") == LongType() else pa.string()
        table: pa.Table | None = pa.table({"item_id": pa.nulls(0, ids)})
        if catalogue is not None:
            table = catalogue.table(*features)
        if table is not None and popularity is not None:
            counts = popularity.table()
            table = None if counts is None else with_popularity(table, counts)
        return cls(table, catalogue, popularity, features)

    @property
    def row_bytes(self) -> float:
        """What the join adds to a row."""
        if self.shipped is not None or self.catalogue is None:
            return 0
        return self.catalogue.bytes / max(self.catalogue.rows, 1)

    def facts(self, popularity: Popularity | None = None) -> ItemFacts:
        whole_run = popularity or Popularity()
        if self.shipped is not None:
            return ItemFacts(shipped=pack(self.shipped.combine_chunks()), popularity=whole_run)
        joined = ["listed", *self.features] if self.catalogue else []
        joined += ["users", "events"] if self.popularity else []
        return ItemFacts(joined=tuple(joined), popularity=whole_run)

    def attach(self, log: DataFrame, only_listed: bool = False) -> DataFrame:
        if self.shipped is not None:
            return log
        if self.popularity is not None and not only_listed:
            log = log.join(self.popularity.frame(), "item_id", "left")
        if self.catalogue is not None:
            features = () if only_listed else self.features
            log = log.join(self.catalogue.frame(*features), "item_id", "left")
        return log
