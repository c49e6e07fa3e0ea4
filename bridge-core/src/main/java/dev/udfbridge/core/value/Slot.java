package dev.udfbridge.core.value;

import dev.udfbridge.types.DataType;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * What a writer writes, and how its errors speak of it.
 *
 * @param path such as {@code order.lines[].price}; empty for a column that needs no name
 * @param column the writer of the whole column, whose size is the current row; null for that one
 */
record Slot(Field field, DataType type, String path, Wording wording, @Nullable CellWriter column) {

  Slot child(CellWriter parent, Field childField, DataType childType, String step) {
    String childPath = path.isEmpty() && step.startsWith(".") ? step.substring(1) : path + step;
    return new Slot(childField, childType, childPath, wording, column == null ? parent : column);
  }

  String target() {
    return path.isEmpty() ? type.toString() : type + " at " + path;
  }
}
