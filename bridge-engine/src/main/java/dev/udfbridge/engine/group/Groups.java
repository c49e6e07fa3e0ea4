package dev.udfbridge.engine.group;

import dev.udfbridge.core.vector.Batch;

/**
 * Consecutive groups in one batch, which is never empty. It holds either whole groups, or one piece
 * of a single group that is larger than the batch limit.
 *
 * @param ends the row after the last of each group
 * @param keys each group's encoded key; they compare with {@code Arrays.compareUnsigned}
 * @param open whether the next {@code Groups} continues this one's only group
 */
public record Groups(Batch rows, int[] ends, byte[][] keys, boolean open) implements AutoCloseable {
  @Override
  public void close() {
    rows.close();
  }
}
