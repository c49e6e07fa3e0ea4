package dev.udfbridge.engine.run;

import dev.udfbridge.core.memory.Obituary;
import dev.udfbridge.core.memory.Overrun;
import dev.udfbridge.core.memory.Work;
import dev.udfbridge.core.net.Connection;
import dev.udfbridge.core.pool.Autopsy;
import dev.udfbridge.core.pool.Lease;
import dev.udfbridge.core.pool.Verdict;
import dev.udfbridge.core.pool.Worker;
import dev.udfbridge.core.protocol.Marker;
import dev.udfbridge.core.protocol.Reply;
import dev.udfbridge.engine.run.EvalType.Trait;
import dev.udfbridge.error.BridgeException;
import dev.udfbridge.error.Site;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.time.Duration;
import java.util.ArrayDeque;

/** One worker's task within a crossing: what it was sent, how far it has got, what came back. */
final class Lane implements AutoCloseable {
  /** Past this much unread input, a worker is sent only one parcel ahead. */
  private static final long DEPTH_BYTES = 8 << 20;

  /** So it is after a batch slower than this: a queue would only keep work from other workers. */
  private static final long QUICK_NANOS = 20_000_000;

  private record Unread(long end, boolean open) {}

  final Ledger ledger = new Ledger();
  final Results results;

  private final Lease lease;
  private final Worker worker;
  private final Connection connection;
  private final Task task;
  private final Feed feed;
  private final Job job;
  private final MemoryGate gate;
  private final Deadline deadline = new Deadline();
  private final ArrayDeque<Unread> unread = new ArrayDeque<>();
  private final long began = System.nanoTime();
  private Reply.Progress progress = new Reply.Progress(0, 0, 0, 0, 0);
  private volatile long firstReply;
  private int unreadPieces;
  private long initBytes;
  private long sent;
  private long released;
  private boolean ready;
  private boolean quick;
  private boolean inputEnded;
  private boolean stopped;
  private boolean ended;

  /** Takes ownership of {@code lease}. */
  Lane(Lease lease, Task task, Feed feed, Job job) {
    this.lease = lease;
    this.worker = lease.worker();
    this.connection = worker.connection();
    this.task = task;
    this.feed = feed;
    this.job = job;
    this.gate = new MemoryGate(worker.gauge());
    this.results = new Results(task, ledger, job);
  }

  /** Starts the task; {@code doorbell} rings whenever there is news of it. */
  void start(int number, Runnable doorbell) {
    connection.onChange(doorbell);
    connection.tap(this::onBytes);
    ByteBuf out = Outbound.buffer(0);
    task.init().write(number, out);
    initBytes = out.readableBytes();
    feed.begin(out);
    lease.taskStarted();
    write(out);
  }

  /** Takes ownership of {@code parcel}. */
  void send(Parcel parcel) {
    write(parcel.takeBytes());
    ledger.add(parcel, task.stock() ? ledger.rows() + parcel.rows : sent);
    if (!task.stock()) {
      unread.add(new Unread(sent, parcel.open));
      unreadPieces += parcel.open ? 1 : 0;
    }
    job.meter().batches++;
  }

  void endInput() {
    if (!inputEnded && !ended) {
      ByteBuf out = Outbound.buffer(0);
      feed.end(out);
      write(out.writeInt(Marker.END_OF_TASK));
    }
    inputEnded = true;
  }

  private void write(ByteBuf bytes) {
    if (!isWorking()) {
      deadline.restart();
    }
    sent += bytes.readableBytes();
    job.meter().bytesSent += bytes.readableBytes();
    show(true, bytes);
    connection.send(bytes);
  }

  /** Runs on the event loop, so the start is timed even while the job's thread is busy. */
  private void onBytes(ByteBuf bytes) {
    if (firstReply == 0) {
      firstReply = System.nanoTime();
    }
    show(false, bytes);
  }

  private void show(boolean toWorker, ByteBuf bytes) {
    Meter.Tap tap = job.meter().tap;
    if (tap != null) {
      tap.bytes(worker.process().pid(), toWorker, ByteBufUtil.getBytes(bytes));
    }
  }

  /** Whether more input may follow. */
  boolean isOpen() {
    return !inputEnded;
  }

  /** Whether the function returned before its input ended. */
  boolean stoppedEarly() {
    return stopped;
  }

  /** Whether everything that the worker will say has arrived. */
  boolean hasEnded() {
    return ended;
  }

  /** How many parcels the worker has yet to finish. */
  int load() {
    return task.stock() ? ledger.unanswered() + (connection.takesData() ? 0 : 1) : unread.size();
  }

  boolean hasRoom() {
    if (task.stock()) {
      return connection.takesData();
    }
    boolean deep = quick && sent - progress.consumed() < DEPTH_BYTES;
    int most = job.flow().inFlight();
    // The pieces of a group count as one, or a worker would have no next group to go on with.
    return deep ? unread.size() - unreadPieces < most : unread.size() < Math.min(most, 2);
  }

  /** Whether the worker may be waiting for input. The stock worker does not say. */
  boolean isStarved() {
    return task.stock() ? connection.takesData() : progress.consumed() >= sent;
  }

  /** Whether every result that this parcel led to has arrived. */
  boolean hasPassed(Parcel parcel) {
    return ended || (task.stock() ? results.decodedBatches() : released) >= parcel.end;
  }

  void answer(Parcel parcel) {
    job.meter().onRowsDone.accept(parcel.rows);
    ledger.answer(parcel);
    ledger.forget(task.stock() ? Long.MAX_VALUE : released);
  }

  /** Takes in what has arrived, and throws if the task has failed. True if there was anything. */
  boolean receive() {
    boolean any = false;
    for (Reply reply; !ended && !results.isFull() && (reply = connection.poll()) != null; ) {
      any = true;
      if (reply instanceof Reply.Output output) {
        results.add(output, progress.consumed());
        if (pullsBatches() && !task.type().has(Trait.UNMATCHED)) {
          deadline.restart(); // An iterator that has read ahead finishes a batch by yielding it.
        }
      } else if (reply instanceof Reply.Progress latest) {
        onProgress(latest);
      } else if (reply instanceof Reply.Trailer trailer) {
        checkMemory();
        onTrailer(trailer);
      } else if (reply instanceof Reply.Failure failure) {
        checkMemory();
        throw Failures.of(failure, task, ledger, worker);
      } else if (reply instanceof Reply.Garbled garbled) {
        throw kill(new Verdict.Garbled(garbled.problem()));
      } else {
        throw autopsy();
      }
    }
    if (task.stock() && (any || (!ready && connection.connected()))) {
      onProgress(progress);
    }
    boolean urgent = task.stock() || results.isFull() || (isStarved() && ledger.unanswered() <= 1);
    return passGate(any, urgent) || any;
  }

  /** Releases the results of a worker that will send no more by itself. True if there were any. */
  boolean flush() {
    return isStarved() && passGate(false, true);
  }

  private boolean passGate(boolean arrived, boolean urgent) {
    if (!ended && !gate.opens(arrived, urgent)) {
      if (results.isFull()) {
        throw autopsy(); // The check has failed, and news of the death cannot get past the results.
      }
      return false;
    }
    boolean moved = results.release() || released != progress.consumed();
    released = progress.consumed();
    return moved;
  }

  private void checkMemory() {
    if (!gate.check()) {
      throw autopsy();
    }
  }

  private void onProgress(Reply.Progress latest) {
    Meter meter = job.meter();
    meter.startUpNanos += ready ? 0 : (firstReply == 0 ? System.nanoTime() : firstReply) - began;
    meter.pythonDecodeNanos += latest.decodeNanos() - progress.decodeNanos();
    meter.functionNanos += latest.functionNanos() - progress.functionNanos();
    meter.pythonEncodeNanos += latest.encodeNanos() - progress.encodeNanos();
    meter.transferNanos += latest.socketNanos() - progress.socketNanos();
    if (!unread.isEmpty() && unread.element().end <= latest.consumed()) {
      quick = latest.functionNanos() - progress.functionNanos() < QUICK_NANOS;
    }
    gate.onProgress(progress, latest);
    progress = latest;
    ready = true;
    deadline.restart();
    while (!unread.isEmpty() && unread.element().end <= latest.consumed()) {
      unreadPieces -= unread.remove().open ? 1 : 0;
    }
    if (latest.consumed() == Reply.Progress.STOPPED && !inputEnded) {
      stopped = true;
      endInput();
    }
  }

  private void onTrailer(Reply.Trailer trailer) {
    ended = true;
    stopped |= !inputEnded;
    if (trailer.clean() && inputEnded) {
      lease.taskEnded();
    }
    inputEnded = true;
    release();
  }

  /** Kills the worker, and throws, if it has run out of time. */
  void checkTime() {
    boolean started = ready && !isSettingUp();
    Duration limit = started ? task.timeout() : job.startTimeout();
    if (limit == null || ended) {
      return;
    }
    if (ready && task.type().has(Trait.GROUPS)) {
      deadline.onGroup(worker.process().group());
    }
    // Behind full results we cannot see whether the worker has finished, so that time is ours.
    boolean heldBack = connection.wasHeldBack() || results.isFull();
    if (deadline.passed(limit, !heldBack && isWorking())) {
      throw killShowingStack(started ? new Verdict.TimedOut(limit) : new Verdict.NeverReady(limit));
    }
  }

  /** What an iterator or map function does before it first reads is start-up, as is its import. */
  private boolean isSettingUp() {
    return pullsBatches() && !task.stock() && progress.consumed() <= initBytes;
  }

  private boolean pullsBatches() {
    return task.type().has(Trait.PULLS) && !task.type().has(Trait.GROUPS);
  }

  boolean isWorking() {
    return !ended && (!ready || inputEnded || (task.stock() ? load() > 0 : !isStarved()));
  }

  BridgeException killShowingStack(Verdict why) {
    if (connection.connected()) {
      worker.process().requestStack();
    }
    return kill(why);
  }

  /** The failure for results that are malformed. The worker may be serving another job by now. */
  BridgeException garbled(String problem) {
    return ended ? Autopsy.garbled(task.site(-1), problem) : kill(new Verdict.Garbled(problem));
  }

  private BridgeException kill(Verdict why) {
    worker.kill(why);
    return autopsy();
  }

  private BridgeException autopsy() {
    Overrun overrun = Autopsy.overrun(worker);
    if (overrun != null) {
      return memoryKill(overrun);
    }
    Site site = task.site(-1);
    if (ready && !task.stock()) {
      site = ledger.inGroup(ledger.afterByte(site, progress.consumed()), worker.process().group());
    }
    ended = true;
    return Autopsy.of(worker, site);
  }

  private BridgeException memoryKill(Overrun overrun) {
    ended = true;
    job.meter().memoryKills++;
    Suspect suspect = new Suspect(task.site(-1), Work.nothing(!ready));
    if (ready && !task.stock()) {
      suspect =
          task.type().has(Trait.GROUPS)
              ? Suspect.group(task.site(-1), ledger, overrun, gate)
              : Suspect.batch(
                  task.site(-1),
                  ledger,
                  gate.suspect(overrun, progress.consumed(), progress.consumed() < sent),
                  gate);
    }
    return new Obituary(worker.gauge(), overrun, suspect.work()).toException(suspect.site());
  }

  /** Asks our worker to drop the task, so that it can serve the next job without a new start. */
  void cancel() {
    if (!inputEnded && !ended && !task.stock()) {
      write(Outbound.buffer(0).writeInt(Marker.CANCEL));
    }
    inputEnded = true;
  }

  /** After {@link #cancel}: discards what has arrived, and says whether to stop waiting. */
  boolean drain() {
    for (Reply reply; !ended && (reply = connection.poll()) != null; ) {
      Reply.discard(reply);
      if (reply instanceof Reply.Trailer trailer) {
        gate.check(); // The pool decides by this reading whether to keep the worker.
        onTrailer(trailer);
      }
      ended |= reply instanceof Reply.Closed || reply instanceof Reply.Garbled;
    }
    return ended || task.stock();
  }

  private void release() {
    if (lease.isOpen()) {
      Meter meter = job.meter();
      meter.peakWorkerBytes = Math.max(meter.peakWorkerBytes, worker.gauge().peak());
      lease.close();
    }
  }

  @Override
  public void close() {
    try (ledger;
        results) {
      release();
    }
  }
}
