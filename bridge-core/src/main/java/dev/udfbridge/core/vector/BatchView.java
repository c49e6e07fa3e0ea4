package dev.udfbridge.core.vector;

import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.arrow.memory.ReferenceManager;
import org.apache.arrow.vector.FieldVector;

/**
 * A batch's vectors as {@link Column}s, with the size of any range of its rows. It owns nothing,
 * and is valid for as long as the vectors are.
 *
 * <p>Sizes are in bits, so that those of many short ranges add up exactly.
 */
public final class BatchView {
  private final List<Column> columns = new ArrayList<>();
  private final int rows;

  public BatchView(Batch batch) {
    this(batch.vectors(), batch.rows());
  }

  BatchView(List<FieldVector> vectors, int rows) {
    this.rows = rows;
    for (FieldVector vector : vectors) {
      Column column = Columns.of(vector);
      Column.check(column.rows >= rows);
      columns.add(column);
    }
  }

  public int rows() {
    return rows;
  }

  public Column column(int index) {
    return columns.get(index);
  }

  /** What a copy of these rows adds to a batch. */
  public long bits(int start, int length) {
    Objects.checkFromIndexSize(start, length, rows);
    return bits(columns, start, start + length);
  }

  /** The most bits of rows that keep a batch of these columns within the limit. */
  public long room(BatchLimit limit) {
    // Offsets have 32 bits, whatever the limit says.
    return 8 * (Math.min(limit.bytes(), Integer.MAX_VALUE) - overhead(columns));
  }

  /** How many of {@code length} rows from {@code start} take no more than {@code room} bits. */
  public int fit(int start, int length, long room) {
    if (bits(start, length) <= room) {
      return length;
    }
    int fits = 0;
    int fails = length;
    while (fails - fits > 1) {
      int middle = (fits + fails) >>> 1;
      if (bits(start, middle) <= room) {
        fits = middle;
      } else {
        fails = middle;
      }
    }
    return fits;
  }

  /** Whether every row has the same size. */
  public boolean isUniform() {
    return columns.stream().allMatch(BatchView::isUniform);
  }

  /**
   * The bytes that the batch keeps allocated: more than its size, if it is part of a larger one.
   */
  public long pinnedBytes() {
    Set<ReferenceManager> allocations = Collections.newSetFromMap(new IdentityHashMap<>());
    columns.forEach(column -> collect(column, allocations));
    return allocations.stream().mapToLong(ReferenceManager::getSize).sum();
  }

  private static void collect(Column column, Set<ReferenceManager> allocations) {
    if (column.validity != null) {
      allocations.add(column.validity.getReferenceManager());
    }
    column.buffers.forEach(buffer -> allocations.add(buffer.getReferenceManager()));
    column.children.forEach(child -> collect(child, allocations));
  }

  private static boolean isUniform(Column column) {
    return switch (column.layout) {
      case NULL, BITS, FIXED, FIXED_LIST, STRUCT, SPARSE_UNION ->
          column.children.stream().allMatch(BatchView::isUniform);
      default -> false;
    };
  }

  /** The bytes that belong to no row: the last offset, and bits rounded up to a byte. */
  private static long overhead(List<Column> columns) {
    long bytes = 0;
    for (Column column : columns) {
      bytes +=
          switch (column.layout) {
            case BYTES, LIST -> 1 + column.width;
            case BITS -> 2;
            default -> 1;
          };
      bytes += overhead(column.children);
    }
    return bytes;
  }

  private static long bits(List<Column> columns, int start, int end) {
    long bits = 0;
    for (int i = 0; i < columns.size(); i++) {
      bits += bits(columns.get(i), start, end);
    }
    return bits;
  }

  private static long bits(Column column, int start, int end) {
    long count = (long) end - start;
    if (count == 0) {
      return 0;
    }
    long own = count * (1 + 8L * column.width);
    return switch (column.layout) {
      case NULL -> 0;
      case BITS -> 2 * count;
      case FIXED -> own;
      case BYTES -> own + 8 * (column.getLong(end) - column.getLong(start));
      case LIST -> own + elementBits(column, start, end);
      case FIXED_LIST -> count + elementBits(column, start, end);
      case STRUCT, SPARSE_UNION -> own + bits(column.children, start, end);
      case VIEW, LIST_VIEW, DENSE_UNION, RUNS -> own + scatteredBits(column, start, end);
    };
  }

  private static long elementBits(Column list, int start, int end) {
    int first = list.start(start);
    int last = list.end(end - 1);
    list.checkRange(first, last);
    return bits(list.child(0), first, last);
  }

  /** What rows point at, where that is not one range. A run counts once for each of its rows. */
  private static long scatteredBits(Column column, int start, int end) {
    long bits = 0;
    for (int row = start; row < end; row++) {
      if (column.layout == Layout.VIEW) {
        int length = column.isNull(row) ? 0 : column.length(row);
        bits += length > Column.INLINE_BYTES ? 8L * length : 0;
      } else if (column.layout == Layout.LIST_VIEW) {
        bits += 8L * column.width + (column.isNull(row) ? 0 : elementBits(column, row, row + 1));
      } else if (column.layout == Layout.DENSE_UNION) {
        int child = column.childAt(row);
        int at = column.rowInChild(row, child);
        bits += 32 + bits(column.child(child), at, at + 1);
      } else {
        int run = column.runAt(row);
        bits += bits(column.children, run, run + 1);
      }
    }
    return bits;
  }
}
