package dev.udfbridge.duckdb;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.function.IntFunction;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** Spells dates, times and durations in ISO 8601, with every digit that they hold. */
final class TimeText {
  private TimeText() {}

  static IntFunction<String> of(FieldVector vector, ZoneId zone) {
    ArrowType type = vector.getField().getType();
    if (type instanceof ArrowType.Date date) {
      long perDay = date.getUnit() == DateUnit.DAY ? 1 : Duration.ofDays(1).toMillis();
      return row -> LocalDate.ofEpochDay(Math.floorDiv(count(vector, row), perDay)).toString();
    } else if (type instanceof ArrowType.Time time) {
      return row ->
          DateTimeFormatter.ISO_LOCAL_TIME.format(
              LocalTime.MIDNIGHT.plus(span(vector, row, time.getUnit())));
    } else if (type instanceof ArrowType.Timestamp timestamp) {
      DateTimeFormatter format =
          timestamp.getTimezone() == null
              ? DateTimeFormatter.ISO_LOCAL_DATE_TIME.withZone(ZoneOffset.UTC)
              : DateTimeFormatter.ISO_OFFSET_DATE_TIME.withZone(zone);
      return row -> format.format(Instant.EPOCH.plus(span(vector, row, timestamp.getUnit())));
    } else if (type instanceof ArrowType.Duration duration) {
      return row -> span(vector, row, duration.getUnit()).toString();
    }
    return row -> vector.getObject(row).toString();
  }

  private static Duration span(FieldVector vector, int row, TimeUnit unit) {
    return Duration.of(
        count(vector, row),
        switch (unit) {
          case SECOND -> ChronoUnit.SECONDS;
          case MILLISECOND -> ChronoUnit.MILLIS;
          case MICROSECOND -> ChronoUnit.MICROS;
          case NANOSECOND -> ChronoUnit.NANOS;
        });
  }

  // Arrow has a class for each unit and width, and no accessor that they share.
  private static long count(FieldVector vector, int row) {
    return ((BaseFixedWidthVector) vector).getTypeWidth() == Integer.BYTES
        ? vector.getDataBuffer().getInt((long) row * Integer.BYTES)
        : vector.getDataBuffer().getLong((long) row * Long.BYTES);
  }
}
