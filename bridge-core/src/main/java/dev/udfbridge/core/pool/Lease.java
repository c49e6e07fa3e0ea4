package dev.udfbridge.core.pool;

import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The loan of one worker. Closing it is the only way to give the worker back, and a second close
 * does nothing. A worker that is closed in the middle of a task is killed, never lent again.
 */
public final class Lease implements AutoCloseable {
  private final WorkerPool pool;
  private final Worker worker;
  private final AtomicBoolean closed = new AtomicBoolean();
  private volatile boolean inTask;

  final Thread thread = Thread.currentThread();
  final String holder;

  /** False for a worker lent above the limit. */
  final boolean counted;

  Lease(WorkerPool pool, Worker worker, String holder, boolean counted) {
    this.pool = pool;
    this.worker = worker;
    this.holder = holder;
    this.counted = counted;
  }

  public Worker worker() {
    return worker;
  }

  public boolean isOpen() {
    return !closed.get();
  }

  /** Call before the first byte of a task. */
  public void taskStarted() {
    inTask = true;
  }

  /** Call after a clean trailer. */
  public void taskEnded() {
    inTask = false;
  }

  @Override
  public void close() {
    if (closed.compareAndSet(false, true)) {
      worker.connection().onChange(() -> {});
      worker.connection().tap(null);
      if (inTask) {
        worker.kill(new Verdict.Cancelled("its job ended first."));
      }
      worker.gauge().end();
      pool.giveBack(this);
    }
  }
}
