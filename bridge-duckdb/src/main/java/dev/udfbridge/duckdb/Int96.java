package dev.udfbridge.duckdb;

import dev.udfbridge.error.InputException;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * Settles the unit of Parquet's INT96 timestamps. They hold nanoseconds in any year, and Arrow has
 * no such type: microseconds reach any year, and nanoseconds the years 1678 to 2261.
 */
final class Int96 {
  private Int96() {}

  /**
   * Whether the files must be read in nanoseconds, which every value is looked at for.
   *
   * @throws InputException if neither unit holds all values
   */
  static boolean needsNanos(List<Path> files, Database database, BufferAllocator allocator) {
    for (Path file : files) {
      String fine = columnWith("epoch_ns(%s.time) %% 1000 <> 0", file, database, allocator);
      if (fine != null) {
        files.forEach(each -> checkYears(each, fine + " of " + file, database, allocator));
        return true;
      }
    }
    return false;
  }

  private static void checkYears(
      Path file, String fine, Database database, BufferAllocator allocator) {
    String far = columnWith("year(%s.date) NOT BETWEEN 1678 AND 2261", file, database, allocator);
    if (far != null) {
      throw new InputException(
          "Column %s has digits below a microsecond, and column %s of %s has a year outside 1678 to 2261. No timestamp type holds both. Write them again in microseconds, or as text."
              .formatted(fine, far, file));
    }
  }

  /** The first column in which some INT96 value, as a date and a time, passes the test. */
  private static @Nullable String columnWith(
      String test, Path file, Database database, BufferAllocator allocator) {
    String split = ParquetInput.from(file, "struct");
    try {
      List<Field> whole = database.fieldsOf(ParquetInput.from(file, "timestamp"), allocator);
      List<Field> parts = database.fieldsOf(split, allocator);
      for (int i = 0; i < whole.size(); i++) {
        String any = any(test, "v", whole.get(i), parts.get(i));
        String query =
            "SELECT 1 FROM (SELECT #%d AS v %s) WHERE %s LIMIT 1".formatted(i + 1, split, any);
        if (any != null && !database.list(query, row -> true).isEmpty()) {
          return whole.get(i).getName();
        }
      }
      return null;
    } catch (IOException | SQLException e) {
      throw Failures.unreadable(file, e);
    }
  }

  /** SQL for whether any INT96 within a value passes the test; null if its type has none. */
  private static @Nullable String any(String test, String value, Field whole, Field parts) {
    if (whole.equals(parts)) {
      return null;
    } else if (whole.getType() instanceof ArrowType.Timestamp) {
      return test.formatted("(" + value + ")");
    } else if (whole.getType() instanceof ArrowType.Struct) {
      return IntStream.range(0, whole.getChildren().size())
          .mapToObj(
              i ->
                  any(
                      test,
                      "struct_extract_at(%s, %d)".formatted(value, i + 1),
                      whole.getChildren().get(i),
                      parts.getChildren().get(i)))
          .filter(Objects::nonNull)
          .collect(Collectors.joining(" OR "));
    }
    String list = whole.getType() instanceof ArrowType.Map ? "map_entries(" + value + ")" : value;
    return "list_bool_or(list_transform(%s, lambda x: %s))"
        .formatted(list, any(test, "x", whole.getChildren().get(0), parts.getChildren().get(0)));
  }
}
