package dev.udfbridge.core.vector;

/** How Arrow lays out a column's values, whatever they mean. Each has a width, in its own sense. */
enum Layout {
  /** No buffers. */
  NULL,
  /** One bit a value. */
  BITS,
  /** Width bytes a value. */
  FIXED,
  /** Offsets of width bytes into a buffer of bytes. */
  BYTES,
  /** Views of width bytes, which hold a short value or point into one of several buffers. */
  VIEW,
  /** Offsets of width bytes into the child; maps too. */
  LIST,
  /** An offset and a size, of width bytes each, into the child. */
  LIST_VIEW,
  /** Width rows of the child a value. */
  FIXED_LIST,
  /** The same row of every child. */
  STRUCT,
  /** A type id of one byte that chooses the child, at the same row. */
  SPARSE_UNION,
  /** A type id of one byte that chooses the child, and an offset into it. */
  DENSE_UNION,
  /** A child of the rows where runs end, and a child of their values. */
  RUNS;

  boolean hasValidity() {
    return this != NULL && this != SPARSE_UNION && this != DENSE_UNION && this != RUNS;
  }

  /** The size of the first buffer after the validity bits. */
  long valueBytes(long rows, int width) {
    return switch (this) {
      case NULL, FIXED_LIST, STRUCT, RUNS -> 0;
      case BITS -> Memory.bytesOfBits(rows);
      case BYTES, LIST -> rows == 0 ? 0 : (rows + 1) * width;
      case FIXED, VIEW, LIST_VIEW, SPARSE_UNION, DENSE_UNION -> rows * width;
    };
  }
}
