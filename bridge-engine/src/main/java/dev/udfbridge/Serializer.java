package dev.udfbridge;

/** How row and table functions get their data. It never changes a value, only the speed. */
public enum Serializer {
  /** Pickled rows. The worker needs nothing but Python's standard library. */
  PICKLE,
  /** Arrow batches. The worker needs pyarrow. */
  ARROW
}
