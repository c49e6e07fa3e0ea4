package dev.udfbridge.cli;

import dev.udfbridge.Sizes;
import dev.udfbridge.error.SetupException;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads the values of options. */
final class Converters {
  private Converters() {}

  /** Applies an option to {@code target} if the user gave it. */
  static <T, V> T given(T target, @Nullable V value, BiFunction<T, V, T> apply) {
    return value == null ? target : apply.apply(target, value);
  }

  static final class Size implements ITypeConverter<Long> {
    @Override
    public Long convert(String text) {
      try {
        return Sizes.parse(text);
      } catch (SetupException e) {
        throw new TypeConversionException(e.getMessage());
      }
    }
  }

  static final class Seconds implements ITypeConverter<Duration> {
    @Override
    public Duration convert(String text) {
      if (!text.matches("[0-9]{0,9}(\\.[0-9]{1,9})?") || text.isEmpty()) {
        throw new TypeConversionException(
            "'" + text + "' is no number of seconds, as 30 or 0.5 are");
      }
      return Duration.ofNanos(new BigDecimal(text).movePointRight(9).longValueExact());
    }
  }

  static final class Zone implements ITypeConverter<ZoneId> {
    @Override
    public ZoneId convert(String text) {
      try {
        return ZoneId.of(text);
      } catch (DateTimeException e) {
        throw new TypeConversionException(
            "'" + text + "' is no time zone, as Europe/Paris, UTC or +05:30 are");
      }
    }
  }
}
