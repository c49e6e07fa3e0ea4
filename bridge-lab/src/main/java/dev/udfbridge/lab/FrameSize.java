package dev.udfbridge.lab;

import dev.udfbridge.core.vector.Column;
import dev.udfbridge.types.DataType;
import dev.udfbridge.types.DataType.Simple;
import java.util.List;

/** What a pandas frame takes beyond one copy of its Arrow data: mostly Python objects. */
final class FrameSize {
  // Measured on workers: an object, what making it leaves behind, and the frame's pointer to it.
  private static final int POINTER = 8;
  private static final int SCALAR = 32 + POINTER;
  private static final int DAY = 64 + POINTER;
  private static final int STRING = 56 + POINTER;
  private static final int DECIMAL = 112 + POINTER;
  private static final int NUMPY_ARRAY = 176 + POINTER;
  private static final int DICT = 192 + POINTER;
  private static final int DICT_ENTRY = 24;

  private final boolean arrowStrings;

  /** Since version 3, pandas leaves a column of text in Arrow's form. */
  FrameSize(boolean arrowStrings) {
    this.arrowStrings = arrowStrings;
  }

  /** The bytes for a range of a column's rows. */
  long of(DataType type, Column column, int start, int end) {
    if (type == Simple.STRING && arrowStrings) {
      // The frame widens the offsets but shares the text, so it takes less than a copy would.
      return (long) Long.BYTES * (end - start) - textBytes(column, start, end);
    }
    return isNative(type) ? 0 : objects(type, column, start, end);
  }

  private static long objects(DataType type, Column column, int start, int end) {
    long count = (long) end - start;
    if (count == 0) {
      return 0;
    } else if (type instanceof DataType.ArrayOf array) {
      long elements = isNative(array.element()) ? 0 : inside(array.element(), column, start, end);
      return count * NUMPY_ARRAY + elements;
    } else if (type instanceof DataType.MapOf map) {
      var entry = List.of(new DataType.Member("", map.key()), new DataType.Member("", map.value()));
      int first = column.start(start);
      return count * DICT + members(entry, column.child(0), first, column.end(end - 1));
    } else if (type instanceof DataType.Struct struct) {
      return count * DICT + members(struct.members(), column, start, end);
    } else if (type == Simple.STRING || type == Simple.BINARY) {
      return count * STRING + textBytes(column, start, end);
    } else if (type == Simple.DATE || type == Simple.TIME) {
      return count * DAY;
    }

    return count * (type instanceof DataType.Decimal ? DECIMAL : SCALAR);
  }

  private static long textBytes(Column column, int start, int end) {
    long bytes = 0;
    for (int row = start; row < end; row++) {
      bytes += column.isNull(row) ? 0 : column.length(row);
    }
    return bytes;
  }

  private static long inside(DataType element, Column list, int start, int end) {
    long bytes = 0;
    for (int row = start; row < end; row++) {
      bytes +=
          list.isNull(row) ? 0 : objects(element, list.child(0), list.start(row), list.end(row));
    }
    return bytes;
  }

  private static long members(List<DataType.Member> members, Column struct, int start, int end) {
    long bytes = (long) DICT_ENTRY * members.size() * (end - start);
    for (int i = 0; i < members.size(); i++) {
      bytes += objects(members.get(i).type(), struct.child(i), start, end);
    }
    return bytes;
  }

  /** Whether NumPy holds such values without an object for each. */
  private static boolean isNative(DataType type) {
    return type instanceof Simple
        && !List.of(Simple.STRING, Simple.BINARY, Simple.DATE, Simple.TIME).contains(type);
  }
}
