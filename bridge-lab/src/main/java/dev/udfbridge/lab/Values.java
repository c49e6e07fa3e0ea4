package dev.udfbridge.lab;

import dev.udfbridge.core.schema.ArrowFields;
import dev.udfbridge.core.value.JavaRows;
import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.core.vector.Gather;
import dev.udfbridge.core.vector.Normalizer;
import dev.udfbridge.error.SetupException;
import dev.udfbridge.error.ValueException;
import dev.udfbridge.types.Row;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** Reads cells as Java values, and writes them as literals. */
final class Values {
  private static final int LONGEST_IN_A_TABLE = 60;

  private Values() {}

  /** The values of a batch's column, whose type is in {@code schema}. */
  static List<@Nullable Object> of(
      List<Field> schema, Batch batch, int column, BufferAllocator allocator) {
    Field field = schema.get(column);
    try (Batch chosen = batch.select(column);
        Batch canonical = new Normalizer(List.of(field), "UTC", allocator).apply(chosen)) {
      IntFunction<Object> cells =
          JavaRows.valueReader(ArrowFields.typeOf(field), Object.class).bind(canonical);
      List<@Nullable Object> values = new ArrayList<>(batch.rows());
      for (int row = 0; row < batch.rows(); row++) {
        values.add(cells.apply(row));
      }
      return values;
    }
  }

  /** The literals of a row's first {@code columns}. */
  static List<String> literals(
      List<Field> schema, Batch batch, int row, int columns, BufferAllocator allocator) {
    List<String> literals = new ArrayList<>();
    try (Batch one = Gather.slice(schema, batch, row, 1, allocator)) {
      for (int column = 0; column < columns; column++) {
        try {
          literals.add(literal(of(schema, one, column, allocator).get(0), Values::plain));
        } catch (ValueException | SetupException beyondPython) {
          literals.add(String.valueOf(one.vector(column).getObject(0)));
        }
      }
    }
    return literals;
  }

  /** Such as {@code ['it''s', NULL]}. Different values get different text; a map's order aside. */
  static String literal(@Nullable Object value, Function<Number, String> numbers) {
    if (value instanceof String text) {
      return "'" + text.replace("'", "''") + "'";
    } else if (value instanceof Number number) {
      return numbers.apply(number);
    } else if (value instanceof byte[] bytes) {
      return "0x" + HexFormat.of().formatHex(bytes);
    } else if (value instanceof List<?> elements) {
      return "[" + joined(elements, numbers) + "]";
    } else if (value instanceof Row struct) {
      return "(" + joined(struct.values(), numbers) + ")";
    } else if (value instanceof Map<?, ?> map) {
      return map.entrySet().stream()
          .map(e -> literal(e.getKey(), numbers) + ": " + literal(e.getValue(), numbers))
          .sorted()
          .collect(Collectors.joining(", ", "{", "}"));
    }
    return value == null ? "NULL" : value.toString();
  }

  /** The start and the end of a text that is too long for a table. */
  static String shortened(String text) {
    int length = text.codePointCount(0, text.length());
    int half = LONGEST_IN_A_TABLE / 2;
    return length <= LONGEST_IN_A_TABLE
        ? text
        : text.substring(0, text.offsetByCodePoints(0, half))
            + "…"
            + text.substring(text.offsetByCodePoints(text.length(), -half));
  }

  private static String joined(Collection<?> values, Function<Number, String> numbers) {
    return values.stream().map(each -> literal(each, numbers)).collect(Collectors.joining(", "));
  }

  private static String plain(Number number) {
    return number instanceof BigDecimal decimal ? decimal.toPlainString() : number.toString();
  }
}
