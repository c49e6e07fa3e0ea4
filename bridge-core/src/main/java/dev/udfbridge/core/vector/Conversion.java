package dev.udfbridge.core.vector;

import java.util.function.IntUnaryOperator;

/** Turns a column of one Arrow form into the canonical form of its type. */
interface Conversion {
  /**
   * The result may share the column's buffers; its new ones belong to {@code scratch}.
   *
   * @param rowOf gives the batch's row for an index in this column, or -1 if a NULL hides that
   *     index. It is asked only about values that do not fit, so it may be slow.
   */
  Column apply(Column column, IntUnaryOperator rowOf, Scratch scratch);
}
