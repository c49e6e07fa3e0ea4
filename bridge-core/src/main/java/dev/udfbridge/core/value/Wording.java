package dev.udfbridge.core.value;

import java.math.BigInteger;
import java.util.Collection;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Words a value that does not fit, in the terms of the language that it came from. */
@FunctionalInterface
public interface Wording {
  /** Names Java's classes. */
  Wording JAVA =
      (value, target, reason) ->
          value == null
              ? "NULL does not fit %s: %s".formatted(target, reason)
              : "%s (%s) does not fit %s: %s"
                  .formatted(brief(value), value.getClass().getSimpleName(), target, reason);

  /** The whole problem; {@code reason} is lower-case sentences that end with what to try. */
  String misfit(@Nullable Object value, String target, String reason);

  /** A value in a few words, however large it is. */
  static String brief(Object value) {
    if (value instanceof CharSequence text) {
      return "'" + shorten(text) + "'";
    } else if (value instanceof byte[] bytes) {
      return bytes.length + " bytes";
    } else if (value instanceof BigInteger big && big.bitLength() > 1000) {
      return "a number of " + big.bitLength() + " bits";
    } else if (value instanceof Collection<?> items) {
      return items(items.size());
    } else if (value instanceof Map<?, ?> map) {
      return items(map.size());
    } else if (value.getClass().isArray()) {
      return items(java.lang.reflect.Array.getLength(value));
    }
    return shorten(value.toString());
  }

  /** A container by its size. */
  static String items(long count) {
    return count == 1 ? "1 item" : count + " items";
  }

  /** The start of a text, with what a terminal would not show escaped. */
  static String shorten(CharSequence text) {
    int limit = 60;
    StringBuilder shown = new StringBuilder();
    int[] points = text.codePoints().limit(limit + 1L).toArray();
    for (int i = 0; i < Math.min(limit, points.length); i++) {
      int point = points[i];
      if (Character.isISOControl(point) || Character.getType(point) == Character.SURROGATE) {
        shown.append("\\u%04x".formatted(point));
      } else {
        shown.appendCodePoint(point);
      }
    }
    return points.length > limit ? shown + "..." : shown.toString();
  }
}
