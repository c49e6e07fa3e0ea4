package dev.udfbridge.core.net;

import dev.udfbridge.core.protocol.Reply;
import dev.udfbridge.core.protocol.ReplyDecoder;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.nio.AbstractNioChannel;
import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The socket to one worker. It takes input before the worker has connected, so starting a worker
 * never blocks. It keeps reading while we write: if both socket buffers filled, neither side would
 * move.
 *
 * <p>Replies wait in an inbox. When that is full the socket is no longer read, which holds the
 * worker back until the job catches up.
 */
public final class Connection {
  private static final Logger LOG = LoggerFactory.getLogger(Connection.class);

  /** The weight of replies that may wait for a job, here and again in the job's own queue. */
  public static final long MAX_BACKLOG = 8 << 20;

  private final EventLoop loop;
  private final boolean stock;
  private final AtomicInteger unsent = new AtomicInteger();
  private final AtomicBoolean resting = new AtomicBoolean();
  private final ChannelFutureListener onSent = sent -> sent();
  private volatile Runnable doorbell = () -> {};
  private volatile @Nullable Consumer<ByteBuf> tap;
  private volatile @Nullable SocketChannel socket;
  private volatile int capacity;

  // Touched on the event loop only.
  private final List<ByteBuf> early = new ArrayList<>();
  private @Nullable Channel channel;
  private @Nullable Channel listener;
  private boolean ended;

  // Guarded by this.
  private final ArrayDeque<Reply> inbox = new ArrayDeque<>();
  private long backlog;
  private boolean paused;
  private boolean heldBack;
  private boolean closed;

  Connection(EventLoop loop, boolean stock) {
    this.loop = loop;
    this.stock = stock;
  }

  boolean stock() {
    return stock;
  }

  /** What a reply counts for. A small one may pin a larger read buffer, hence the floor. */
  public static long weight(Reply reply) {
    return reply instanceof Reply.Output output
        ? Math.max(32 << 10, output.data().readableBytes())
        : 64;
  }

  /** Sets what to run, on the event loop, whenever there may be something new to see. */
  public void onChange(Runnable ring) {
    doorbell = ring;
  }

  /** Lends {@code observer} the bytes that arrive, on the event loop; null stops that. */
  public void tap(@Nullable Consumer<ByteBuf> observer) {
    tap = observer;
  }

  /** Whether the worker has ever connected. */
  public boolean connected() {
    return socket != null;
  }

  /** The bytes that the system lets one side write while the other does not read. */
  public int capacity() {
    return capacity;
  }

  /** Whether the socket has taken everything that was sent. */
  public boolean takesData() {
    return unsent.get() == 0;
  }

  /** Takes ownership of {@code bytes}, and never blocks. One thread at a time. */
  public void send(ByteBuf bytes) {
    if (takesData() && writeAtOnce(bytes)) {
      bytes.release();
      return;
    }
    unsent.incrementAndGet();
    if (!onLoop(() -> write(bytes))) {
      bytes.release();
    }
  }

  /** Writes what the socket takes now, which spares waking the event loop. True if that is all. */
  private boolean writeAtOnce(ByteBuf bytes) {
    SocketChannel open = socket;
    try {
      if (open != null) {
        bytes.readBytes(open, bytes.readableBytes());
      }
    } catch (IOException e) {
      return false; // The event loop meets the same failure.
    }
    return !bytes.isReadable();
  }

  /** Leaves the socket unread for a while, unless that is so already. Sending goes on. */
  public void rest(long millis) {
    if (resting.compareAndSet(false, true)) {
      onLoop(
          () -> {
            updateReading();
            var unused = loop.schedule(this::wake, millis, TimeUnit.MILLISECONDS);
          });
    }
  }

  private void wake() {
    resting.set(false);
    updateReading();
  }

  /** The oldest reply that is waiting. */
  public synchronized @Nullable Reply poll() {
    Reply reply = inbox.poll();
    backlog -= reply == null ? 0 : weight(reply);
    if (paused && backlog < MAX_BACKLOG / 2) {
      paused = false;
      onLoop(this::updateReading);
    }
    return reply;
  }

  /** Whether nothing waits to be read, as is right between tasks. */
  public synchronized boolean isQuiet() {
    return inbox.isEmpty() && !closed;
  }

  /** Whether a full inbox has held the worker back since the last call. */
  public synchronized boolean wasHeldBack() {
    boolean was = heldBack;
    heldBack = paused;
    return was;
  }

  /** Reports the worker's end, even if it never connected or a child of it holds the socket. */
  public void onProcessExit() {
    onLoop(
        () -> {
          var unused = loop.schedule(this::shut, channel == null ? 0 : 1, TimeUnit.SECONDS);
        });
  }

  /** Closes the socket, which tells an idle worker to exit, and drops what is waiting. */
  public void close() {
    synchronized (this) {
      closed = true;
      inbox.forEach(Reply::discard);
      inbox.clear();
      inbox.add(new Reply.Closed());
    }
    onLoop(this::shut);
    doorbell.run();
  }

  void listenOn(Channel server) {
    onLoop(() -> listener = server);
  }

  void attach(Channel greeted) {
    if (ended || channel != null) {
      var unused = greeted.close();
      return;
    }
    channel = greeted;
    capacity = Objects.requireNonNullElse(greeted.config().getOption(ChannelOption.SO_SNDBUF), 0);
    socket = (SocketChannel) ((AbstractNioChannel) greeted).unsafe().ch();
    stopListening();
    greeted.pipeline().addLast(new Receiver());
    early.forEach(this::write);
    early.clear();
    doorbell.run();
  }

  private void write(ByteBuf bytes) {
    if (ended) {
      bytes.release();
    } else if (channel == null) {
      early.add(bytes);
    } else {
      channel.writeAndFlush(bytes).addListener(onSent);
    }
  }

  private void sent() {
    // Our worker says when it wants more; only the stock worker is fed by the socket's appetite.
    if (unsent.decrementAndGet() == 0 && stock) {
      doorbell.run();
    }
  }

  private synchronized void post(Reply reply) {
    if (closed) {
      Reply.discard(reply);
      return;
    }
    inbox.add(reply);
    backlog += weight(reply);
    if (backlog >= MAX_BACKLOG && !paused) {
      paused = true;
      heldBack = true;
      updateReading();
    }
  }

  private synchronized void updateReading() {
    if (channel != null) {
      channel.config().setAutoRead(!paused && !resting.get());
    }
  }

  private void shut() {
    if (ended) {
      return;
    }
    ended = true;
    stopListening();
    early.forEach(ByteBuf::release);
    early.clear();
    if (channel != null) {
      var unused = channel.close();
    }
    post(new Reply.Closed());
    doorbell.run();
  }

  private void stopListening() {
    if (listener != null) {
      var unused = listener.close();
    }
  }

  private boolean onLoop(Runnable task) {
    try {
      loop.execute(task);
      return true;
    } catch (RejectedExecutionException e) {
      return false; // The pool has closed, and the socket with it.
    }
  }

  private final class Receiver extends ChannelInboundHandlerAdapter {
    private final ReplyDecoder decoder = new ReplyDecoder(!stock, Connection.this::post);

    @Override
    public void channelRead(ChannelHandlerContext context, Object bytes) {
      Consumer<ByteBuf> observer = tap;
      if (observer != null) {
        observer.accept((ByteBuf) bytes);
      }
      decoder.feed((ByteBuf) bytes);
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
      doorbell.run();
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
      decoder.close();
      shut();
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      if (cause instanceof IOException) {
        LOG.debug("Lost the connection to a worker", cause);
      } else {
        post(new Reply.Garbled("its output could not be read (" + cause + ")"));
      }
      shut();
    }
  }
}
