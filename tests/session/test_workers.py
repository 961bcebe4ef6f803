import gc

import pyarrow as pa

from recmetrics_spark.session.workers import MOST_OBJECTS_SWEPT, Workers


def objects_swept(spark, tasks):
    """For each task, the objects that a collection in its worker would have to visit."""

    def count(batches):
        list(batches)
        yield pa.record_batch({"objects": [len(gc.get_objects())]})

    counted = spark.range(tasks, numPartitions=tasks).mapInArrow(
        Workers.of(spark).send(count), "objects long"
    )
    return [row.objects for row in counted.collect()]


def test_a_reused_worker_of_spark_does_not_sweep_its_imports_again(spark):
    tasks = 4 * spark.sparkContext.defaultParallelism
    assert min(objects_swept(spark, tasks)) < MOST_OBJECTS_SWEPT


def test_sail_leaves_the_collector_of_the_users_process_alone(sail):
    frozen = gc.get_freeze_count()
    assert min(objects_swept(sail, 2)) > MOST_OBJECTS_SWEPT
    assert gc.get_freeze_count() <= frozen
