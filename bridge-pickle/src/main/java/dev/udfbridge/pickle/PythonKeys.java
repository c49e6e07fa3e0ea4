package dev.udfbridge.pickle;

import dev.udfbridge.core.value.Wording;
import dev.udfbridge.error.ValueException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Refuses map keys that a dict would reject or merge. */
final class PythonKeys {
  private PythonKeys() {}

  /** Checks keys of mixed classes. To Python, 1, 1.0 and True are one key. */
  static void require(Collection<?> keys) {
    Set<@Nullable Object> seen = new HashSet<>();
    for (Object key : keys) {
      requireHashable(key);
      if (!seen.add(identity(key))) {
        throw new ValueException(
            "To Python, a map holds the key %s twice. Make the keys distinct."
                .formatted(Wording.brief(key)));
      }
    }
  }

  static void requireHashable(@Nullable Object key) {
    if (key instanceof List || key instanceof Map) {
      throw new ValueException(
          "A map's key holds an array or a map, which Python cannot hash. Send the map as an array of structs.");
    } else if (key instanceof Object[] fields) {
      for (Object field : fields) {
        requireHashable(field);
      }
    }
  }

  private static @Nullable Object identity(@Nullable Object key) {
    if (key instanceof Object[] fields) {
      return Arrays.stream(fields).map(PythonKeys::identity).toList();
    } else if (key instanceof byte[] bytes) {
      return ByteBuffer.wrap(bytes);
    } else if (key instanceof Boolean truth) {
      return truth ? BigDecimal.ONE : BigDecimal.ZERO;
    } else if (key instanceof Double || key instanceof Float) {
      double real = ((Number) key).doubleValue();
      return Double.isFinite(real) ? new BigDecimal(real).stripTrailingZeros() : (Object) real;
    }
    return key instanceof Number ? new BigDecimal(key.toString()).stripTrailingZeros() : key;
  }
}
