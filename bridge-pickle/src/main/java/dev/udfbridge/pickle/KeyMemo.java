package dev.udfbridge.pickle;

import java.util.Arrays;
import net.razorvine.pickle.Opcodes;

/** The map keys in one pickle's memo. A key's hash picks its place, and the first to come stays. */
final class KeyMemo {
  private static final int PLACE_BITS = 7;

  /** The memo's places before this one are others'. */
  private static final int FIRST = 1 << PLACE_BITS;

  private final byte[][] keys = new byte[1 << PLACE_BITS][];
  private final PickleOutput out;

  KeyMemo(PickleOutput out) {
    this.out = out;
  }

  /** Pushes the key with these bytes, if the memo has it. */
  boolean recall(long hash, byte[] bytes, int start, int end) {
    byte[] key = keys[place(hash)];
    if (key == null || !Arrays.equals(key, 0, key.length, bytes, start, end)) {
      return false;
    }
    out.opcode(Opcodes.BINGET, FIRST + (long) place(hash), 1);
    return true;
  }

  /** Keeps the key just written, if its place is free. */
  void offer(long hash, byte[] bytes, int start, int end) {
    if (keys[place(hash)] == null) {
      keys[place(hash)] = Arrays.copyOfRange(bytes, start, end);
      out.opcode(Opcodes.BINPUT, FIRST + (long) place(hash), 1);
    }
  }

  private static int place(long hash) {
    return (int) (hash >>> (Long.SIZE - PLACE_BITS));
  }
}
