package dev.udfbridge.core.value;

import dev.udfbridge.error.ValueException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;

/** A growing buffer on the heap, from which one Arrow buffer is made. */
final class Bytes {
  private static final int FIRST_CAPACITY = 64;
  private static final int KEPT_CAPACITY = 4 << 20;
  private static final int MAX_CAPACITY = Integer.MAX_VALUE - 16;

  private byte[] array = new byte[FIRST_CAPACITY];
  private int size;

  int size() {
    return size;
  }

  /** Appends the low {@code width} bytes of {@code value}. */
  void add(long value, int width) {
    reserve(Long.BYTES);
    LittleEndian.setLong(array, size, value);
    size += width;
  }

  void add(byte[] source, int offset, int length) {
    reserve(length);
    System.arraycopy(source, offset, array, size, length);
    size += length;
  }

  /** Appends a part of {@code source}. */
  void add(Bytes source, int offset, int length) {
    add(source.array, offset, length);
  }

  int intAt(int index) {
    return LittleEndian.getInt(array, index * Integer.BYTES);
  }

  void truncate(int newSize) {
    size = newSize;
    if (newSize <= Integer.BYTES && array.length > KEPT_CAPACITY) {
      array = Arrays.copyOf(array, FIRST_CAPACITY);
    }
  }

  /**
   * Empties this into a key for a hash set. A String stays quick there when many hashes collide.
   */
  String takeKey() {
    String key = new String(array, 0, size, StandardCharsets.ISO_8859_1);
    size = 0;
    return key;
  }

  /** Whether the bytes from {@code start} to {@code end} are those from {@code tail} on. */
  boolean equalsTail(int start, int end, int tail) {
    return Arrays.equals(array, start, end, array, tail, size);
  }

  /** A copy, which the caller closes. */
  ArrowBuf toArrow(BufferAllocator allocator) {
    ArrowBuf buffer = allocator.buffer(size);
    buffer.setBytes(0, array, 0, size);
    return buffer.writerIndex(size);
  }

  private void reserve(int length) {
    if (length > array.length - size) {
      grow((long) size + length);
    }
  }

  private void grow(long needed) {
    if (needed > MAX_CAPACITY) {
      throw new ValueException(
          "One column of a batch holds more than 2 GiB. Use fewer rows per batch, or smaller values.");
    }
    array = Arrays.copyOf(array, (int) Math.min(MAX_CAPACITY, Math.max(needed, 2L * array.length)));
  }
}
