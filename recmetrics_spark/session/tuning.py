"""Settings for a Spark that we start. Any that the user gave take precedence."""

import os

_CORES = os.cpu_count() or 1

SETTINGS = {
    # At this value Spark stops measuring the batch after every row.
    "spark.sql.execution.arrow.maxBytesPerBatch": str(2**31 - 1),
    "spark.sql.execution.arrow.maxRecordsPerBatch": "32768",
    # Else each column expression records its caller, by several calls to the JVM.
    "spark.python.sql.dataFrameDebugging.enabled": "false",
    "spark.shuffle.file.buffer": "256k",
    "spark.buffer.size": str(2**20),
    # Else glibc returns each freed array to the system, and every page of the next one faults.
    "spark.executorEnv.MALLOC_MMAP_THRESHOLD_": str(2**25),
    "spark.executorEnv.MALLOC_TRIM_THRESHOLD_": str(2**28),
}

_JAVA_OPTIONS = (
    "-XX:+IgnoreUnrecognizedVMOptions",  # The next two are not in every Java.
    "-XX:+UseBiasedLocking",  # A shuffle takes several locks for each row, never contested.
    "-XX:+UseTransparentHugePages",
    # Rows die young, and memory that is used again is quicker than memory touched once.
    f"-XX:MaxNewSize={min(128 * _CORES, 1024)}m",
    "-XX:G1HeapRegionSize=16m",  # So that buffers of a megabyte die young too.
    # With its own thresholds, the JVM spends a quarter of a short run's processor time on
    # compiling Spark's planner, which is done before that pays.
    "-XX:Tier3InvocationThreshold=1500",
    "-XX:Tier3MinInvocationThreshold=600",
    "-XX:Tier3CompileThreshold=10000",
    "-XX:Tier4InvocationThreshold=150000",
    "-XX:Tier4MinInvocationThreshold=20000",
    "-XX:Tier4CompileThreshold=400000",
    "-XX:Tier4BackEdgeThreshold=200000",
    # Spark's many classes load sooner unchecked, as Java's own do. The check guards no sandbox.
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:-BytecodeVerificationRemote",
)

LOCAL_SETTINGS = {
    "spark.driver.memory": "4g",
    "spark.driver.extraJavaOptions": " ".join(_JAVA_OPTIONS),
    "spark.ui.enabled": "false",
    # These checksums matter only once an executor or a network has failed, and here is neither.
    "spark.shuffle.checksum.enabled": "false",
    "spark.sql.shuffle.orderIndependentChecksum.enabled": "false",
    "spark.sql.shuffle.orderIndependentChecksum.enableFullRetryOnMismatch": "false",
    # The defaults, 200 and 50, are a cluster's.
    "spark.sql.shuffle.partitions": str(_CORES),
    "spark.databricks.delta.snapshotPartitions": "2",
}
