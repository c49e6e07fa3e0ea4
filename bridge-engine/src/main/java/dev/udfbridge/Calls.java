package dev.udfbridge;

import dev.udfbridge.engine.run.OpenTask;
import dev.udfbridge.error.CancelledException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;

/** What a bridge's function objects share: threads, and the claims on workers of their own. */
final class Calls implements Executor, AutoCloseable {
  private final Bridge bridge;
  private final ExecutorService threads = Executors.newCachedThreadPool(named("udf-bridge-call"));
  private final Map<String, Claim> claims = new ConcurrentHashMap<>();

  Calls(Bridge bridge) {
    this.bridge = bridge;
  }

  static ThreadFactory named(String prefix) {
    AtomicInteger count = new AtomicInteger();
    return work -> {
      Thread thread = new Thread(work, prefix + "-" + count.incrementAndGet());
      thread.setDaemon(true);
      return thread;
    };
  }

  /** A set of workers that one function object has to itself until it closes the claim. */
  final class Claim implements AutoCloseable {
    final PythonModule module;
    private volatile Runnable onBridgeClose = () -> {};

    private Claim(PythonModule module) {
      this.module = module;
    }

    void onBridgeClose(Runnable action) {
      onBridgeClose = action;
    }

    @Override
    public void close() {
      claims.remove(module.identity(), this);
    }
  }

  /** The first free set, so that the workers of a closed function serve the module's next. */
  Claim claim(PythonModule module) {
    for (int set = 1; ; set++) {
      Claim claim = new Claim(module.onWorkerSet(set));
      if (claims.putIfAbsent(claim.module.identity(), claim) == null) {
        return claim;
      }
    }
  }

  /**
   * The pool never makes a thread that holds a worker wait for another. These workers are held for
   * good, so a thread of ours takes them, and the caller's own jobs still keep to the limit.
   */
  OpenTask newTask(CallPlan plan) {
    return new OpenTask(plan.task(), plan.arguments(), bridge.newJob(), this::runAndWait);
  }

  private void runAndWait(Runnable work) {
    try {
      CompletableFuture.runAsync(work, this).join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  @Override
  public void execute(Runnable work) {
    try {
      threads.execute(work);
    } catch (RejectedExecutionException e) {
      throw new CancelledException("The bridge has been closed.", e);
    }
  }

  @Override
  public void close() {
    claims.values().forEach(claim -> claim.onBridgeClose.run());
    threads.shutdown();
  }
}
