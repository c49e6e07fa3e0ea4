package dev.udfbridge.arrow;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.CompositeByteBuf;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.util.MemoryUtil;

/**
 * Copies between Arrow's memory and Netty's. {@link Views} may not be allowed, so this goes by
 * address where Netty tells one, and else through an array that stays in the processor's cache.
 */
final class Copier {
  private final byte[] chunk = new byte[16 << 10];

  /** Appends the first {@code length} bytes of {@code from}. */
  void copy(ArrowBuf from, long length, ByteBuf to) {
    from.checkBytes(0, length);
    if (to.ensureWritable((int) length).hasMemoryAddress()) {
      MemoryUtil.copyMemory(from.memoryAddress(), to.memoryAddress() + to.writerIndex(), length);
      to.writerIndex(to.writerIndex() + (int) length);
      return;
    }
    for (long at = 0; at < length; at += chunk.length) {
      int size = (int) Math.min(chunk.length, length - at);
      from.getBytes(at, chunk, 0, size);
      to.writeBytes(chunk, 0, size);
    }
  }

  /** Puts the readable bytes of {@code from} into {@code to}, from {@code start} on. */
  void copy(ByteBuf from, ArrowBuf to, long start) {
    int length = from.readableBytes();
    to.checkBytes(start, start + length);
    if (from instanceof CompositeByteBuf parts) {
      long at = start;
      for (ByteBuf part : parts.decompose(from.readerIndex(), length)) {
        copy(part, to, at);
        at += part.readableBytes();
      }
    } else if (from.hasMemoryAddress()) {
      MemoryUtil.copyMemory(
          from.memoryAddress() + from.readerIndex(), to.memoryAddress() + start, length);
    } else {
      for (int at = 0; at < length; at += chunk.length) {
        int size = Math.min(chunk.length, length - at);
        from.getBytes(from.readerIndex() + at, chunk, 0, size);
        to.setBytes(start + at, chunk, 0, size);
      }
    }
  }
}
