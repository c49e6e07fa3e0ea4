package dev.udfbridge.pickle;

import dev.udfbridge.core.value.LittleEndian;
import dev.udfbridge.error.ValueException;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import net.razorvine.pickle.Opcodes;
import net.razorvine.pickle.PickleUtils;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of one pickle, as an unsynchronised stream that also reads scalars in place.
 *
 * <p>Every length is checked against the bytes that are left before it is believed.
 */
final class Frame extends InputStream {
  /** The bytes that the array must have past the pickle, so that any number is one long read. */
  static final int PADDING = 16;

  // What scalar() found. They are ints since a switch on an enum costs two more loads a value.
  static final int NO_SCALAR = 0;
  static final int NONE = 1;
  static final int BOOLEAN = 2;
  static final int INTEGER = 3;
  static final int REAL = 4;
  static final int TEXT = 5;
  static final int BYTES = 6;
  static final int BIG_INTEGER = 7;

  /** What an object on the heap is taken to weigh. */
  static final int OBJECT_BYTES = 32;

  final byte[] data;
  private final int end;
  private final long allowance;
  private long spent;
  private boolean skipsMemo;
  int position;

  /** The last scalar: its bits, or the length of its bytes, which end at the position. */
  long value;

  Frame(byte[] data, int end) {
    this.data = data;
    this.end = end;
    allowance = Math.min(Runtime.getRuntime().maxMemory() / 4, (256L << 20) + 64L * end);
  }

  /** The same pickle from its start, for a reader that never looks up the memo. */
  Frame withoutMemo() {
    Frame frame = new Frame(data, end);
    frame.skipsMemo = true;
    return frame;
  }

  /** Counts memory that the pickle unfolds to. Through its memo, a few bytes can stand for any. */
  void spend(long bytes) {
    spent += bytes;
    if (spent > allowance) {
      throw new ValueException(
          "The results of one batch unfold to more than %d MiB. Use fewer rows per batch, return smaller values, or give Java a larger heap."
              .formatted(allowance >> 20));
    }
  }

  @Override
  public int available() {
    return end - position;
  }

  @Override
  public int read() throws IOException {
    advance(1);
    return data[position - 1] & 0xff;
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    advance(length);
    System.arraycopy(data, position - length, target, offset, length);
    return length;
  }

  /** Reads the next opcode if it is a scalar, and says which kind. Passes over filler. */
  int scalar() throws IOException {
    int at = position;
    long argument = LittleEndian.getLong(data, at + 1);
    return switch (data[at] & 0xff) {
      case Opcodes.BININT -> number(INTEGER, signedInt(argument), 5);
      case Opcodes.BININT2 -> number(INTEGER, argument & 0xffff, 3);
      case Opcodes.BININT1 -> number(INTEGER, argument & 0xff, 2);
      case Opcodes.BINFLOAT -> number(REAL, Long.reverseBytes(argument), 9);
      case Opcodes.SHORT_BINUNICODE -> bytes(TEXT, argument & 0xff, 2);
      case Opcodes.NONE -> number(NONE, 0, 1);
      default -> rarerScalar(argument);
    };
  }

  private int rarerScalar(long argument) throws IOException {
    return switch (data[position] & 0xff) {
      case Opcodes.NEWTRUE -> number(BOOLEAN, 1, 1);
      case Opcodes.NEWFALSE -> number(BOOLEAN, 0, 1);
      case Opcodes.LONG1 -> integer((int) argument & 0xff);
      case Opcodes.LONG4 -> bytes(BIG_INTEGER, signedInt(argument), 5);
      case Opcodes.BINUNICODE -> bytes(TEXT, signedInt(argument), 5);
      case Opcodes.BINUNICODE8 -> bytes(TEXT, argument, 9);
      case Opcodes.SHORT_BINBYTES -> bytes(BYTES, argument & 0xff, 2);
      case Opcodes.BINBYTES -> bytes(BYTES, signedInt(argument), 5);
      case Opcodes.BINBYTES8, Opcodes.BYTEARRAY8 -> bytes(BYTES, argument, 9);
      case Opcodes.FRAME, Opcodes.MEMOIZE -> skipFiller() ? scalar() : NO_SCALAR;
      default -> NO_SCALAR;
    };
  }

  private static long signedInt(long bits) {
    return bits << Integer.SIZE >> Integer.SIZE;
  }

  /** Reads the next opcode if it is this one. Passes over filler. */
  boolean accept(int opcode) throws IOException {
    if ((data[position] & 0xff) != opcode && !(skipFiller() && (data[position] & 0xff) == opcode)) {
      return false;
    }
    position++; // The padding holds no opcode, so this stays within the pickle.
    return true;
  }

  /** Passes over framing, and maybe over memo entries. True if there were any. */
  private boolean skipFiller() throws IOException {
    int start = position;
    for (int opcode = data[position] & 0xff;
        opcode == Opcodes.FRAME || (skipsMemo && opcode == Opcodes.MEMOIZE);
        opcode = data[position] & 0xff) {
      advance(opcode == Opcodes.FRAME ? 1 + Long.BYTES : 1);
    }
    return position > start;
  }

  /** Whether the text just read is this. */
  boolean holds(byte[] text) {
    return value == text.length
        && Arrays.equals(data, position - text.length, position, text, 0, text.length);
  }

  private int integer(int length) throws IOException {
    if (length == 0 || length > Long.BYTES) {
      return bytes(BIG_INTEGER, length, 2);
    }
    int unused = Long.SIZE - Byte.SIZE * length;
    long bits = LittleEndian.getLong(data, position + 2);
    return number(INTEGER, bits << unused >> unused, 2 + length);
  }

  private int number(int kind, long bits, int length) throws IOException {
    advance(length);
    value = bits;
    return kind;
  }

  private int bytes(int kind, long length, int header) throws IOException {
    advance(header);
    advance(length);
    value = length;
    return kind;
  }

  private void advance(long length) throws IOException {
    if (length < 0 || length > end - position) {
      throw new EOFException("it ends in the middle of a value");
    }
    position += (int) length;
  }

  /** The scalar just read, as an object. */
  @Nullable Object box(int kind) {
    return switch (kind) {
      case NONE -> null;
      case BOOLEAN -> value != 0;
      case INTEGER -> value;
      case REAL -> Double.longBitsToDouble(value);
      case BIG_INTEGER -> bigInteger();
      default -> new Py.Chars(data, position - (int) value, (int) value, kind == TEXT);
    };
  }

  // No type holds a number of this size, and BigInteger itself has a limit.
  private Object bigInteger() {
    if (value > 1024) {
      return new Py.Foreign("int", "a number of " + value + " bytes");
    }
    return PickleUtils.decode_long(Arrays.copyOfRange(data, position - (int) value, position));
  }
}
