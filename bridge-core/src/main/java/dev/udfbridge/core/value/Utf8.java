package dev.udfbridge.core.value;

import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.nio.charset.StandardCharsets;

/** Checks text, since Java's own conversions replace what they cannot encode or decode. */
public final class Utf8 {
  private static final long HIGH_BITS = 0x8080808080808080L;

  private Utf8() {}

  /** Whether the bytes are well-formed UTF-8, which rules out surrogates. */
  public static boolean isValid(byte[] bytes, int offset, int length) {
    // The JDK decodes several times faster than Netty checks, and marks each fault with U+FFFD.
    return isAscii(bytes, offset, length)
        || new String(bytes, offset, length, StandardCharsets.UTF_8).indexOf('\uFFFD') < 0
        || ByteBufUtil.isText(
            Unpooled.wrappedBuffer(bytes), offset, length, StandardCharsets.UTF_8);
  }

  /** Whether every surrogate in the text is half of a pair. */
  public static boolean isValid(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))) {
        return StandardCharsets.UTF_8.newEncoder().canEncode(text);
      }
    }
    return true;
  }

  private static boolean isAscii(byte[] bytes, int offset, int length) {
    int end = offset + length;
    long seen = 0;
    if (length < Long.BYTES) {
      for (int i = offset; i < end; i++) {
        seen |= bytes[i];
      }
    } else {
      for (int i = offset; i < end - Long.BYTES; i += Long.BYTES) {
        seen |= LittleEndian.getLong(bytes, i);
      }
      seen |= LittleEndian.getLong(bytes, end - Long.BYTES);
    }
    return (seen & HIGH_BITS) == 0;
  }
}
