package dev.udfbridge.engine.group;

import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.core.vector.BatchLimit;
import dev.udfbridge.core.vector.BatchView;
import dev.udfbridge.core.vector.Gather;
import dev.udfbridge.core.vector.Spans;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * Batches in memory with the sorted order of their rows. Rows are copied only as they are taken.
 */
final class MemoryRun implements SortedRows {
  private static final int ROW_MASK = (1 << Spans.ROW_BITS) - 1;

  /** Rows of varied size are measured in blocks of this many, to bound the largest cheaply. */
  private static final int BLOCK_ROWS = 16;

  private final List<Batch> batches;
  private final List<BatchView> views;
  private final Gather gather;
  private final Spans spans = new Spans();
  private final int[] order;
  private final Keys keys;
  private final int[] groups;
  private final int[] ends;

  /** No row has more bits than this. */
  private final long rowBits;

  private int firstRow;
  private int firstGroup;

  /**
   * Owns the batches, unless it throws.
   *
   * @param order the rows, named as {@link Spans#ROW_BITS} says
   * @param groups the number of each group's key
   * @param ends where in the order each group ends
   */
  MemoryRun(
      List<Field> schema,
      List<Batch> batches,
      int[] order,
      Keys keys,
      int[] groups,
      int[] ends,
      BufferAllocator allocator) {
    this.batches = List.copyOf(batches);
    this.order = order;
    this.keys = keys;
    this.groups = groups;
    this.ends = ends;
    views = batches.stream().map(BatchView::new).toList();
    gather = new Gather(schema, views, false, allocator);
    rowBits = views.stream().mapToLong(MemoryRun::boundOnRowBits).max().orElse(0);
  }

  private static long boundOnRowBits(BatchView view) {
    if (view.isUniform()) {
      return view.bits(0, 1);
    }
    long bits = 0;
    for (int row = 0; row < view.rows(); row += BLOCK_ROWS) {
      bits = Math.max(bits, view.bits(row, Math.min(BLOCK_ROWS, view.rows() - row)));
    }
    return bits;
  }

  @Override
  public int fit(BatchLimit limit) {
    int wanted = Math.min(limit.rows(), order.length - firstRow);
    if (wanted == 0) {
      return 0;
    }
    long room = views.get(0).room(limit);
    if (rowBits <= room / wanted) {
      return wanted;
    }
    for (int i = 0; i < wanted; i++) {
      int row = order[firstRow + i];
      room -= views.get(row >>> Spans.ROW_BITS).bits(row & ROW_MASK, 1);
      if (room < 0) {
        return Math.max(i, 1);
      }
    }
    return wanted;
  }

  @Override
  public long end(int group) {
    return (long) ends[firstGroup + group] - firstRow;
  }

  @Override
  public byte[] key(int group) {
    return keys.toArray(groups[firstGroup + group]);
  }

  @Override
  public Batch take(int rows) {
    spans.clear();
    spans.addRows(order, firstRow, firstRow + rows);
    firstRow += rows;
    while (firstGroup < ends.length && ends[firstGroup] <= firstRow) {
      firstGroup++;
    }
    return gather.copy(spans);
  }

  @Override
  public void close() {
    firstRow = order.length;
    batches.forEach(Batch::close);
  }
}
