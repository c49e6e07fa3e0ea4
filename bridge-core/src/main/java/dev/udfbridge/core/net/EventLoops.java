package dev.udfbridge.core.net;

import dev.udfbridge.error.SetupException;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.SingleThreadIoEventLoop;
import io.netty.channel.nio.NioIoHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.ThreadFactory;

/** Makes an event loop with whichever Netty the host brings: 4.2, or 4.1 as Spring Boot 3 does. */
final class EventLoops {
  private EventLoops() {}

  static EventLoop create() {
    if (!exists("io.netty.channel.socket.nio.NioServerDomainSocketChannel")) {
      throw new SetupException(
          "The class path has a Netty older than 4.1.110, which UDF Bridge needs for Unix sockets. Raise its version; in Spring Boot, set the property netty.version.");
    }
    ThreadFactory threads = new DefaultThreadFactory("udf-bridge-io", true);
    return exists("io.netty.channel.IoHandler") ? Netty42.create(threads) : ofGroup(threads);
  }

  @SuppressWarnings("deprecation") // It is the only way in 4.1.
  private static EventLoop ofGroup(ThreadFactory threads) {
    // Through the interface: the class's own next() has another signature in 4.2.
    EventLoopGroup group = new io.netty.channel.nio.NioEventLoopGroup(1, threads);
    return group.next();
  }

  private static boolean exists(String className) {
    try {
      Class.forName(className, false, EventLoop.class.getClassLoader());
      return true;
    } catch (ClassNotFoundException e) {
      return false;
    }
  }

  /** A class of its own, so that it is never linked against 4.1. */
  private static final class Netty42 {
    // A lone loop, not a group: closing a group starts a thread of Netty's that is no daemon.
    static EventLoop create(ThreadFactory threads) {
      return new SingleThreadIoEventLoop(null, threads, NioIoHandler.newFactory());
    }
  }
}
