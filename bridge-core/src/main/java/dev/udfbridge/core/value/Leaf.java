package dev.udfbridge.core.value;

import dev.udfbridge.types.DataType;
import java.util.function.UnaryOperator;

/**
 * How a Java class that holds no other values stands for a type. Both functions take a value that
 * is not null, and throw a {@link Refusal} for one that they would change.
 */
record Leaf(
    Class<?> javaClass, DataType type, UnaryOperator<Object> toRaw, UnaryOperator<Object> toJava) {

  /** Why a value cannot be converted. Whoever catches it knows the value and where it is. */
  static final class Refusal extends RuntimeException {
    private final String reason;

    Refusal(String reason) {
      super(reason, null, false, false);
      this.reason = reason;
    }

    String reason() {
      return reason;
    }
  }
}
