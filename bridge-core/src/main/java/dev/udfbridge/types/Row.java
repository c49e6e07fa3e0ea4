package dev.udfbridge.types;

import dev.udfbridge.core.schema.ColumnNames;
import dev.udfbridge.core.value.ExactNumbers;
import dev.udfbridge.core.value.Wording;
import dev.udfbridge.error.ValueException;
import java.lang.invoke.MethodType;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * A row of a table, or the value of a struct: values with names, which never change.
 *
 * <p>Values read from a table have their type's natural class: Boolean, Byte, Short, Integer, Long,
 * Float, Double, BigDecimal, String, byte[], LocalDate, LocalTime, Instant, LocalDateTime,
 * Duration, List, Map or Row. NULL is null. A name matches exactly, else ignoring letter case where
 * only one does.
 */
public final class Row {
  private final List<String> names;
  private final @Nullable Object[] values;

  private Row(List<String> names, @Nullable Object[] values) {
    if (names.size() != values.length) {
      throw new IllegalArgumentException(
          "The names %s need as many values, but there are %d.".formatted(names, values.length));
    }
    this.names = names;
    this.values = values;
  }

  /** A row with one value, which may be null, for each name. It copies both lists. */
  public static Row of(List<String> names, List<?> values) {
    return new Row(List.copyOf(names), values.toArray());
  }

  public int size() {
    return values.length;
  }

  public List<String> names() {
    return names;
  }

  public List<@Nullable Object> values() {
    return Collections.unmodifiableList(Arrays.asList(values));
  }

  /** The value at a position, counted from 0. */
  public @Nullable Object get(int index) {
    return values[index];
  }

  /**
   * The value with this name.
   *
   * @throws dev.udfbridge.error.SetupException if no name matches, or several do
   */
  public @Nullable Object get(String name) {
    int exact = names.indexOf(name);
    boolean unique = exact >= 0 && exact == names.lastIndexOf(name);
    return values[unique ? exact : ColumnNames.require(names, name)];
  }

  /**
   * The value with this name, as a {@code type}. A number changes class if it keeps its value.
   *
   * @throws ValueException if the value is no such thing, or is NULL and the type is primitive
   */
  @SuppressWarnings("unchecked") // For a primitive class, T is its box.
  public <T> @Nullable T get(String name, Class<T> type) {
    Object value = get(name);
    Class<?> box = type.isPrimitive() ? MethodType.methodType(type).wrap().returnType() : type;
    Object fitted =
        value instanceof Number number && !box.isInstance(value)
            ? ExactNumbers.convert(number, box)
            : value;
    if (box.isInstance(fitted) || (value == null && !type.isPrimitive())) {
      return (T) fitted;
    }
    String target = type.getSimpleName() + " at " + name;
    throw new ValueException(Wording.JAVA.misfit(value, target, "ask for a class that holds it."));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Row row
        && names.equals(row.names)
        && Arrays.deepEquals(values, row.values);
  }

  @Override
  public int hashCode() {
    return 31 * names.hashCode() + Arrays.deepHashCode(values);
  }

  /** Such as {@code Row[shop=york, total=42]}. */
  @Override
  public String toString() {
    StringJoiner text = new StringJoiner(", ", "Row[", "]");
    for (int i = 0; i < values.length; i++) {
      Object value = values[i];
      Object shown = value instanceof byte[] bytes ? "0x" + HexFormat.of().formatHex(bytes) : value;
      text.add(names.get(i) + "=" + shown);
    }
    return text.toString();
  }
}
