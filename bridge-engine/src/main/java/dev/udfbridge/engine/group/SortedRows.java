package dev.udfbridge.engine.group;

import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.core.vector.BatchLimit;
import org.jspecify.annotations.Nullable;

/** Rows in order of key, to be taken from the front, that know where their groups end. */
interface SortedRows extends AutoCloseable {
  /** How many rows at the front are within the limit: at least one, or 0 at the end. */
  int fit(BatchLimit limit);

  /**
   * Where a group ends, with groups and rows both counted from the front. For the group that runs
   * past the rows that {@link #fit}, any number past them.
   */
  long end(int group);

  /** The encoded key of a group, counted from the front. */
  byte[] key(int group);

  /** Removes rows, no more than {@link #fit}. The caller closes them. */
  Batch take(int rows);

  /** As many rows as are within the limit, or null at the end. */
  default @Nullable Batch next(BatchLimit limit) {
    int rows = fit(limit);
    return rows == 0 ? null : take(rows);
  }

  @Override
  void close();
}
