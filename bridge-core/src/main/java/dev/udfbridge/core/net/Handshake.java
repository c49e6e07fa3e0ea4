package dev.udfbridge.core.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Greets a worker: over TCP it sends the secret and hears {@code ok}; then it sends its process id,
 * and says nothing more until it has a task. A stranger is dropped, and the listener stays open.
 */
final class Handshake extends SimpleChannelInboundHandler<ByteBuf> {
  private final byte[] proof;
  private final ByteBuffer received;
  private final Consumer<Channel> greeted;

  Handshake(@Nullable String secret, Consumer<Channel> greeted) {
    this.proof = secret == null ? new byte[0] : framed(secret);
    this.received = ByteBuffer.allocate(proof.length + Integer.BYTES);
    this.greeted = greeted;
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, ByteBuf bytes) {
    boolean proven = received.position() >= proof.length;
    int room = proven ? received.remaining() : proof.length - received.position();
    if (bytes.readableBytes() > room) {
      var unused = context.close();
      return;
    }
    received.put(bytes.nioBuffer());
    if (!proven && received.position() == proof.length) {
      boolean right = MessageDigest.isEqual(proof, Arrays.copyOf(received.array(), proof.length));
      if (!right) {
        received.clear();
      }
      var unused =
          right ? context.writeAndFlush(Unpooled.wrappedBuffer(framed("ok"))) : context.close();
    } else if (!received.hasRemaining()) {
      context.pipeline().remove(this);
      greeted.accept(context.channel());
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    var unused = context.close();
  }

  private static byte[] framed(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    return ByteBuffer.allocate(Integer.BYTES + bytes.length)
        .putInt(bytes.length)
        .put(bytes)
        .array();
  }
}
