package dev.udfbridge;

import java.util.Locale;

/**
 * How a function is called. A batch function gets pandas objects, or pyarrow objects where its type
 * hints say so. {@code toString} gives the command's spelling, such as {@code grouped-map}.
 */
public enum Mode {
  /** Values to a value: PySpark's {@code udf}. */
  ROW,
  /** Columns to a column: {@code pandas_udf} and {@code arrow_udf}. */
  SCALAR,
  /** An iterator of columns to another, so that set-up runs once for each worker. */
  ITERATOR,
  /** An iterator of frames to another: {@code mapInPandas} and {@code mapInArrow}. */
  MAP,
  /** A group's frame to a frame: {@code applyInPandas} and {@code applyInArrow}. */
  GROUPED_MAP,
  /** A group's columns to a value. */
  GROUPED_AGG,
  /** The frames of two tables that share a key, to a frame. */
  COGROUPED_MAP,
  /** The columns of each row's window to a value. */
  WINDOW,
  /** A class that yields rows for each input row: {@code udtf}. */
  TABLE;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
