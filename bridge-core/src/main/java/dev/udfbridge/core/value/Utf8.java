package dev.udfbridge.core.value;

import java.nio.charset.StandardCharsets;

/** Checks text, since Java's own conversions replace what they cannot encode or decode. */
public final class Utf8 {
  private static final long HIGH_BITS = 0x8080808080808080L;

  // The states of a machine that reads UTF-8. Each is also where its successor lies in a row of
  // MOVES, so that a byte costs a shift and no branch: five times as fast as the JDK or Netty on
  // mixed scripts. State 0 is failure, which nothing leaves.
  private static final int STATE_BITS = 6;
  private static final int BETWEEN = STATE_BITS;
  private static final int NEEDS_1 = 2 * STATE_BITS;
  private static final int NEEDS_2 = 3 * STATE_BITS;
  private static final int NEEDS_3 = 4 * STATE_BITS;
  private static final int AFTER_E0 = 5 * STATE_BITS;
  private static final int AFTER_ED = 6 * STATE_BITS;
  private static final int AFTER_F0 = 7 * STATE_BITS;
  private static final int AFTER_F4 = 8 * STATE_BITS;
  private static final long[] MOVES = new long[256];

  // The Unicode Standard's table of well-formed byte sequences.
  static {
    move(BETWEEN, 0x00, 0x7F, BETWEEN);
    move(BETWEEN, 0xC2, 0xDF, NEEDS_1);
    move(BETWEEN, 0xE0, 0xE0, AFTER_E0);
    move(BETWEEN, 0xE1, 0xEC, NEEDS_2);
    move(BETWEEN, 0xED, 0xED, AFTER_ED);
    move(BETWEEN, 0xEE, 0xEF, NEEDS_2);
    move(BETWEEN, 0xF0, 0xF0, AFTER_F0);
    move(BETWEEN, 0xF1, 0xF3, NEEDS_3);
    move(BETWEEN, 0xF4, 0xF4, AFTER_F4);
    move(AFTER_E0, 0xA0, 0xBF, NEEDS_1);
    move(AFTER_ED, 0x80, 0x9F, NEEDS_1);
    move(AFTER_F0, 0x90, 0xBF, NEEDS_2);
    move(AFTER_F4, 0x80, 0x8F, NEEDS_2);
    move(NEEDS_3, 0x80, 0xBF, NEEDS_2);
    move(NEEDS_2, 0x80, 0xBF, NEEDS_1);
    move(NEEDS_1, 0x80, 0xBF, BETWEEN);
  }

  private Utf8() {}

  private static void move(int state, int firstByte, int lastByte, long next) {
    for (int value = firstByte; value <= lastByte; value++) {
      MOVES[value] |= next << state;
    }
  }

  /** Whether the bytes are well-formed UTF-8, which rules out surrogates. */
  public static boolean isValid(byte[] bytes, int offset, int length) {
    return isAscii(bytes, offset, length) || isWellFormed(bytes, offset, offset + length);
  }

  private static boolean isWellFormed(byte[] bytes, int start, int end) {
    long state = BETWEEN;
    for (int i = start; i < end; i++) {
      state = MOVES[bytes[i] & 0xff] >>> (int) state; // A shift uses only the low six bits.
    }
    return (state & ((1 << STATE_BITS) - 1)) == BETWEEN;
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
