package dev.udfbridge.benchmarks;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerDomainSocketChannel;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** The floor for a single call: eight bytes to a Python process and back, on Netty. */
final class BareEcho implements AutoCloseable {
  private static final String ECHO =
      """
      import socket, sys
      link = socket.socket(socket.AF_UNIX)
      link.connect(sys.argv[1])
      while data := link.recv(8):
          link.sendall(data)
      """;

  private final EventLoopGroup loop = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
  private final BlockingQueue<Long> replies = new ArrayBlockingQueue<>(1);
  private final CompletableFuture<Channel> connected = new CompletableFuture<>();
  private final Process python;

  BareEcho(String interpreter) throws IOException {
    Path folder = Files.createTempDirectory("echo");
    Path socket = folder.resolve("socket");
    var unused =
        new ServerBootstrap()
            .group(loop)
            .channel(NioServerDomainSocketChannel.class)
            .childHandler(new Receiver())
            .bind(UnixDomainSocketAddress.of(socket))
            .syncUninterruptibly();
    python = new ProcessBuilder(interpreter, "-c", ECHO, socket.toString()).start();
    connected.orTimeout(30, TimeUnit.SECONDS).join();
    Files.delete(socket);
    Files.delete(folder);
  }

  long echo(long value) throws InterruptedException {
    Channel channel = connected.join();
    var unused = channel.writeAndFlush(channel.alloc().directBuffer(8).writeLong(value));
    return replies.take();
  }

  @Override
  public void close() {
    python.destroy();
    var unused = loop.shutdownGracefully(0, 1, TimeUnit.SECONDS);
  }

  private final class Receiver extends SimpleChannelInboundHandler<ByteBuf> {
    @Override
    public void channelActive(ChannelHandlerContext context) {
      connected.complete(context.channel());
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, ByteBuf bytes) {
      replies.add(bytes.readLong());
    }
  }
}
