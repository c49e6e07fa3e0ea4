package dev.udfbridge.duckdb;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.fasterxml.jackson.core.io.NumberOutput;
import dev.udfbridge.error.StorageException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.stream.LongStream;
import org.apache.arrow.memory.ArrowBuf;

/** A growing text in UTF-8, to which values are added without a String for each. */
final class Text {
  /** The most digits after the point that {@link #addFraction} takes. */
  static final int MAX_SCALE = 18;

  private static final long[] TENS =
      LongStream.iterate(1, ten -> ten * 10).limit(MAX_SCALE + 1).toArray();
  private static final int NUMBER_ROOM = 24;
  private static final int MAX_SIZE = Integer.MAX_VALUE - 16;

  private byte[] bytes = new byte[64];
  private int size;

  int size() {
    return size;
  }

  byte at(int index) {
    return bytes[index];
  }

  /** Whether the text from {@code start} on has a byte that is true in a table of all 256. */
  boolean holds(boolean[] table, int start) {
    boolean found = false;
    for (int i = start; i < size; i++) {
      found |= table[bytes[i] & 0xff];
    }
    return found;
  }

  void truncate(int newSize) {
    size = newSize;
  }

  Text add(char ascii) {
    reserve(1);
    bytes[size++] = (byte) ascii;
    return this;
  }

  Text add(String text) {
    return add(text.getBytes(StandardCharsets.UTF_8));
  }

  Text add(byte[] more) {
    reserve(more.length);
    System.arraycopy(more, 0, bytes, size, more.length);
    size += more.length;
    return this;
  }

  void add(ArrowBuf source, int start, int length) {
    reserve(length);
    source.getBytes(start, bytes, size, length);
    size += length;
  }

  Text addInteger(long value) {
    reserve(NUMBER_ROOM);
    size = NumberOutput.outputLong(value, bytes, size);
    return this;
  }

  /** Adds a number from 0 to 99 in two digits. */
  Text addPair(int value) {
    reserve(2);
    bytes[size] = (byte) ('0' + value / 10);
    bytes[size + 1] = (byte) ('0' + value % 10);
    size += 2;
    return this;
  }

  /** Adds {@code unscaled}, which is not the lowest long, with a point before its last digits. */
  void addDecimal(long unscaled, int scale) {
    if (unscaled < 0) {
      add('-');
    }
    long whole = Math.abs(unscaled) / TENS[scale];
    addInteger(whole);
    if (scale > 0) {
      addFraction(Math.abs(unscaled) - whole * TENS[scale], scale);
    }
  }

  /** Adds a point and exactly {@code scale} digits. */
  Text addFraction(long digits, int scale) {
    int point = size;
    // A leading 1 keeps the zeros after it, and makes way for the point.
    addInteger(TENS[scale] + digits);
    bytes[point] = '.';
    return this;
  }

  /** Drops the zeros at the end of a fraction, but for one right after the point. */
  void trimZeros() {
    while (bytes[size - 1] == '0' && bytes[size - 2] != '.') {
      size--;
    }
  }

  /** Adds the shortest digits that read back the same, spelled as Java does. */
  void addDouble(double value) {
    // No two numbers of 15 digits are the same double, so such digits that fit are the shortest.
    double scaled = Math.rint(value * 1e8);
    if (scaled / 1e8 == value && Math.abs(value) >= 1e-3 && Math.abs(value) < 1e7) {
      addDecimal((long) scaled, 8);
      trimZeros();
    } else {
      // The JDK's own digits are the shortest only from 19 on.
      add(NumberOutput.toString(value, true));
    }
  }

  /** Puts double quotes around the text from {@code start} on, and doubles those within. */
  void quoteForCsv(int start) {
    byte[] plain = Arrays.copyOfRange(bytes, start, size);
    size = start;
    add('"');
    for (byte b : plain) {
      reserve(2);
      bytes[size++] = b;
      if (b == '"') {
        bytes[size++] = b;
      }
    }
    add('"');
  }

  /** Makes the text from {@code start} on fit between the quotes of a JSON string. */
  void escapeForJson(int start) {
    for (int i = start; i < size; i++) {
      byte b = bytes[i];
      if (b == '"' || b == '\\' || (b >= 0 && b < ' ')) {
        String rest = new String(bytes, i, size - i, StandardCharsets.UTF_8);
        size = i;
        add(JsonStringEncoder.getInstance().quoteAsUTF8(rest));
        return;
      }
    }
  }

  void writeTo(OutputStream out) throws IOException {
    out.write(bytes, 0, size);
  }

  @Override
  public String toString() {
    return new String(bytes, 0, size, StandardCharsets.UTF_8);
  }

  private void reserve(int length) {
    if (length > bytes.length - size) {
      grow((long) size + length);
    }
  }

  private void grow(long needed) {
    if (needed > MAX_SIZE) {
      throw new StorageException(
          "A row has more than 2 GiB of text. Choose an --output that ends in .arrow.");
    }
    bytes = Arrays.copyOf(bytes, (int) Math.min(MAX_SIZE, Math.max(needed, 2L * bytes.length)));
  }
}
