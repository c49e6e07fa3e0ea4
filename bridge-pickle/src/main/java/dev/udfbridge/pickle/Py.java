package dev.udfbridge.pickle;

import dev.udfbridge.core.value.Wording;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a pickle is read as, besides null, Boolean, Long, BigInteger, Double, BigDecimal and
 * Object[] for a tuple. Nothing here is hashed, compared or printed in depth, so cycles and nesting
 * cost nothing until a declared type asks for them.
 */
final class Py {
  /** Names Python's types. */
  static final Wording WORDING =
      (value, target, reason) ->
          "returned %s, which does not fit %s: %s".formatted(describe(value), target, reason);

  private Py() {}

  /** A str in UTF-8, not yet checked, or a bytes; a view of the frame. */
  record Chars(byte[] data, int offset, int length, boolean text) {
    /** The first {@code limit} bytes, as text. */
    String head(int limit) {
      return new String(data, offset, Math.min(length, limit), StandardCharsets.UTF_8);
    }
  }

  /** Neighbours in a list or dict that are all scalars, left in the frame from {@code start} on. */
  record Run(int start, int count) {}

  /** A class, function or singleton that the pickle names. It is never looked up. */
  record Global(String name) {}

  /** An object that fits no type. */
  record Foreign(String type, String shown) {}

  /** A list, a set, or a dict whose items are its keys and values in turn. */
  static final class Container {
    final String type;
    final List<@Nullable Object> items = new ArrayList<>(0);
    long size;

    Container(String type) {
      this.type = type;
    }

    boolean is(String name) {
      return type.equals(name);
    }
  }

  static UncheckedIOException malformed(String why, @Nullable Throwable cause) {
    String message = "The worker sent a malformed pickle: " + why + ".";
    return new UncheckedIOException(message, new IOException(message, cause));
  }

  private static String describe(@Nullable Object value) {
    if (value == null) {
      return "None";
    } else if (value instanceof Foreign foreign) {
      return foreign.shown + " (" + foreign.type + ")";
    } else if (value instanceof Global global) {
      return "the object " + Wording.shorten(global.name);
    } else if (value instanceof Container container) {
      long size = container.is("dict") ? container.size / 2 : container.size;
      return Wording.items(size) + " (" + container.type + ")";
    } else if (value instanceof Chars chars) {
      return chars.text ? describe(chars.head(400)) : chars.length + " bytes (bytes)";
    } else if (value instanceof Boolean truth) {
      return truth ? "True (bool)" : "False (bool)";
    }
    String type = typeOf(value);
    return Wording.brief(value) + " (" + type + ")";
  }

  private static String typeOf(Object value) {
    if (value instanceof Long || value instanceof BigInteger) {
      return "int";
    } else if (value instanceof Double) {
      return "float";
    } else if (value instanceof BigDecimal) {
      return "Decimal";
    } else if (value instanceof String) {
      return "str";
    } else if (value instanceof Object[]) {
      return "tuple";
    }
    throw malformed("a mark stands where a value belongs", null);
  }
}
