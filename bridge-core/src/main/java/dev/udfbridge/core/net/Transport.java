package dev.udfbridge.core.net;

import dev.udfbridge.core.process.Processes;
import dev.udfbridge.error.SetupException;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.socket.nio.NioServerDomainSocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.util.NetUtil;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The one thread that moves bytes for all of a pool's workers, and the sockets they connect to. */
public final class Transport implements AutoCloseable {
  /** The shortest limit on a Unix socket's path among the systems that have them. */
  private static final int MAX_SOCKET_PATH = 100;

  private static final int SOCKET_BUFFER = 4 << 20;

  /** A connection that waits for its worker, and the variables that tell the worker where it is. */
  public record Endpoint(Connection connection, Map<String, String> address) {}

  private final boolean forceTcp;

  private final EventLoop loop = EventLoops.create();

  public Transport(boolean forceTcp) {
    this.forceTcp = forceTcp;
  }

  /** Listens on a Unix socket at {@code path} where that can be, else on loopback TCP. */
  public Endpoint listen(Path path, boolean stock) {
    Connection connection = new Connection(loop, stock);
    if (!forceTcp && path.toString().getBytes(StandardCharsets.UTF_8).length <= MAX_SOCKET_PATH) {
      ServerBootstrap unix = server(connection, null).channel(NioServerDomainSocketChannel.class);
      Channel listener = bind(unix, UnixDomainSocketAddress.of(path), connection);
      listener.closeFuture().addListener(closed -> path.toFile().delete());
      return new Endpoint(connection, Map.of("PYTHON_WORKER_FACTORY_SOCK_PATH", path.toString()));
    }
    byte[] random = new byte[32];
    new SecureRandom().nextBytes(random);
    String secret = HexFormat.of().formatHex(random);
    ServerBootstrap tcp =
        server(connection, secret)
            .channel(NioServerSocketChannel.class)
            .childOption(ChannelOption.TCP_NODELAY, true);
    Channel listener = bind(tcp, new InetSocketAddress(NetUtil.LOCALHOST4, 0), connection);
    String port = Integer.toString(((InetSocketAddress) listener.localAddress()).getPort());
    return new Endpoint(
        connection,
        Map.of("PYTHON_WORKER_FACTORY_PORT", port, "PYTHON_WORKER_FACTORY_SECRET", secret));
  }

  @SuppressWarnings("deprecation") // Netty 4.1 knows the allocator option by this name only.
  private ServerBootstrap server(Connection connection, @Nullable String secret) {
    return new ServerBootstrap()
        .group(loop)
        // After a failed write we still read: the worker's error is probably waiting.
        .childOption(ChannelOption.AUTO_CLOSE, false)
        .childOption(ChannelOption.SO_SNDBUF, connection.stock() ? 128 << 10 : SOCKET_BUFFER)
        .childOption(
            ChannelOption.RCVBUF_ALLOCATOR,
            new AdaptiveRecvByteBufAllocator(1 << 10, 64 << 10, 1 << 20))
        .childHandler(
            new ChannelInitializer<>() {
              @Override
              protected void initChannel(Channel channel) {
                channel.pipeline().addLast(new Handshake(secret, connection::attach));
              }
            });
  }

  private static Channel bind(ServerBootstrap server, SocketAddress address, Connection owner) {
    ChannelFuture bound = server.bind(address).awaitUninterruptibly();
    if (!bound.isSuccess()) {
      throw new SetupException(
          "Cannot listen for a worker on " + address + ": " + bound.cause(), bound.cause());
    }
    owner.listenOn(bound.channel());
    return bound.channel();
  }

  @Override
  public void close() {
    var unused = loop.shutdownGracefully(0, 1, TimeUnit.SECONDS);
    Processes.uninterruptibly(
        Duration.ofSeconds(2), nanos -> loop.awaitTermination(nanos, TimeUnit.NANOSECONDS));
  }
}
