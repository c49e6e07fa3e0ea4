package dev.udfbridge;

/** Which program the Python processes run. */
public enum WorkerKind {
  /** Our own worker, from inside the jar. */
  BRIDGE,
  /** The unmodified {@code pyspark.worker} of PySpark 4.3, with PySpark's conversions. */
  PYSPARK
}
