package dev.udfbridge.lab;

/** A way to run a job, in the order of a {@link TaxReport}. */
public enum Way {
  /** One row is sent, and its result awaited, before the next. Measured on a sample. */
  ROUND_TRIP,
  /** The unmodified {@code pyspark.worker}; pickled rows for a row or table function. */
  STOCK_WORKER,
  /** Our worker, with pickled batches. */
  PICKLE,
  /** Our worker, with Arrow batches. */
  ARROW,
  /** The user's vectorised version of the function. */
  TWIN,
  /** The user's SQL, in DuckDB. */
  SQL,
  /** The time inside the function, where no crossing counts. */
  FUNCTION_ALONE
}
