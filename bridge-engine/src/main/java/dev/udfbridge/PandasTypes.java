package dev.udfbridge;

/** The dtypes that pandas functions get. */
public enum PandasTypes {
  /** PySpark's, except where they would change a value. */
  SPARK,
  /** Dtypes that never depend on the batch: nullable integers and booleans, zoned timestamps. */
  EXACT
}
