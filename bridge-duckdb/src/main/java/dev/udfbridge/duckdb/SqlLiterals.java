package dev.udfbridge.duckdb;

import static java.time.format.DateTimeFormatter.ISO_LOCAL_DATE;
import static java.time.format.DateTimeFormatter.ISO_LOCAL_TIME;
import static java.time.temporal.ChronoField.OFFSET_SECONDS;

import dev.udfbridge.error.ValueException;
import dev.udfbridge.types.DataType;
import dev.udfbridge.types.DataType.Simple;
import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Single raw values, to and from the text that DuckDB casts them to. No digit is lost. */
final class SqlLiterals {
  private static final DateTimeFormatter MOMENT =
      new DateTimeFormatterBuilder()
          .append(ISO_LOCAL_DATE)
          .appendLiteral(' ')
          .append(ISO_LOCAL_TIME)
          .optionalStart()
          .appendOffset("+HH:mm:ss", "+00")
          .optionalEnd()
          .parseDefaulting(OFFSET_SECONDS, 0)
          .toFormatter(Locale.ROOT);
  private static final Pattern INTERVAL =
      Pattern.compile("(?:(-?\\d+) days? ?)?(?:(-?)(\\d+):(\\d\\d):([\\d.]+))?");
  private static final HexFormat ESCAPED = HexFormat.of().withPrefix("\\x");

  private static final long MICROS_PER_DAY = 86_400_000_000L;

  private SqlLiterals() {}

  /**
   * The raw value.
   *
   * @throws ValueException if the type cannot hold it
   */
  static Object parse(String text, DataType type) {
    if (!(type instanceof Simple simple)) {
      return new BigDecimal(text);
    }
    try {
      return switch (simple) {
        case BOOLEAN -> Boolean.valueOf(text);
        case TINYINT, SMALLINT, INT, BIGINT -> Long.valueOf(text);
        case FLOAT -> Float.valueOf(notFinite(text));
        case DOUBLE -> Double.valueOf(notFinite(text));
        case STRING, VOID -> text;
        case BINARY -> bytes(text);
        case DATE -> LocalDate.parse(text).toEpochDay();
        case TIME -> LocalTime.parse(text).toNanoOfDay();
        case TIMESTAMP, TIMESTAMP_NTZ ->
            micros(Duration.between(Instant.EPOCH, MOMENT.parse(text, Instant::from)));
        case INTERVAL -> micros(interval(text));
      };
    } catch (DateTimeException | NumberFormatException | ArithmeticException e) {
      throw misfit(text, type);
    }
  }

  static ValueException misfit(String text, DataType type) {
    return new ValueException(
        "the argument %s has no exact value as a Python %s. Cast it in the query, or filter it out."
            .formatted(text, type));
  }

  /** The text of a raw value that is not nested. */
  static String format(Object raw, DataType type) {
    if (!(type instanceof Simple simple)) {
      return ((BigDecimal) raw).toPlainString();
    }
    return switch (simple) {
      case BINARY -> ESCAPED.formatHex((byte[]) raw);
      case DATE -> unsigned(LocalDate.ofEpochDay((Integer) raw));
      case TIME -> time((Long) raw);
      case TIMESTAMP, TIMESTAMP_NTZ -> unsigned(Instant.EPOCH.plus((Long) raw, ChronoUnit.MICROS));
      case INTERVAL -> span((Long) raw);
      default -> raw.toString();
    };
  }

  /** On the way to Arrow DuckDB makes nanoseconds of the microseconds, and lets them overflow. */
  private static String span(long micros) {
    long days = Math.abs(micros / 1000) < Long.MAX_VALUE / 1_000_000 ? 0 : micros / MICROS_PER_DAY;
    return days + " days " + (micros - days * MICROS_PER_DAY) + " microseconds";
  }

  /** Java puts a plus before a year past 9999, and DuckDB reads none. */
  private static String unsigned(Object moment) {
    return moment.toString().replace("+", "");
  }

  private static String time(long nanos) {
    String text = ISO_LOCAL_TIME.format(LocalTime.ofNanoOfDay(nanos));
    if (nanos % 1000 != 0) {
      throw new ValueException(
          "it returned %s, but DuckDB's TIME holds whole microseconds. Round it.".formatted(text));
    }
    return text;
  }

  /** JSON spells them as Java does, except in a map's keys. */
  private static String notFinite(String text) {
    return text.replace("inf", "Infinity").replace("nan", "NaN");
  }

  private static byte[] bytes(String escaped) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream(escaped.length());
    for (int i = 0; i < escaped.length(); ) {
      boolean hex = escaped.charAt(i) == '\\';
      bytes.write(hex ? HexFormat.fromHexDigits(escaped, i + 2, i + 4) : escaped.charAt(i));
      i += hex ? 4 : 1;
    }
    return bytes.toByteArray();
  }

  private static Duration interval(String text) {
    Matcher parts = INTERVAL.matcher(text);
    if (!parts.matches()) {
      throw new DateTimeException("Months have no fixed length");
    }
    Duration days = Duration.ofDays(parts.group(1) == null ? 0 : Long.parseLong(parts.group(1)));
    if (parts.group(3) == null) {
      return days;
    }
    String clock = "%sPT%sH%sM%sS";
    return days.plus(
        Duration.parse(
            clock.formatted(parts.group(2), parts.group(3), parts.group(4), parts.group(5))));
  }

  private static long micros(Duration span) {
    if (span.getNano() % 1000 != 0) {
      throw new ArithmeticException("Finer than a microsecond");
    }
    return Math.addExact(Math.multiplyExact(span.getSeconds(), 1_000_000), span.getNano() / 1000);
  }
}
