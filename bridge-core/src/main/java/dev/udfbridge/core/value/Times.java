package dev.udfbridge.core.value;

import static java.time.temporal.ChronoField.NANO_OF_SECOND;

import dev.udfbridge.core.value.Leaf.Refusal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;

/** Converts between {@code java.time} and the counts in vectors. */
final class Times {
  private static final long MICROS_PER_SECOND = 1_000_000;
  private static final int NANOS_PER_MICRO = 1000;

  private Times() {}

  static long micros(Instant instant) {
    return micros(instant.getEpochSecond(), instant.getNano());
  }

  static long micros(LocalDateTime time) {
    return micros(time.toEpochSecond(ZoneOffset.UTC), time.get(NANO_OF_SECOND));
  }

  static long micros(Duration duration) {
    return micros(duration.getSeconds(), duration.getNano());
  }

  private static long micros(long seconds, int nanos) {
    requireWholeMicros(nanos);
    // Counted from the nearer second, so that the lowest value does not overflow on its way.
    int carry = seconds < 0 ? 1 : 0;
    try {
      return Math.addExact(
          Math.multiplyExact(seconds + carry, MICROS_PER_SECOND),
          nanos / NANOS_PER_MICRO - carry * MICROS_PER_SECOND);
    } catch (ArithmeticException e) {
      throw new Refusal("its microseconds overflow 64 bits. Use null for a value with no bound.");
    }
  }

  static long nanos(LocalTime time) {
    requireWholeMicros(time.get(NANO_OF_SECOND));
    return time.toNanoOfDay();
  }

  static Duration duration(long micros) {
    return Duration.ofSeconds(micros / MICROS_PER_SECOND, micros % MICROS_PER_SECOND * 1000);
  }

  static Instant instant(long micros) {
    return Instant.ofEpochSecond(micros / MICROS_PER_SECOND, micros % MICROS_PER_SECOND * 1000);
  }

  static LocalDateTime localDateTime(long micros) {
    Instant instant = instant(micros);
    return LocalDateTime.ofEpochSecond(instant.getEpochSecond(), instant.getNano(), ZoneOffset.UTC);
  }

  static LocalTime localTime(long nanos) {
    if (nanos < 0 || nanos > LocalTime.MAX.toNanoOfDay()) {
      throw new Refusal("it is no time of day. Mend its source.");
    }
    return LocalTime.ofNanoOfDay(nanos);
  }

  private static void requireWholeMicros(int nanos) {
    if (nanos % NANOS_PER_MICRO != 0) {
      throw new Refusal(
          "it has digits below a microsecond, which Python cannot hold. Drop them with truncatedTo(MICROS).");
    }
  }
}
