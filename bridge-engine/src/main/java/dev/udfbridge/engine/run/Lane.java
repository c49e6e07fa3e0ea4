package dev.udfbridge.engine.run;

import dev.udfbridge.core.net.Connection;
import dev.udfbridge.core.pool.Autopsy;
import dev.udfbridge.core.pool.Lease;
import dev.udfbridge.core.pool.Verdict;
import dev.udfbridge.core.pool.Worker;
import dev.udfbridge.core.protocol.Marker;
import dev.udfbridge.core.protocol.Reply;
import dev.udfbridge.engine.run.EvalType.Trait;
import dev.udfbridge.error.BridgeException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One worker's task within a crossing: what it was sent, how far it has got, what came back. */
final class Lane implements AutoCloseable {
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
  private final Backlog backlog;
  private final Failures failures;
  private final long began = System.nanoTime();
  private Reply.Progress progress = new Reply.Progress(0, 0, 0, 0, 0);
  private volatile long firstReply;
  private long initBytes;
  private long sent;
  private long repliedSinceProgress;
  private long released;
  private boolean ready;
  private boolean inputEnded;
  private boolean stopped;
  private boolean failed;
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
    this.failures = new Failures(task, worker, ledger, gate, job.meter());
    this.backlog =
        task.stock()
            ? new Backlog.Guessed(connection, ledger)
            : new Backlog.Reported(connection, job.flow().inFlight());
  }

  /** Starts the task; {@code doorbell} rings whenever there is news of it. */
  void start(int number, Runnable doorbell) {
    connection.onChange(doorbell);
    connection.tap(this::onBytes);
    ByteBuf out = SendBuffers.single(0);
    task.init().write(number, out);
    initBytes = out.readableBytes();
    feed.begin(out);
    lease.taskStarted();
    write(out);
  }

  /** Takes ownership of {@code parcel}. */
  void send(Parcel parcel) {
    write(parcel.takeBytes());
    ledger.add(parcel, backlog.add(parcel, sent));
    job.meter().batches++;
  }

  void endInput() {
    if (!inputEnded && !ended) {
      ByteBuf out = SendBuffers.single(0);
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
    long start = System.nanoTime();
    connection.send(bytes);
    job.meter().blockedNanos += System.nanoTime() - start;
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

  /** Whether the worker has reported an error. */
  boolean hasFailed() {
    return failed;
  }

  /** Whether everything that the worker will say has arrived. */
  boolean hasEnded() {
    return ended;
  }

  /** How many parcels the worker has yet to finish. */
  int load() {
    return backlog.load();
  }

  boolean hasRoom() {
    return backlog.hasRoom(sent);
  }

  /** Whether the worker may be waiting for input. */
  boolean isStarved() {
    return backlog.isStarved(sent);
  }

  /** How long the worker can go on unattended. */
  long spareNanos() {
    return ended ? Long.MAX_VALUE : backlog.spareNanos();
  }

  void rest(long millis) {
    if (!ended) {
      connection.rest(millis);
    }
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
        repliedSinceProgress += output.data().readableBytes();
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
        failed = true;
        throw failures.reported(failure);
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
    backlog.onProgress(progress, latest, repliedSinceProgress);
    repliedSinceProgress = 0;
    gate.onProgress(progress, latest);
    progress = latest;
    ready = true;
    deadline.restart();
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
    return !ended && (!ready || inputEnded || backlog.isBusy(sent));
  }

  BridgeException killShowingStack(Verdict why) {
    if (connection.connected()) {
      worker.process().requestStack();
    }
    return kill(why);
  }

  /** Runs a reading of {@link #results}, and makes malformed ones the worker's failure. */
  <T extends @Nullable Object> T read(Supplier<T> reading) {
    try {
      return reading.get();
    } catch (UncheckedIOException e) {
      String problem = String.valueOf(Objects.requireNonNull(e.getCause()).getMessage());
      // A worker that has ended this task may be serving another job by now.
      throw ended ? Autopsy.garbled(task.site(-1), problem) : kill(new Verdict.Garbled(problem));
    }
  }

  private BridgeException kill(Verdict why) {
    worker.kill(why);
    return autopsy();
  }

  private BridgeException autopsy() {
    ended = true;
    return failures.death(ready, progress.consumed(), progress.consumed() < sent);
  }

  /** Asks our worker to drop the task, so that it can serve the next job without a new start. */
  void cancel() {
    if (!inputEnded && !ended && !task.stock()) {
      write(SendBuffers.single(0).writeInt(Marker.CANCEL));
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
