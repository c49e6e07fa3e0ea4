package dev.udfbridge.engine.call;

import dev.udfbridge.core.pool.Verdict;
import dev.udfbridge.engine.Engine;
import dev.udfbridge.engine.function.Description;
import dev.udfbridge.engine.function.ModuleSpec;
import dev.udfbridge.engine.function.UdfSpec;
import dev.udfbridge.error.BridgeException;
import dev.udfbridge.error.CancelledException;
import dev.udfbridge.error.FunctionTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** The caller's side of a typed function: deadlines, cancellation, metrics and reloading. */
public final class Invoker {
  /** As {@link dev.udfbridge.CallOptions} explains them. */
  public record Options(
      @Nullable Duration deadline, int maxQueued, boolean warm, boolean repeatable) {}

  /** Below this, a part of a list is not worth a worker of its own. */
  private static final int SMALLEST_PART = 8;

  /** In batches. Larger parts keep a worker busier, but single calls wait behind them. */
  private static final int LARGEST_PART = 5;

  private final Calls calls;
  private final Engine engine;
  private final UdfSpec udf;
  private final Shape shape;
  private final Options options;
  private final boolean lazy;
  private volatile Dispatcher dispatcher;
  private boolean closed;

  /** Those from before a reload. One that still has calls is held by the threads that drive it. */
  private final Set<Dispatcher> former = Collections.newSetFromMap(new WeakHashMap<>());

  /** If {@code lazy}, the module's ordinary worker describes it, and none of its own starts yet. */
  public Invoker(Calls calls, UdfSpec udf, Shape shape, Options options, boolean lazy) {
    this.calls = calls;
    this.engine = calls.engine;
    this.udf = udf;
    this.shape = shape;
    this.options = options;
    this.lazy = lazy;
    this.dispatcher = load();
    calls.invokers().add(this);
  }

  private Dispatcher load() {
    Calls.Claim claim = calls.claim(udf.module());
    Dispatcher loaded = null;
    try {
      UdfSpec own = udf.in(claim.module);
      Description description = engine.catalog.describe(lazy ? udf : own);
      TypedPlan typed = new TypedPlan(engine, own, description, shape);
      loaded = new Dispatcher(calls, claim, typed, options.maxQueued());
      if (options.warm()) {
        loaded.warmUp();
      }
      return loaded;
    } catch (RuntimeException e) {
      if (loaded != null) {
        loaded.close();
      }
      claim.close();
      throw e;
    }
  }

  public @Nullable Object call(@Nullable Object input) {
    long began = System.nanoTime();
    Dispatcher current = dispatcher;
    Request request = single(input);
    Object result;
    try {
      checkInterrupt();
      if (!current.runNow(request, () -> overdue(began))) {
        current.submit(List.of(request));
      }
      result = await(current, request, began)[0];
    } catch (BridgeException e) {
      result = e;
    }
    BridgeException failure = report(current, result, began);
    if (failure != null) {
      throw failure;
    }
    return result;
  }

  public CompletableFuture<Object> callAsync(@Nullable Object input) {
    long began = System.nanoTime();
    Dispatcher current = dispatcher;
    Request request = single(input);
    try {
      current.submit(List.of(request));
    } catch (BridgeException e) {
      engine.listeners.onCall(udf.name(), 1, began, e);
      return CompletableFuture.failedFuture(e);
    }
    Duration deadline = options.deadline();
    Future<?> alarm =
        deadline == null
            ? request
            : calls.schedule(() -> current.abandon(request, late(current)), deadline);
    CompletableFuture<Object> future = new CompletableFuture<>();
    var unused =
        request.whenCompleteAsync(
            (results, fault) -> {
              alarm.cancel(false);
              Throwable failure = fault == null ? report(current, results[0], began) : fault;
              var unusedWon =
                  failure == null
                      ? future.complete(results[0])
                      : future.completeExceptionally(failure);
            },
            calls::callBack);
    // Also when the caller completes it in another way, such as by orTimeout.
    var unusedToo =
        future.whenComplete(
            (value, failure) -> {
              if (!request.isDone()) {
                current.abandon(request, new CancelledException("The call was cancelled."));
              }
            });
    return future;
  }

  /**
   * With {@code tolerant}, a row's error stands in place of its result; else the first is thrown.
   */
  public Object[] callAll(Object[] inputs, boolean tolerant) {
    long began = System.nanoTime();
    Dispatcher current = dispatcher;
    List<Request> parts = cut(inputs, current.typed.plan, tolerant || options.repeatable());
    Object[] results = new Object[inputs.length];
    BridgeException failure = null;
    try {
      current.submit(parts);
      for (Request part : parts) {
        Object[] some = await(current, part, began);
        System.arraycopy(some, 0, results, part.first, some.length);
        BridgeException error = firstError(some);
        if (error != null && (!tolerant || error instanceof CancelledException)) {
          throw error;
        }
        failure = failure == null ? error : failure;
      }
      return results;
    } catch (BridgeException e) {
      failure = e;
      parts.forEach(part -> current.abandon(part, e));
      throw e;
    } finally {
      engine.listeners.onCall(udf.name(), inputs.length, began, failure);
    }
  }

  private Request single(@Nullable Object input) {
    return new Request(new Object[] {input}, -1, options.repeatable());
  }

  /** A row function's list is spread over the workers; the others are faster on whole batches. */
  private List<Request> cut(Object[] inputs, CallPlan plan, boolean repeats) {
    int size = plan.task().limit().rows();
    if (plan.guarded()) {
      int share = (inputs.length - 1) / engine.settings.pool().workers() + 1;
      size = (int) Math.min((long) LARGEST_PART * size, Math.max(share, SMALLEST_PART));
    }
    List<Request> parts = new ArrayList<>();
    for (int first = 0, end; first < inputs.length; first = end) {
      end = first + Math.min(size, inputs.length - first);
      parts.add(new Request(Arrays.copyOfRange(inputs, first, end), first, repeats));
    }
    return parts;
  }

  private static @Nullable BridgeException firstError(Object[] results) {
    for (Object result : results) {
      if (result instanceof BridgeException error) {
        return error;
      }
    }
    return null;
  }

  private Object[] await(Dispatcher current, Request request, long began) {
    try {
      Duration deadline = options.deadline();
      return deadline == null
          ? request.get()
          : request.get(deadline.toNanos() - (System.nanoTime() - began), TimeUnit.NANOSECONDS);
    } catch (TimeoutException e) {
      current.abandon(request, late(current));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      current.abandon(request, interrupted());
    } catch (ExecutionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
    }
    return request.join();
  }

  /** Tells the listeners of a single call, and gives its failure if it had one. */
  private @Nullable BridgeException report(
      Dispatcher current, @Nullable Object result, long began) {
    BridgeException failure = result instanceof BridgeException e ? current.typed.alone(e) : null;
    engine.listeners.onCall(udf.name(), 1, began, failure);
    return failure;
  }

  private @Nullable Verdict overdue(long began) {
    Duration deadline = options.deadline();
    boolean passed = deadline != null && System.nanoTime() - began > deadline.toNanos();
    return passed ? new Verdict.TimedOut(Objects.requireNonNull(deadline)) : null;
  }

  private FunctionTimeoutException late(Dispatcher current) {
    return new FunctionTimeoutException(
        current.typed.plan.site(),
        "no result came within the deadline of %d ms, and %d calls are waiting. Raise the deadline, add workers, or warm them up."
            .formatted(Objects.requireNonNull(options.deadline()).toMillis(), current.queued()));
  }

  private static void checkInterrupt() {
    if (Thread.currentThread().isInterrupted()) {
      throw interrupted();
    }
  }

  private static CancelledException interrupted() {
    return new CancelledException("The call's thread was interrupted.");
  }

  public int queued() {
    return dispatcher.queued();
  }

  public boolean runs(ModuleSpec module) {
    return udf.module().place().equals(module.place());
  }

  /** Moves all of them to new workers, or none. */
  public static void reload(List<Invoker> invokers) {
    List<Dispatcher> loaded = new ArrayList<>();
    try {
      invokers.forEach(invoker -> loaded.add(invoker.load()));
    } catch (RuntimeException e) {
      loaded.forEach(Dispatcher::close);
      throw e;
    }
    for (int i = 0; i < loaded.size(); i++) {
      invokers.get(i).moveTo(loaded.get(i));
    }
  }

  private synchronized void moveTo(Dispatcher next) {
    if (closed) {
      next.close();
    } else {
      Dispatcher old = dispatcher;
      dispatcher = next;
      former.add(old);
      old.retire();
    }
  }

  public synchronized void close() {
    closed = true;
    calls.invokers().remove(this);
    dispatcher.close();
    former.forEach(Dispatcher::close);
  }
}
