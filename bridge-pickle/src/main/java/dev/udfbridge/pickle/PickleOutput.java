package dev.udfbridge.pickle;

import dev.udfbridge.core.value.LittleEndian;
import io.netty.buffer.ByteBuf;
import java.io.OutputStream;
import net.razorvine.pickle.Opcodes;

/** An unsynchronised stream into a buffer, which writes the commonest values without garbage. */
final class PickleOutput extends OutputStream {
  static final int SHORT_BYTES = 32;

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
    if (length <= chunk.length / 4) {
      reserve(length);
      System.arraycopy(bytes, offset, chunk, size, length);
      size += length;
    } else {
      flush();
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

  /** As {@code write}, from an array that has {@link #SHORT_BYTES} more after them. */
  void writePadded(byte[] bytes, int offset, int length) {
    if (length > SHORT_BYTES) {
      write(bytes, offset, length);
      return;
    }
    reserve(SHORT_BYTES);
    // A fixed number of words costs less than a call or a branch on the length.
    for (int i = 0; i < SHORT_BYTES; i += Long.BYTES) {
      LittleEndian.setLong(chunk, size + i, LittleEndian.getLong(bytes, offset + i));
    }
    size += length;
  }

  void opcode(int opcode, long argument, int width) {
    reserve(HEADROOM);
    chunk[size] = (byte) opcode;
    LittleEndian.setLong(chunk, size + 1, argument);
    size += 1 + width;
  }

  private void reserve(int length) {
    if (length > chunk.length - size) {
      flush();
    }
  }
}
