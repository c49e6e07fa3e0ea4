package dev.udfbridge.core.value;

import dev.udfbridge.core.value.Leaf.Refusal;
import dev.udfbridge.types.DataType;
import dev.udfbridge.types.DataType.Simple;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The table of Java's plain values. */
final class Leaves {
  /** The first row of a type gives its natural class, and the first of a class its own type. */
  private static final List<Leaf> TABLE =
      List.of(
          raw(Boolean.class, Simple.BOOLEAN),
          raw(Byte.class, Simple.TINYINT),
          raw(Short.class, Simple.SMALLINT),
          raw(Integer.class, Simple.INT),
          raw(Long.class, Simple.BIGINT),
          raw(Float.class, Simple.FLOAT),
          raw(Double.class, Simple.DOUBLE),
          raw(BigDecimal.class, new DataType.Decimal(38, 18)),
          number(BigInteger.class, new DataType.Decimal(38, 0), BigDecimal.class),
          raw(String.class, Simple.STRING),
          raw(byte[].class, Simple.BINARY),
          raw(Void.class, Simple.VOID),
          text(Character.class, Object::toString, Leaves::character),
          text(UUID.class, Object::toString, Leaves::uuid),
          count(LocalDate.class, Simple.DATE, LocalDate::toEpochDay, LocalDate::ofEpochDay),
          count(LocalTime.class, Simple.TIME, Times::nanos, Times::localTime),
          count(Instant.class, Simple.TIMESTAMP, Times::micros, Times::instant),
          count(LocalDateTime.class, Simple.TIMESTAMP_NTZ, Times::micros, Times::localDateTime),
          count(Duration.class, Simple.INTERVAL, Times::micros, Times::duration),
          count(
              OffsetDateTime.class,
              Simple.TIMESTAMP,
              time -> Times.micros(time.toInstant()),
              micros -> Times.instant(micros).atOffset(ZoneOffset.UTC)),
          count(
              ZonedDateTime.class,
              Simple.TIMESTAMP,
              time -> Times.micros(time.toInstant()),
              micros -> Times.instant(micros).atZone(ZoneOffset.UTC)),
          count(java.util.Date.class, Simple.TIMESTAMP, OldTimes::micros, OldTimes::utilDate),
          count(java.sql.Timestamp.class, Simple.TIMESTAMP, OldTimes::micros, OldTimes::timestamp),
          count(
              java.sql.Timestamp.class,
              Simple.TIMESTAMP_NTZ,
              OldTimes::wallMicros,
              OldTimes::wallTimestamp),
          count(java.sql.Date.class, Simple.DATE, OldTimes::days, OldTimes::sqlDate),
          count(java.sql.Time.class, Simple.TIME, OldTimes::nanos, OldTimes::sqlTime));

  private Leaves() {}

  /** The type that a class has by itself, or null if it is no leaf. */
  static @Nullable DataType typeOf(Class<?> javaClass) {
    if (Enum.class.isAssignableFrom(javaClass)) {
      return Simple.STRING;
    }
    return TABLE.stream()
        .filter(leaf -> leaf.javaClass() == javaClass)
        .map(Leaf::type)
        .findFirst()
        .orElse(null);
  }

  /** The class of a type's values where none is asked for, or null if the type nests. */
  static @Nullable Class<?> naturalClass(DataType type) {
    if (type instanceof DataType.Decimal) {
      return BigDecimal.class;
    }
    return TABLE.stream()
        .filter(leaf -> leaf.type().equals(type))
        .map(Leaf::javaClass)
        .findFirst()
        .orElse(null);
  }

  /** How a class stands for a type, or null if it cannot. Any number may stand for any other. */
  static @Nullable Leaf find(Class<?> javaClass, DataType type) {
    Class<?> natural = naturalClass(type);
    if (natural != null && isNumber(natural) && isNumber(javaClass)) {
      return javaClass == natural ? raw(javaClass, type) : number(javaClass, type, natural);
    } else if (Enum.class.isAssignableFrom(javaClass)) {
      return type == Simple.STRING ? constants(javaClass) : null;
    }
    return TABLE.stream()
        .filter(leaf -> leaf.javaClass() == javaClass && leaf.type().equals(type))
        .findFirst()
        .orElse(null);
  }

  /** Whether the values of a {@link #naturalClass} are its type's raw values. */
  static boolean isRaw(Class<?> natural) {
    return isNumber(natural) || natural == String.class || natural == Boolean.class;
  }

  private static boolean isNumber(Class<?> javaClass) {
    return Number.class.isAssignableFrom(javaClass) && typeOf(javaClass) != null;
  }

  private static Leaf raw(Class<?> javaClass, DataType type) {
    return new Leaf(javaClass, type, UnaryOperator.identity(), UnaryOperator.identity());
  }

  private static Leaf number(Class<?> javaClass, DataType type, Class<?> rawClass) {
    return new Leaf(javaClass, type, value -> exact(value, rawClass), raw -> exact(raw, javaClass));
  }

  private static Number exact(Object value, Class<?> target) {
    Number number = ExactNumbers.convert((Number) value, target);
    if (number == null) {
      throw new Refusal("it is out of range, or would lose digits. Use a wider type.");
    }
    return number;
  }

  private static <T> Leaf text(
      Class<T> javaClass, Function<T, String> toRaw, Function<String, ?> toJava) {
    return new Leaf(
        javaClass,
        Simple.STRING,
        value -> toRaw.apply(javaClass.cast(value)),
        raw -> toJava.apply((String) raw));
  }

  private static <T> Leaf count(
      Class<T> javaClass, DataType type, Function<T, Long> toRaw, Function<Long, T> toJava) {
    return new Leaf(
        javaClass,
        type,
        value -> toRaw.apply(javaClass.cast(value)),
        raw -> toJava.apply(((Number) raw).longValue()));
  }

  private static Leaf constants(Class<?> javaClass) {
    // A constant with a body has a class of its own, which lists no constants.
    Object[] all = javaClass.isEnum() ? javaClass.getEnumConstants() : new Object[0];
    Map<String, Object> byName = Arrays.stream(all).collect(Collectors.toMap(Leaves::name, c -> c));
    String names = Arrays.stream(all).map(Leaves::name).collect(Collectors.joining(", "));
    return text(
        javaClass,
        Leaves::name,
        name -> {
          Object constant = byName.get(name);
          if (constant == null) {
            throw new Refusal("it names no constant. Use one of: " + Wording.shorten(names));
          }
          return constant;
        });
  }

  private static String name(Object constant) {
    return ((Enum<?>) constant).name();
  }

  private static Character character(String text) {
    if (text.length() != 1) {
      throw new Refusal("it is not one UTF-16 character. Use String.");
    }
    return text.charAt(0);
  }

  private static UUID uuid(String text) {
    // UUID.fromString alone takes short groups and signs, and cuts long ones.
    try {
      UUID uuid = UUID.fromString(text);
      if (uuid.toString().equalsIgnoreCase(text)) {
        return uuid;
      }
    } catch (IllegalArgumentException e) {
      throw notUuid();
    }
    throw notUuid();
  }

  private static Refusal notUuid() {
    return new Refusal("a UUID is 32 hex digits in groups of 8-4-4-4-12. Mend it, or use String.");
  }
}
