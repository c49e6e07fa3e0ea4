package dev.udfbridge.pickle;

import dev.udfbridge.core.value.CellReader;
import dev.udfbridge.core.value.LittleEndian;
import dev.udfbridge.core.value.Utf8;
import io.netty.buffer.ByteBuf;
import java.io.OutputStream;
import net.razorvine.pickle.Opcodes;

/** An unsynchronised stream into a buffer, which writes the commonest values without garbage. */
final class PickleOutput extends OutputStream {
  /** The longest opcode with a number: LONG1, its length and eight bytes. */
  private static final int HEADROOM = 16;

  private final byte[] chunk;
  private final ByteBuf target;
  private int size;

  /** Borrows {@code chunk} as scratch space. Nothing reaches the target for sure before a flush. */
  PickleOutput(byte[] chunk, ByteBuf target) {
    this.chunk = chunk;
    this.target = target;
  }

  @Override
  public void write(int value) {
    reserve(1);
    chunk[size++] = (byte) value;
  }

  @Override
  public void write(byte[] bytes, int offset, int length) {
    if (reserve(length)) {
      System.arraycopy(bytes, offset, chunk, size, length);
      size += length;
    } else {
      target.writeBytes(bytes, offset, length);
    }
  }

  @Override
  public void flush() {
    target.writeBytes(chunk, 0, size);
    size = 0;
  }

  void writeLong(long value) {
    if (value >>> Byte.SIZE == 0) {
      opcode(Opcodes.BININT1, value, 1);
    } else if (value == (int) value) {
      opcode(Opcodes.BININT, value, Integer.BYTES);
    } else {
      // Python's time to read a long grows with its bytes, so send no more than it needs.
      int length = (Long.SIZE - Long.numberOfLeadingZeros(value ^ (value >> 63))) / Byte.SIZE + 1;
      write(Opcodes.LONG1);
      opcode(length, value, length);
    }
  }

  void writeDouble(double value) {
    opcode(Opcodes.BINFLOAT, Long.reverseBytes(Double.doubleToRawLongBits(value)), Double.BYTES);
  }

  /** Starts a str or bytes of {@code length} bytes. */
  void writeHeader(boolean text, int length) {
    if (length < 256) {
      opcode(text ? Opcodes.SHORT_BINUNICODE : Opcodes.SHORT_BINBYTES, length, 1);
    } else {
      opcode(text ? Opcodes.BINUNICODE : Opcodes.BINBYTES, length, Integer.BYTES);
    }
  }

  /** Copies a string or binary cell. Returns false if it should be UTF-8 and is not. */
  boolean writeBytes(CellReader cells, int index, boolean text) {
    int start = cells.start(index);
    int length = cells.end(index) - start;
    writeHeader(text, length);
    if (reserve(length)) {
      cells.copyBytes(start, chunk, size, length);
      size += length;
      return !text || Utf8.isValid(chunk, size - length, length);
    }
    return writeInPieces(cells, start, start + length, text);
  }

  /** Passes a large value through the chunk, which is empty and stays in the cache. */
  private boolean writeInPieces(CellReader cells, int start, int end, boolean text) {
    for (int at = start; at < end; ) {
      int length = Math.min(chunk.length, end - at);
      cells.copyBytes(at, chunk, 0, length);
      if (text && at + length < end) {
        length = lastCharacterStart();
      }
      if (text && !Utf8.isValid(chunk, 0, length)) {
        return false;
      }
      target.writeBytes(chunk, 0, length);
      at += length;
    }
    return true;
  }

  /** A character has at most three bytes after its first, and each of those is 10xxxxxx. */
  private int lastCharacterStart() {
    int at = chunk.length - 1;
    while (at > chunk.length - 4 && (chunk[at] & 0xc0) == 0x80) {
      at--;
    }
    return at;
  }

  private void opcode(int opcode, long argument, int width) {
    reserve(HEADROOM);
    chunk[size] = (byte) opcode;
    LittleEndian.setLong(chunk, size + 1, argument);
    size += 1 + width;
  }

  /** Makes room in the chunk. If it is too small for that, it is left empty. */
  private boolean reserve(int length) {
    if (length <= chunk.length - size) {
      return true;
    }
    flush();
    return length <= chunk.length;
  }
}
