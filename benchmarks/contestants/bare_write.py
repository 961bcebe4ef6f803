"""A Spark job that computes nothing, and only replaces a day in a run's Delta tables."""

import sys
from pathlib import Path

from deltalake import DeltaTable

from recmetrics_spark.session import start_spark

with start_spark() as spark:
    for path in map(str, sorted(Path(sys.argv[1]).iterdir())):
        rows = DeltaTable(path).to_pyarrow_table()
        day = f"evaluation = '{rows['evaluation'][0]}' AND run_date = '{rows['run_date'][0]}'"
        writer = spark.createDataFrame(rows).coalesce(1).write.format("delta").mode("overwrite")
        writer.option("replaceWhere", day).save(path)
