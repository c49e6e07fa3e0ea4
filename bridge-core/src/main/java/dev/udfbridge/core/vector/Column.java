package dev.udfbridge.core.vector;

import dev.udfbridge.error.InputException;
import dev.udfbridge.error.ValueException;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.util.MemoryUtil;
import org.jspecify.annotations.Nullable;

/**
 * A vector seen as plain buffers, for loops that cannot afford Arrow's checks on every value. It
 * owns nothing, and is valid for as long as its buffers are.
 *
 * <p>The sizes of the buffers are checked once, here, and each offset when it is followed, so
 * damaged data is an error and never a stray read. The caller keeps row numbers within the column.
 */
public final class Column {
  /** The longest value that a view holds in itself. */
  static final int INLINE_BYTES = 12;

  final Layout layout;
  final int width;
  final int rows;

  /** Null where there is no NULL, or the layout has no validity bits. */
  final @Nullable ArrowBuf validity;

  /** The buffers after the validity bits, in the order of Arrow's format. */
  final List<ArrowBuf> buffers;

  final List<Column> children;

  /** For a union, the type id of each child. */
  final int[] typeIds;

  /** The addresses of the validity bits and of the first two buffers, or 0. */
  final long validityAt;

  final long valuesAt;
  final long secondAt;

  /** The largest valid offset. */
  private final long extent;

  private @Nullable Boolean hasNulls;

  Column(
      Layout layout,
      int width,
      int rows,
      @Nullable ArrowBuf validity,
      List<ArrowBuf> buffers,
      List<Column> children,
      int... typeIds) {
    this.layout = layout;
    this.width = width;
    this.rows = rows;
    this.validity = validity;
    this.buffers = buffers;
    this.children = children;
    this.typeIds = typeIds;
    validityAt = validity == null ? 0 : validity.memoryAddress();
    valuesAt = buffers.isEmpty() ? 0 : buffers.get(0).memoryAddress();
    secondAt = buffers.size() < 2 ? 0 : buffers.get(1).memoryAddress();
    if (layout == Layout.BYTES) {
      extent = buffers.get(1).capacity();
    } else {
      extent = children.isEmpty() ? 0 : children.get(0).rows;
    }
    checkSizes();
  }

  /** A column of the same layout with other contents. */
  Column with(int count, @Nullable ArrowBuf valid, List<ArrowBuf> own, List<Column> nested) {
    return new Column(layout, width, count, valid, own, nested, typeIds);
  }

  /** The bytes in one value of a fixed width. */
  public int width() {
    return width;
  }

  public Column child(int index) {
    return children.get(index);
  }

  public boolean isNull(int row) {
    return validityAt == 0 ? layout == Layout.NULL : Memory.bit(validityAt, row) == 0;
  }

  /** Whether any row is NULL. The first call reads the validity bits. */
  public boolean hasNulls() {
    if (hasNulls == null) {
      hasNulls = validityAt == 0 ? layout == Layout.NULL : !Memory.allSet(validityAt, rows);
    }
    return hasNulls;
  }

  public boolean getBoolean(int row) {
    return Memory.bit(valuesAt, row) == 1;
  }

  /** A value of 1, 2, 4 or 8 bytes, as a signed integer. */
  public long getLong(int row) {
    return Memory.get(valuesAt, row, width);
  }

  /** A value of 1, 2, 4 or 8 bytes, with no sign carried into the bytes above. */
  public long getUnsigned(int row) {
    return getLong(row) & (-1L >>> (64 - 8 * width));
  }

  /** The length of a string, binary or fixed-width value, in any layout. */
  public int length(int row) {
    if (layout == Layout.BYTES) {
      long start = getLong(row);
      long end = getLong(row + 1);
      checkRange(start, end);
      return narrow(end - start);
    }
    int length = layout == Layout.VIEW ? MemoryUtil.getInt(valuesAt + 16L * row) : width;
    check(length >= 0);
    return length;
  }

  /** Where that value's bytes are. Read no more of them than {@link #length} says. */
  public long address(int row) {
    if (layout == Layout.BYTES) {
      return secondAt + getLong(row);
    }
    long slot = valuesAt + (long) row * width;
    return layout == Layout.VIEW ? follow(slot) : slot;
  }

  /** The first row in the child of a list of any layout. */
  public int start(int row) {
    long start = layout == Layout.FIXED_LIST ? (long) row * width : getLong(row);
    checkRange(start, start);
    return (int) start;
  }

  /** The row in the child after the last of that list. */
  public int end(int row) {
    int start = start(row);
    long end =
        switch (layout) {
          case FIXED_LIST -> (long) start + width;
          case LIST_VIEW -> start + Memory.get(secondAt, row, width);
          default -> getLong(row + 1);
        };
    checkRange(start, end);
    return (int) end;
  }

  /** The child that holds a union's value. */
  int childAt(int row) {
    long id = getLong(row);
    int child = 0;
    while (child < typeIds.length && typeIds[child] != id) {
      child++;
    }
    check(child < children.size());
    return child;
  }

  /** The row of that child that holds a dense union's value. */
  int rowInChild(int row, int child) {
    long offset = Memory.get(secondAt, row, 4);
    check(offset >= 0 && offset < child(child).rows);
    return (int) offset;
  }

  /** The run that holds a row of a run-end encoded column. */
  int runAt(int row) {
    Column ends = child(0);
    int run = ends.firstAbove(row, ends.rows);
    check(run < ends.rows && run < child(1).rows && ends.getLong(run) > row);
    return run;
  }

  /** The first of {@code count} ascending values or offsets that is above {@code value}. */
  int firstAbove(int value, int count) {
    int low = 0;
    int high = count;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (getLong(middle) > value) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  boolean hasShapeOf(Column other) {
    boolean same =
        layout == other.layout && width == other.width && children.size() == other.children.size();
    for (int i = 0; same && i < children.size(); i++) {
      same = child(i).hasShapeOf(other.child(i));
    }
    return same;
  }

  void checkRange(long start, long end) {
    check(start >= 0 && start <= end && end <= extent);
  }

  static void check(boolean sound) {
    if (!sound) {
      throw new InputException(
          "The Arrow data is damaged: a length, offset or index points outside its buffer. Check"
              + " the code that wrote it; a vector filled in Java needs setValueCount.");
    }
  }

  /** A count or offset as the 32 bits that Arrow keeps it in. */
  static int narrow(long size) {
    if (size > Integer.MAX_VALUE) {
      throw new ValueException(
          "One column of a batch would hold over 2 GiB, or over 2 billion elements, which is"
              + " Arrow's limit. Use smaller batches or smaller values.");
    }
    return (int) size;
  }

  private long follow(long view) {
    int length = MemoryUtil.getInt(view);
    if (length <= INLINE_BYTES) {
      return view + 4;
    }
    int index = MemoryUtil.getInt(view + 8);
    long offset = MemoryUtil.getInt(view + 12);
    check(index >= 0 && index < buffers.size() - 1 && offset >= 0);
    ArrowBuf data = buffers.get(index + 1);
    check(offset + length <= data.capacity());
    return data.memoryAddress() + offset;
  }

  private void checkSizes() {
    check(rows >= 0 && width >= 0);
    check(validity == null || validity.capacity() >= Memory.bytesOfBits(rows));
    check(buffers.isEmpty() || buffers.get(0).capacity() >= layout.valueBytes(rows, width));
    switch (layout) {
      case LIST_VIEW -> check(buffers.get(1).capacity() >= (long) rows * width);
      case DENSE_UNION -> check(buffers.get(1).capacity() >= 4L * rows);
      case FIXED_LIST -> check(extent >= (long) rows * width);
      case STRUCT, SPARSE_UNION -> children.forEach(child -> check(child.rows >= rows));
      default -> {}
    }
  }
}
