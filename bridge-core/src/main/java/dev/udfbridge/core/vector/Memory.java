package dev.udfbridge.core.vector;

import org.apache.arrow.memory.util.MemoryUtil;

/** Moves bytes and bits between addresses. Nothing is checked here: {@link Column} does that. */
final class Memory {
  private Memory() {}

  /** Copies bytes; short runs by overlapping words, which beats a call to memcpy. */
  static void copy(long from, long to, long bytes) {
    if (bytes > 32) {
      MemoryUtil.copyMemory(from, to, bytes);
    } else if (bytes >= 8) {
      long last = bytes - 8;
      if (bytes > 16) {
        MemoryUtil.putLong(to + 8, MemoryUtil.getLong(from + 8));
        MemoryUtil.putLong(to + last - 8, MemoryUtil.getLong(from + last - 8));
      }
      MemoryUtil.putLong(to, MemoryUtil.getLong(from));
      MemoryUtil.putLong(to + last, MemoryUtil.getLong(from + last));
    } else if (bytes >= 4) {
      MemoryUtil.putInt(to, MemoryUtil.getInt(from));
      MemoryUtil.putInt(to + bytes - 4, MemoryUtil.getInt(from + bytes - 4));
    } else if (bytes > 0) {
      MemoryUtil.putByte(to, MemoryUtil.getByte(from));
      MemoryUtil.putByte(to + bytes / 2, MemoryUtil.getByte(from + bytes / 2));
      MemoryUtil.putByte(to + bytes - 1, MemoryUtil.getByte(from + bytes - 1));
    }
  }

  /** Reads a signed integer of 1, 2, 4 or 8 bytes. */
  static long get(long base, long index, int width) {
    if (width == 8) {
      return MemoryUtil.getLong(base + index * 8);
    } else if (width == 4) {
      return MemoryUtil.getInt(base + index * 4);
    }
    return width == 2 ? MemoryUtil.getShort(base + index * 2) : MemoryUtil.getByte(base + index);
  }

  /** Writes the low 1, 2, 4 or 8 bytes of an integer. */
  static void put(long base, long index, int width, long value) {
    if (width == 8) {
      MemoryUtil.putLong(base + index * 8, value);
    } else if (width == 4) {
      MemoryUtil.putInt(base + index * 4, (int) value);
    } else if (width == 2) {
      MemoryUtil.putShort(base + index * 2, (short) value);
    } else {
      MemoryUtil.putByte(base + index, (byte) value);
    }
  }

  static long bytesOfBits(long bits) {
    return (bits + 7) >>> 3;
  }

  static int bit(long base, int index) {
    return (MemoryUtil.getByte(base + (index >>> 3)) >> (index & 7)) & 1;
  }

  /** Copies bits to a place where all are still zero. */
  static void copyBits(long from, int start, long to, int at, int length) {
    int i = 0;
    for (; i < length && ((at + i) & 7) != 0; i++) {
      orBit(to, at + i, bit(from, start + i));
    }
    int shift = (start + i) & 7;
    // A shifted word takes its top bits from a ninth byte, so stop while that is in the range.
    for (; length - i >= 72; i += 64) {
      long word = from + ((start + i) >>> 3);
      long top = (MemoryUtil.getByte(word + 8) & 0xFFL) << (63 - shift) << 1;
      MemoryUtil.putLong(to + ((at + i) >>> 3), (MemoryUtil.getLong(word) >>> shift) | top);
    }
    for (; i < length; i++) {
      orBit(to, at + i, bit(from, start + i));
    }
  }

  /** Sets a range of bits. */
  static void setBits(long to, int at, int length) {
    int i = 0;
    while (i < length) {
      if (((at + i) & 7) == 0 && length - i >= 64) {
        MemoryUtil.putLong(to + ((at + i) >>> 3), -1L);
        i += 64;
      } else {
        orBit(to, at + i++, 1);
      }
    }
  }

  static boolean allSet(long base, int length) {
    int i = 0;
    while (length - i >= 64 && MemoryUtil.getLong(base + (i >>> 3)) == -1L) {
      i += 64;
    }
    while (i < length && bit(base, i) == 1) {
      i++;
    }
    return i == length;
  }

  static void orBit(long base, int index, int bit) {
    long address = base + (index >>> 3);
    MemoryUtil.putByte(address, (byte) (MemoryUtil.getByte(address) | (bit << (index & 7))));
  }
}
