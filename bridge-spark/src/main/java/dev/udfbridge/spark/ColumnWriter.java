package dev.udfbridge.spark;

/** Fills one vector from the row that a {@link Catalyst.Rows} is on. It borrows the vector. */
interface ColumnWriter {
  /** Adds a value at this index, which is the number of those added before. */
  void add(int index);

  void finish(int count);
}
