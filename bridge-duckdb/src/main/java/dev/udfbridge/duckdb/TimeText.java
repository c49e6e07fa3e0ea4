package dev.udfbridge.duckdb;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.Period;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneRules;
import java.util.function.IntToLongFunction;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.PeriodDuration;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** Spells dates, times and durations in ISO 8601, with every digit that they hold. */
final class TimeText {
  private static final long SECONDS_PER_DAY = 86_400;
  private static final long NANOS_PER_SECOND = 1_000_000_000;

  private TimeText() {}

  static Cells.Spelling of(FieldVector vector, ZoneId zone) {
    ArrowType type = vector.getField().getType();
    IntToLongFunction counts = counts(vector);
    if (type instanceof ArrowType.Date date) {
      return date.getUnit() == DateUnit.DAY
          ? (row, out) -> date(counts.applyAsLong(row), out)
          : (row, out) -> date(Math.floorDiv(counts.applyAsLong(row), SECONDS_PER_DAY * 1000), out);
    } else if (type instanceof ArrowType.Time time) {
      return split(counts, time.getUnit(), TimeText::clock);
    } else if (type instanceof ArrowType.Timestamp timestamp) {
      Moment moment =
          timestamp.getTimezone() == null ? TimeText::wallTime : instant(zone.getRules());
      return split(counts, timestamp.getUnit(), moment);
    }
    return split(
        counts,
        ((ArrowType.Duration) type).getUnit(),
        (seconds, nanos, out) -> out.add(Duration.ofSeconds(seconds, nanos).toString()));
  }

  /** Without months it is spelled as a duration, and so reads back as one. */
  static String interval(Object value) {
    if (!(value instanceof PeriodDuration parts)) {
      return value.toString();
    }
    Period period = parts.getPeriod();
    return period.getYears() == 0 && period.getMonths() == 0
        ? parts.getDuration().plusDays(period.getDays()).toString()
        : period + parts.getDuration().toString().substring("P".length());
  }

  private interface Moment {
    void write(long seconds, long nanos, Text out);
  }

  private static Cells.Spelling split(IntToLongFunction counts, TimeUnit unit, Moment moment) {
    long perSecond =
        switch (unit) {
          case SECOND -> 1;
          case MILLISECOND -> 1000;
          case MICROSECOND -> 1_000_000;
          case NANOSECOND -> NANOS_PER_SECOND;
        };
    long nanosEach = NANOS_PER_SECOND / perSecond;
    return (row, out) -> {
      long count = counts.applyAsLong(row);
      long seconds = Math.floorDiv(count, perSecond);
      moment.write(seconds, (count - seconds * perSecond) * nanosEach, out);
    };
  }

  private static Moment instant(ZoneRules rules) {
    return (seconds, nanos, out) -> {
      ZoneOffset offset = rules.getOffset(Instant.ofEpochSecond(seconds));
      wallTime(seconds + offset.getTotalSeconds(), nanos, out);
      out.add(offset.getId());
    };
  }

  // DateTimeFormatter gives the same text in ten times as long.
  private static void wallTime(long seconds, long nanos, Text out) {
    date(Math.floorDiv(seconds, SECONDS_PER_DAY), out);
    clock(Math.floorMod(seconds, SECONDS_PER_DAY), nanos, out.add('T'));
  }

  private static void date(long days, Text out) {
    LocalDate date = LocalDate.ofEpochDay(days);
    int year = date.getYear();
    if (year < 0 || year > 9999) {
      out.add(date.toString());
    } else {
      out.addPair(year / 100).addPair(year % 100);
      out.add('-').addPair(date.getMonthValue()).add('-').addPair(date.getDayOfMonth());
    }
  }

  private static void clock(long seconds, long nanos, Text out) {
    // DuckDB's times include 24:00:00.
    int ofDay = (int) Math.floorMod(seconds, SECONDS_PER_DAY + 1);
    out.addPair(ofDay / 3600).add(':').addPair(ofDay / 60 % 60).add(':').addPair(ofDay % 60);
    if (nanos > 0) {
      out.addFraction(nanos, 9).trimZeros();
    }
  }

  // Arrow has a class for each unit and width, and no accessor that they share.
  private static IntToLongFunction counts(FieldVector vector) {
    ArrowBuf data = vector.getDataBuffer();
    return ((BaseFixedWidthVector) vector).getTypeWidth() == Integer.BYTES
        ? row -> data.getInt((long) row * Integer.BYTES)
        : row -> data.getLong((long) row * Long.BYTES);
  }
}
