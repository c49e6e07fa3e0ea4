package dev.udfbridge.core.value;

import dev.udfbridge.error.ValueException;
import dev.udfbridge.types.DataType.Simple;
import java.math.BigDecimal;
import java.time.LocalTime;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** Shows a cell in a message. It never fails, as it serves another failure. */
final class Literals {
  private static final int MAX_BYTES = 24;

  private Literals() {}

  static String of(CellReader cells, int index) {
    if (cells.isNull(index)) {
      return "NULL";
    }
    // The decoder would ask this class to show a time that it refuses.
    if (cells.type() == Simple.TIME) {
      long nanos = cells.getLong(index);
      if (nanos < 0 || nanos > LocalTime.MAX.toNanoOfDay()) {
        return Long.toString(nanos);
      }
    }
    try {
      return text(Decoders.of(cells.type(), JavaType.OBJECT, "").read(cells, index));
    } catch (ValueException e) {
      return "an unreadable " + cells.type();
    }
  }

  private static String text(@Nullable Object value) {
    if (value instanceof String) {
      return Wording.brief(value);
    } else if (value instanceof byte[] bytes) {
      String digits = HexFormat.of().formatHex(bytes, 0, Math.min(bytes.length, MAX_BYTES));
      return "0x" + digits + (bytes.length > MAX_BYTES ? "..." : "");
    }
    return Wording.shorten(
        value instanceof BigDecimal number ? number.toPlainString() : String.valueOf(value));
  }
}
