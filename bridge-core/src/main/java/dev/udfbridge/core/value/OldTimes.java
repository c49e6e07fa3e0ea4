package dev.udfbridge.core.value;

import static java.time.temporal.ChronoField.NANO_OF_SECOND;

import dev.udfbridge.core.value.Leaf.Refusal;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.Date;

/**
 * Converts between the date classes of {@code java.util} and {@code java.sql} and the counts in
 * vectors. Their wall times go through the JVM's zone and a calendar with gaps, so each conversion
 * is checked by undoing it.
 */
@SuppressWarnings("JavaUtilDate") // These classes are the subject.
final class OldTimes {
  private static final int NANOS_PER_MILLI = 1_000_000;

  private OldTimes() {}

  static long micros(Date date) {
    // The toInstant of java.sql.Date and Time throws.
    return Times.micros(
        date instanceof Timestamp stamp ? stamp.toInstant() : Instant.ofEpochMilli(date.getTime()));
  }

  static Date utilDate(long micros) {
    require(micros % 1000 == 0, "Instant");
    return new Date(micros / 1000);
  }

  static Timestamp timestamp(long micros) {
    return Timestamp.from(Times.instant(micros));
  }

  static long wallMicros(Timestamp stamp) {
    requireCommonEra(stamp);
    return Times.micros(stamp.toLocalDateTime());
  }

  static Timestamp wallTimestamp(long micros) {
    LocalDateTime time = Times.localDateTime(micros);
    Timestamp stamp = Timestamp.valueOf(time);
    require(stamp.toLocalDateTime().equals(time), "LocalDateTime");
    return stamp;
  }

  static long days(java.sql.Date date) {
    requireCommonEra(date);
    return date.toLocalDate().toEpochDay();
  }

  static java.sql.Date sqlDate(long days) {
    LocalDate day = LocalDate.ofEpochDay(days);
    java.sql.Date date = java.sql.Date.valueOf(day);
    require(date.toLocalDate().equals(day), "LocalDate");
    return date;
  }

  // Time keeps milliseconds, but its own conversions drop them.
  static long nanos(Time time) {
    long millis = Math.floorMod(time.getTime(), 1000L);
    return time.toLocalTime().toNanoOfDay() + millis * NANOS_PER_MILLI;
  }

  static Time sqlTime(long nanos) {
    LocalTime local = Times.localTime(nanos);
    Time time =
        new Time(Time.valueOf(local).getTime() + local.get(NANO_OF_SECOND) / NANOS_PER_MILLI);
    require(nanos(time) == nanos, "LocalTime");
    return time;
  }

  // toLocalDate drops the era, so a year before 1 would pass for one after.
  private static void requireCommonEra(Date date) {
    if (date.getTime() < java.sql.Date.valueOf(LocalDate.of(1, 1, 1)).getTime()) {
      throw new Refusal("it is before the year 1. Use a class of java.time.");
    }
  }

  private static void require(boolean exact, String better) {
    if (!exact) {
      throw new Refusal("that class would change it. Use " + better + ".");
    }
  }
}
