package dev.udfbridge.core.value;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.error.SetupException;
import dev.udfbridge.error.ValueException;
import dev.udfbridge.types.DataType;
import dev.udfbridge.types.Row;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class LeavesTest extends JavaValuesTest {
  private static final Instant BEFORE_1970 = Instant.parse("1969-12-31T23:59:59.999999Z");

  static Stream<Arguments> ownTypes() {
    return Stream.of(
        arguments(true, "boolean"),
        arguments((byte) -128, "tinyint"),
        arguments((short) 300, "smallint"),
        arguments(Float.NaN, "float"),
        arguments(new BigDecimal("-1.000000000000000001"), "decimal(38,18)"),
        arguments(OptionalInt.of(1), "int"),
        arguments(OptionalDouble.empty(), "double"),
        arguments(new byte[] {1, -1}, "binary"),
        arguments(LocalTime.of(23, 59, 59, 999_999_000), "time"),
        arguments(BEFORE_1970, "timestamp"),
        arguments(OffsetDateTime.parse("2031-03-10T01:02Z"), "timestamp"),
        arguments(ZonedDateTime.parse("2031-03-10T01:02Z"), "timestamp"),
        arguments(LocalDateTime.parse("0001-01-01T00:00:00.000001"), "timestamp_ntz"),
        arguments(Duration.of(Long.MIN_VALUE, ChronoUnit.MICROS), "interval day to second"),
        arguments(Timestamp.from(BEFORE_1970), "timestamp"),
        arguments(Date.from(Instant.ofEpochMilli(-1)), "timestamp"),
        arguments(java.sql.Date.valueOf("1500-02-03"), "date"),
        arguments(new Time(Time.valueOf("01:02:03").getTime() + 45), "time"),
        arguments(new double[] {-0.0, 1.5}, "array<double>"),
        arguments(new float[] {0.1f}, "array<float>"),
        arguments(new long[] {Long.MIN_VALUE}, "array<bigint>"),
        arguments(new boolean[] {true, false}, "array<boolean>"),
        arguments(new int[][] {{1}, null, {}}, "array<array<int>>"));
  }

  @ParameterizedTest
  @MethodSource("ownTypes")
  void aValueComesBackTheSame(Object value, String type) {
    assertThat(JavaRows.typeOf(value.getClass())).isEqualTo(DataType.parse(type));
    assertThat(cross(value, type, value.getClass())).isEqualTo(value);
  }

  static Stream<Arguments> exact() {
    return Stream.of(
        arguments(1, "bigint", 1L),
        arguments(3.0, "int", (short) 3),
        arguments(0.5, "double", 0.5f),
        arguments(0.1, "decimal(3,2)", 0.1),
        arguments(1L << 53, "double", BigInteger.TWO.pow(53)),
        arguments(new BigDecimal("7.000"), "decimal(3,1)", 7),
        arguments(new int[] {1}, "array<double>", new long[] {1}),
        arguments(
            OffsetDateTime.parse("1970-01-01T02:00+02:00"), "timestamp", Instant.ofEpochSecond(0)),
        arguments(
            Timestamp.valueOf("2031-01-10 01:02:03"),
            "timestamp_ntz",
            LocalDateTime.parse("2031-01-10T01:02:03")));
  }

  @ParameterizedTest
  @MethodSource("exact")
  void aValueChangesClassWhereNothingIsLost(Object value, String type, Object expected) {
    assertThat(cross(value, type, expected.getClass())).isEqualTo(expected);
  }

  static Stream<Arguments> misfits() {
    return Stream.of(
        arguments(1L << 31, "int", Object.class, "2147483648 (Long) does not fit int at c"),
        arguments(0.5, "bigint", Object.class, "lose digits"),
        arguments(Long.MAX_VALUE, "double", Object.class, "lose digits"),
        arguments("1", "int", Object.class, "'1' (String)"),
        arguments(new Object(), "int", Object.class, "another kind"),
        arguments(new BigDecimal("0.125"), "decimal(9,2)", Object.class, "after the point"),
        arguments(new BigDecimal("1E+999999999"), "decimal(9,2)", Object.class, "before the point"),
        arguments(new BigDecimal("1E+999999999"), "bigint", Object.class, "out of range"),
        arguments(Instant.ofEpochSecond(0, 1), "timestamp", Object.class, "truncatedTo(MICROS)"),
        arguments(LocalTime.MAX, "time", Object.class, "truncatedTo(MICROS)"),
        arguments(Instant.MIN, "timestamp", Object.class, "overflow"),
        arguments(LocalDate.MAX, "date", Object.class, "its range"),
        arguments(Collections.singletonMap(null, 1), "map<int,int>", Object.class, "never NULL"),
        arguments(Map.of(1, 1, 1L, 2), "map<int,int>", Object.class, "repeats"),
        arguments(0.1, "double", float.class, "0.1 (double) does not fit the Java type float"),
        arguments(Double.NaN, "double", BigDecimal.class, "NaN"),
        arguments("ab", "string", char.class, "one UTF-16 character"),
        arguments("1-1-1-1-1", "string", UUID.class, "8-4-4-4-12"),
        arguments("monday", "string", DayOfWeek.class, "MONDAY, TUESDAY"),
        arguments(BEFORE_1970, "timestamp", Date.class, "Use Instant"),
        arguments(LocalDate.of(1582, 10, 10), "date", java.sql.Date.class, "Use LocalDate"),
        arguments(Arrays.asList(1, null), "array<int>", int[].class, "NULL does not fit"),
        arguments(List.of(1, 1), "array<int>", Set.class, "repeats"));
  }

  @ParameterizedTest
  @MethodSource("misfits")
  void aValueThatWouldChangeIsRefused(Object value, String type, Class<?> java, String problem) {
    assertThatThrownBy(() -> cross(value, type, java))
        .isInstanceOf(ValueException.class)
        .hasMessageContainingAll("Row 0", problem);
  }

  private record Options(LocalDate firstDay, Object extra) {}

  @Test
  void aConstantHasATypeAndARawForm() {
    Options options =
        new Options(LocalDate.of(1970, 1, 3), Map.of("k", Arrays.asList(1, null, 2.5)));
    DataType type = JavaRows.typeOfValue(options);
    assertThat(type).hasToString("struct<first_day:date,extra:map<string,array<double>>>");
    assertThat((Object[]) JavaRows.toRaw(options, type))
        .containsExactly(2, Map.of("k", Arrays.asList(1.0, null, 2.5)));
    for (Object same : Arrays.asList(null, List.of(), Map.of(), new BigDecimal("0.0050"))) {
      assertThat(JavaRows.toRaw(same, JavaRows.typeOfValue(same))).isEqualTo(same);
    }
    List<Object> cycle = new ArrayList<>();
    cycle.add(cycle);
    for (Object untyped : List.of(cycle, List.of(1, "a"), new Object())) {
      assertThatThrownBy(() -> JavaRows.typeOfValue(untyped)).isInstanceOf(SetupException.class);
    }
  }

  @Test
  void aCellIsShownAsAShortLiteral() {
    assertThat(show("string", "york")).isEqualTo("'york'");
    assertThat(show("string", "y".repeat(1000))).hasSizeLessThan(70);
    assertThat(show("int", 42)).isEqualTo("42");
    assertThat(show("int", null)).isEqualTo("NULL");
    assertThat(show("date", LocalDate.of(2031, 3, 10))).isEqualTo("2031-03-10");
    assertThat(show("binary", new byte[] {1, -1})).isEqualTo("0x01ff");
  }

  private String show(String type, Object value) {
    try (Batch batch = cell(type, value)) {
      return JavaRows.show(batch.vector(0), DataType.parse(type), 0);
    }
  }

  @Test
  void aRowFindsItsValuesByName() {
    Row row = Row.of(List.of("Id", "data", "none"), Arrays.asList(7, new byte[] {1}, null));
    assertThat(row.get("id")).isEqualTo(7);
    assertThat(row.get("id", long.class)).isEqualTo(7L);
    assertThat(row.get("none", String.class)).isNull();
    assertThat(row)
        .hasToString("Row[Id=7, data=0x01, none=null]")
        .isEqualTo(Row.of(row.names(), Arrays.asList(7, new byte[] {1}, null)))
        .isNotEqualTo(Row.of(List.of("a", "b", "c"), row.values()));
    assertThatThrownBy(() -> row.get("id", String.class)).isInstanceOf(ValueException.class);
    assertThatThrownBy(() -> row.get("none", int.class)).isInstanceOf(ValueException.class);
    assertThatThrownBy(() -> row.get("other")).isInstanceOf(SetupException.class);
  }
}
