package dev.udfbridge.arrow;

import io.netty.buffer.ByteBuf;
import org.apache.arrow.memory.ArrowBuf;

/**
 * Copies between Arrow's memory and Netty's, through an array that stays in the processor's cache.
 * Arrow can view its memory as a {@code ByteBuffer} only under {@code --add-opens}.
 */
final class Copier {
  private final byte[] chunk = new byte[16 << 10];

  /** Appends the first {@code length} bytes of {@code from}. */
  void copy(ArrowBuf from, long length, ByteBuf to) {
    for (long at = 0; at < length; at += chunk.length) {
      int size = (int) Math.min(chunk.length, length - at);
      from.getBytes(at, chunk, 0, size);
      to.writeBytes(chunk, 0, size);
    }
  }

  /** Puts the readable bytes of {@code from} at the start of {@code to}. */
  void copy(ByteBuf from, ArrowBuf to) {
    int length = from.readableBytes();
    for (int at = 0; at < length; at += chunk.length) {
      int size = Math.min(chunk.length, length - at);
      from.getBytes(from.readerIndex() + at, chunk, 0, size);
      to.setBytes(at, chunk, 0, size);
    }
  }
}
