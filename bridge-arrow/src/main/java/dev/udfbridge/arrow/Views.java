package dev.udfbridge.arrow;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.util.MemoryUtil;

/** Buffers that a socket can send from, and that own no memory. */
final class Views {
  /** Arrow lends its memory only under {@code --add-opens=java.base/java.nio=ALL-UNNAMED}. */
  static final boolean ARE_ALLOWED = areAllowed();

  private static final ByteBuffer ZEROS = ByteBuffer.allocateDirect(Long.BYTES);

  private Views() {}

  static ByteBuf of(ArrowBuf buffer, int size) {
    return Unpooled.wrappedBuffer(buffer.nioBuffer(0, size));
  }

  static ByteBuf zeros(int size) {
    return Unpooled.wrappedBuffer(ZEROS.slice(0, size));
  }

  private static boolean areAllowed() {
    try {
      return MemoryUtil.directBuffer(0, 0).isDirect();
    } catch (UnsupportedOperationException e) {
      return false;
    }
  }
}
