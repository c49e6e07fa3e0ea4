package dev.udfbridge.engine.call;

import dev.udfbridge.core.pool.Verdict;
import dev.udfbridge.core.vector.Allocators;
import dev.udfbridge.engine.run.OpenTask;
import dev.udfbridge.error.BridgeException;
import dev.udfbridge.error.CancelledException;
import dev.udfbridge.error.PoolBusyException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.memory.OutOfMemoryException;
import org.jspecify.annotations.Nullable;

/**
 * The queue and the workers of one typed function.
 *
 * <p>A caller who finds a worker idle drives it on their own thread, which saves two hand-overs.
 * Otherwise the call queues, and a thread for each busy worker takes what has gathered as one
 * batch. So nobody ever waits for a batch to fill.
 */
final class Dispatcher {
  /** How long a batch that nobody waits for may go on. Killing at once would feed an overload. */
  private static final Duration GRACE = Duration.ofMillis(500);

  final TypedPlan typed;

  private final Calls calls;
  private final Calls.Claim claim;
  private final int workers;
  private final int maxQueued;
  private volatile boolean closed;

  // Guarded by this. Each task is idle, or is being driven by one thread.
  private final ArrayDeque<Request> queue = new ArrayDeque<>();
  private final ArrayDeque<OpenTask> idle = new ArrayDeque<>();
  private int tasks;
  private int running;
  private boolean retired;

  /** Takes ownership of {@code claim}. */
  Dispatcher(Calls calls, Calls.Claim claim, TypedPlan typed, int maxQueued) {
    this.calls = calls;
    this.claim = claim;
    this.typed = typed;
    this.workers = calls.engine.settings.pool().workers();
    this.maxQueued = maxQueued;
  }

  /** Opens a task on every worker, side by side. For a dispatcher that has had no call yet. */
  void warmUp() {
    List<OpenTask> all = Stream.generate(this::takeTask).limit(workers).toList();
    try {
      calls.runAndWait(
          all.stream().<Runnable>map(task -> () -> task.open(this::whenClosed)).toList());
    } finally {
      all.forEach(this::park);
    }
  }

  /** Runs a single call on this thread, if a worker is ready and nobody is ahead. */
  boolean runNow(Request request, OpenTask.Patience patience) {
    OpenTask task;
    synchronized (this) {
      task = queue.isEmpty() ? idle.poll() : null;
    }
    if (task == null) {
      return false;
    }
    try {
      boolean ready = task.isReady();
      if (ready) {
        run(List.of(request), task, () -> closed ? whenClosed() : patience.verdict());
      }
      return ready;
    } finally {
      if (!park(task)) {
        startDriving(task);
      }
    }
  }

  /**
   * Queues the requests of one call, all or none.
   *
   * @throws PoolBusyException if the queue is full
   */
  void submit(List<Request> requests) {
    synchronized (this) {
      if (closed) {
        throw new CancelledException(closedText());
      }
      if (queue.size() >= maxQueued) {
        throw new PoolBusyException(
            "%s has %d calls waiting for its %d workers. Try again later, add workers, or raise maxQueued."
                .formatted(typed.plan.function().name(), queue.size(), workers));
      }
      queue.addAll(requests);
    }
    OpenTask task;
    for (int i = 0; i < requests.size() && (task = takeTask()) != null; i++) {
      startDriving(task);
    }
  }

  /** Ends a request early, and frees its place. Its batch goes on while anyone else awaits it. */
  void abandon(Request request, BridgeException why) {
    if (!request.isDone()) {
      synchronized (this) {
        queue.remove(request);
      }
      request.fail(why);
    }
  }

  synchronized int queued() {
    return queue.size();
  }

  private synchronized @Nullable OpenTask takeTask() {
    if (!idle.isEmpty() || tasks == workers) {
      return idle.poll();
    }
    tasks++;
    return calls.newTask(typed.plan);
  }

  private void startDriving(OpenTask task) {
    try {
      calls.execute(() -> drive(task));
    } catch (CancelledException bridgeClosed) {
      close();
      park(task);
    }
  }

  private void drive(OpenTask task) {
    while (!park(task)) {
      try {
        // Before any call is taken, so that none waits for a start while another worker is free.
        task.open(this::whenClosed);
      } catch (RuntimeException e) {
        if (stepAside(task)) {
          return;
        }
        List<Request> batch = take();
        batch.forEach(request -> fail(request, e));
        finished(batch);
        continue;
      }
      List<Request> batch = take();
      if (!batch.isEmpty()) {
        run(batch, task, new Awaited(batch));
        finished(batch);
      }
    }
  }

  /** A task that cannot start leaves the calls to another that is being driven, if there is one. */
  private synchronized boolean stepAside(OpenTask task) {
    boolean other = !retired && tasks - idle.size() > 1;
    if (other) {
      idle.addLast(task);
    }
    return other;
  }

  /** Lets go of a task, unless calls are waiting. */
  private boolean park(OpenTask task) {
    synchronized (this) {
      if (!queue.isEmpty()) {
        return false;
      }
      if (!retired) {
        if (task.hasWorker()) {
          idle.push(task);
        } else {
          idle.addLast(task); // Behind those that can answer at once.
        }
        return true;
      }
      tasks--;
    }
    task.close();
    releaseIfUnused();
    return true;
  }

  /** A part of a list, or this worker's share of the single calls. */
  private synchronized List<Request> take() {
    int share = (queue.size() + running + workers - 1) / workers;
    int most = Math.min(share, typed.plan.task().limit().rows());
    List<Request> batch = new ArrayList<>(Math.min(most, queue.size()));
    for (Request next; batch.size() < most && (next = queue.peek()) != null; ) {
      if (!batch.isEmpty() && !(next.isSingle() && batch.get(0).isSingle())) {
        break;
      }
      batch.add(queue.remove());
    }
    running += batch.size();
    return batch;
  }

  private synchronized void finished(List<Request> batch) {
    running -= batch.size();
  }

  private void run(List<Request> batch, OpenTask task, OpenTask.Patience patience) {
    Request head = batch.get(0);
    try {
      if (batch.size() == 1) {
        head.complete(
            typed.run(head.inputs, Math.max(0, head.first), task, patience, head.repeats));
        return;
      }
      Object[] inputs = new Object[batch.size()];
      Arrays.setAll(inputs, i -> batch.get(i).inputs[0]);
      Object[] results = typed.run(inputs, 0, task, patience, head.repeats);
      for (int i = 0; i < results.length; i++) {
        batch.get(i).complete(new Object[] {results[i]});
      }
    } catch (Throwable e) {
      // Not even a lack of memory may leave a caller waiting.
      task.close();
      batch.forEach(request -> fail(request, e));
    }
  }

  private static void fail(Request request, Throwable cause) {
    if (cause instanceof BridgeException known) {
      request.fail(known);
    } else if (cause instanceof OutOfMemoryException limit) {
      request.fail(Allocators.overLimit(limit));
    } else {
      request.completeExceptionally(cause);
    }
  }

  private @Nullable Verdict whenClosed() {
    return closed ? new Verdict.Cancelled(closedText()) : null;
  }

  private String closedText() {
    return typed.plan.function().name() + " has been closed.";
  }

  /** Gives up on a batch once all of its callers have. */
  private final class Awaited implements OpenTask.Patience {
    private final List<Request> batch;
    private long lastAwaited = System.nanoTime();

    Awaited(List<Request> batch) {
      this.batch = batch;
    }

    @Override
    public @Nullable Verdict verdict() {
      if (batch.stream().anyMatch(request -> !request.isDone())) {
        lastAwaited = System.nanoTime();
      }
      boolean unwanted = System.nanoTime() - lastAwaited > GRACE.toNanos();
      return unwanted ? new Verdict.Cancelled("nobody waits for it any more.") : whenClosed();
    }
  }

  /**
   * Serves the calls that it has, or that still reach it, and gives each worker back after them.
   */
  void retire() {
    List<OpenTask> unused;
    synchronized (this) {
      retired = true;
      unused = List.copyOf(idle);
      tasks -= unused.size();
      idle.clear();
    }
    unused.forEach(OpenTask::close);
    releaseIfUnused();
  }

  private synchronized void releaseIfUnused() {
    if (tasks == 0) {
      claim.close();
    }
  }

  void close() {
    List<Request> waiting;
    synchronized (this) {
      closed = true;
      waiting = List.copyOf(queue);
      queue.clear();
    }
    waiting.forEach(request -> request.fail(new CancelledException(closedText())));
    retire();
  }
}
