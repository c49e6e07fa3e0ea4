package dev.udfbridge.core.value;

import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Java's four optional classes, whose emptiness is NULL. */
final class Optionals {
  private Optionals() {}

  /** The content of an optional; any other value as it is. */
  static @Nullable Object unwrap(@Nullable Object value) {
    if (value instanceof OptionalInt number) {
      return number.isPresent() ? number.getAsInt() : null;
    } else if (value instanceof OptionalLong number) {
      return number.isPresent() ? number.getAsLong() : null;
    } else if (value instanceof OptionalDouble number) {
      return number.isPresent() ? number.getAsDouble() : null;
    }
    return value instanceof Optional<?> optional ? optional.orElse(null) : value;
  }

  static Object wrap(@Nullable Object content, Class<?> optional) {
    if (optional == OptionalInt.class) {
      return content == null ? OptionalInt.empty() : OptionalInt.of((Integer) content);
    } else if (optional == OptionalLong.class) {
      return content == null ? OptionalLong.empty() : OptionalLong.of((Long) content);
    } else if (optional == OptionalDouble.class) {
      return content == null ? OptionalDouble.empty() : OptionalDouble.of((Double) content);
    }
    return Optional.ofNullable(content);
  }
}
