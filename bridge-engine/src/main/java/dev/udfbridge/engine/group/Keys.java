package dev.udfbridge.engine.group;

import dev.udfbridge.error.InputException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * A growable list of encoded keys in one array. No key is the start of another.
 *
 * <p>The array always has a word to spare at its end, so that whole words can be read and written.
 */
final class Keys {
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
  private static final int MAX_BYTES = Integer.MAX_VALUE - 16;

  private byte[] bytes = new byte[64];
  private int[] starts = new int[16];
  private int count;
  private int size;

  int count() {
    return count;
  }

  /** The bytes in all keys. */
  int size() {
    return size;
  }

  long heapBytes() {
    return bytes.length + 4L * starts.length;
  }

  void clear() {
    count = 0;
    size = 0;
  }

  /** Adds to the unfinished key the first {@code length} bytes of a word, from its high end. */
  void put(long word, int length) {
    reserve(length);
    WORDS.set(bytes, size, word);
    size += length;
  }

  void putByte(int value) {
    put((long) value << 56, 1);
  }

  /** Ends the unfinished key. */
  void finish() {
    if (++count == starts.length) {
      starts = Arrays.copyOf(starts, 2 * count);
    }
    starts[count] = size;
  }

  void add(Keys other, int key) {
    int length = other.length(key);
    reserve(length);
    System.arraycopy(other.bytes, other.starts[key], bytes, size, length);
    size += length;
    finish();
  }

  int length(int key) {
    return starts[key + 1] - starts[key];
  }

  /** Eight bytes of a key from {@code offset}, padded with zeros. Words order as their keys do. */
  long word(int key, int offset) {
    int left = length(key) - offset;
    if (left <= 0) {
      return 0;
    }
    long word = (long) WORDS.get(bytes, starts[key] + offset);
    return word & (-1L << (64 - 8 * Math.min(left, 8)));
  }

  int compare(int key, Keys other, int otherKey) {
    int length = length(key);
    for (int offset = 0; offset < length; offset += 8) {
      long word = word(key, offset);
      long otherWord = other.word(otherKey, offset);
      if (word != otherWord) {
        return Long.compareUnsigned(word, otherWord);
      }
    }
    return 0;
  }

  byte[] toArray(int key) {
    return Arrays.copyOfRange(bytes, starts[key], starts[key + 1]);
  }

  private void reserve(int length) {
    if (bytes.length - size - Long.BYTES < length) {
      grow((long) size + length + Long.BYTES);
    }
  }

  private void grow(long needed) {
    if (needed > MAX_BYTES) {
      throw new InputException("The keys of one batch take over 2 GiB. Group by a hash of them.");
    }
    bytes = Arrays.copyOf(bytes, (int) Math.min(MAX_BYTES, Math.max(needed, 3L * size / 2)));
  }
}
