package dev.udfbridge.engine.call;

import dev.udfbridge.engine.Engine;
import dev.udfbridge.engine.function.ModuleSpec;
import dev.udfbridge.engine.run.OpenTask;
import dev.udfbridge.error.CancelledException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor.DiscardPolicy;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** What a bridge's function objects share: threads, and the claims on workers of their own. */
public final class Calls implements Executor, AutoCloseable {
  public final Engine engine;

  private final ExecutorService threads = Executors.newCachedThreadPool(named("udf-bridge-call"));
  private final ForkJoinPool callbacks = callbackPool();
  private final ScheduledThreadPoolExecutor timer =
      new ScheduledThreadPoolExecutor(1, named("udf-bridge-deadline"), new DiscardPolicy());
  private final Set<Invoker> invokers = ConcurrentHashMap.newKeySet();
  private final Map<String, Claim> claims = new ConcurrentHashMap<>();

  public Calls(Engine engine) {
    this.engine = engine;
    timer.setRemoveOnCancelPolicy(true);
  }

  /** Of this kind because it adds a thread when a callback waits for another future. */
  private static ForkJoinPool callbackPool() {
    AtomicInteger count = new AtomicInteger();
    ForkJoinPool.ForkJoinWorkerThreadFactory factory =
        pool -> {
          var thread = ForkJoinPool.defaultForkJoinWorkerThreadFactory.newThread(pool);
          thread.setName("udf-bridge-callback-" + count.incrementAndGet());
          return thread;
        };
    return new ForkJoinPool(
        Math.max(4, Runtime.getRuntime().availableProcessors()), factory, null, true);
  }

  private static ThreadFactory named(String prefix) {
    AtomicInteger count = new AtomicInteger();
    return work -> {
      Thread thread = new Thread(work, prefix + "-" + count.incrementAndGet());
      thread.setDaemon(true);
      return thread;
    };
  }

  /** A set of workers that one function object has to itself until it closes the claim. */
  public final class Claim implements AutoCloseable {
    public final ModuleSpec module;
    private volatile Runnable onBridgeClose = () -> {};

    private Claim(ModuleSpec module) {
      this.module = module;
    }

    public void onBridgeClose(Runnable action) {
      onBridgeClose = action;
    }

    @Override
    public void close() {
      claims.remove(module.identity(), this);
    }
  }

  /** The first free set, so that the workers of a closed function serve the module's next. */
  public Claim claim(ModuleSpec module) {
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
  public OpenTask newTask(CallPlan plan) {
    return new OpenTask(
        plan.task(), plan.arguments(), engine.newJob(), work -> runAndWait(List.of(work)));
  }

  /** Runs them side by side, waits for all, and throws the failure of one that failed. */
  void runAndWait(List<Runnable> work) {
    try {
      var runs = work.stream().map(each -> CompletableFuture.runAsync(each, this));
      CompletableFuture.allOf(runs.toArray(CompletableFuture<?>[]::new)).join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  /** The typed functions that are open. */
  public Set<Invoker> invokers() {
    return invokers;
  }

  /** Runs users' callbacks, which must not hold up a thread that drives a worker. */
  void callBack(Runnable work) {
    try {
      callbacks.execute(work);
    } catch (RejectedExecutionException closed) {
      work.run();
    }
  }

  Future<?> schedule(Runnable work, Duration delay) {
    return timer.schedule(work, delay.toNanos(), TimeUnit.NANOSECONDS);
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
    invokers.forEach(Invoker::close);
    threads.shutdown();
    timer.shutdownNow();
    callbacks.shutdown();
  }
}
