package dev.udfbridge.core.schema;

import dev.udfbridge.error.SetupException;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.Field;

/** Finds columns by name: exactly, else ignoring letter case where only one matches. */
public final class ColumnNames {
  private ColumnNames() {}

  public static List<String> of(List<Field> fields) {
    return fields.stream().map(Field::getName).toList();
  }

  /**
   * The position of the column, or -1 if there is none.
   *
   * @throws SetupException if several match equally well
   */
  public static int find(List<String> columns, String name) {
    int[] found = matches(columns, name::equals);
    if (found.length == 0) {
      found = matches(columns, name::equalsIgnoreCase);
    }
    if (found.length > 1) {
      throw new SetupException(
          "The name %s matches %d of the columns %s. Spell it exactly, or rename one of them."
              .formatted(name, found.length, columns));
    }
    return found.length == 0 ? -1 : found[0];
  }

  /** As {@link #find}, but a missing column is an error too. */
  public static int require(List<String> columns, String name) {
    int index = find(columns, name);
    if (index < 0) {
      throw new SetupException(
          "The input has no column %s. Its columns are: %s."
              .formatted(name, String.join(", ", columns)));
    }
    return index;
  }

  private static int[] matches(List<String> columns, Predicate<String> test) {
    return IntStream.range(0, columns.size()).filter(i -> test.test(columns.get(i))).toArray();
  }
}
