package dev.udfbridge.core.pool;

import dev.udfbridge.core.memory.MemoryLimits;
import dev.udfbridge.core.memory.MemoryWatcher;
import dev.udfbridge.core.net.Transport;
import dev.udfbridge.core.process.Launch;
import dev.udfbridge.core.process.Workspace;
import dev.udfbridge.error.CancelledException;
import dev.udfbridge.error.PoolBusyException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.apache.commons.pool2.BaseKeyedPooledObjectFactory;
import org.apache.commons.pool2.PooledObject;
import org.apache.commons.pool2.impl.DefaultPooledObject;
import org.apache.commons.pool2.impl.GenericKeyedObjectPool;
import org.apache.commons.pool2.impl.GenericKeyedObjectPoolConfig;
import org.jspecify.annotations.Nullable;

/**
 * Python workers, kept between jobs and lent by {@link Launch}. Thread-safe.
 *
 * <p>Commons Pool keeps, checks and expires the idle ones. The limit is a fair semaphore for each
 * launch, because it has one exception: a thread that already holds a worker never waits for
 * another. So chained steps and nested jobs cannot deadlock, whatever the pool's size.
 */
public final class WorkerPool implements AutoCloseable {
  /**
   * How the pool behaves.
   *
   * @param workers how many are lent at once for one launch
   * @param maxWait how long a job waits for its first worker
   * @param maxIdle how long an unused worker is kept
   * @param tcp whether to use loopback TCP even where Unix sockets work
   */
  public record Settings(
      int workers, Duration maxWait, Duration maxIdle, boolean tcp, MemoryLimits memory) {}

  private static final String CLOSED = "The bridge has been closed.";

  private final Settings settings;
  private final MemoryWatcher watcher;
  private final Transport transport;
  private final Workspace workspace;
  private final GenericKeyedObjectPool<Launch, Worker> idle;
  private final Map<Launch, Semaphore> permits = new ConcurrentHashMap<>();
  private final Set<Lease> leases = ConcurrentHashMap.newKeySet();
  private final Set<Worker> living = ConcurrentHashMap.newKeySet();
  private final Set<Launch> retired = ConcurrentHashMap.newKeySet();
  private final AtomicLong started = new AtomicLong();
  private volatile boolean closed;

  public WorkerPool(Settings settings) {
    this.settings = settings;
    // First, as it may refuse a limit. It holds nothing until a worker starts.
    this.watcher = new MemoryWatcher(settings.memory(), settings.workers());
    this.transport = new Transport(settings.tcp());
    this.workspace = new Workspace();
    GenericKeyedObjectPoolConfig<Worker> config = new GenericKeyedObjectPoolConfig<>();
    config.setJmxEnabled(false);
    config.setMaxTotalPerKey(-1);
    config.setMaxIdlePerKey(settings.workers() + 1); // One above, for a chained step.
    config.setTestOnBorrow(true);
    config.setTestOnReturn(true);
    config.setMinEvictableIdleDuration(settings.maxIdle());
    config.setTimeBetweenEvictionRuns(settings.maxIdle().dividedBy(4));
    config.setNumTestsPerEvictionRun(-1);
    this.idle = new GenericKeyedObjectPool<>(new Factory(), config);
  }

  public boolean isClosed() {
    return closed;
  }

  public Workspace workspace() {
    return workspace;
  }

  /**
   * Lends a worker, waiting for one if need be. {@code holder} names the job in messages.
   *
   * @throws PoolBusyException if none comes free in time
   */
  public Lease lease(Launch launch, String holder) {
    boolean holdsOne = leases.stream().anyMatch(lease -> lease.thread == Thread.currentThread());
    boolean counted = acquire(launch, holdsOne ? Duration.ZERO : settings.maxWait());
    if (!counted && !holdsOne) {
      throw new PoolBusyException(
          "%s waited %d s for a worker, but all %d are held: %s. Close results that are no longer read, or add workers."
              .formatted(
                  holder, settings.maxWait().toSeconds(), settings.workers(), holders(launch)));
    }
    return borrow(launch, holder, counted);
  }

  /** Lends a worker if one is free and nobody is waiting for it. */
  public @Nullable Lease leaseIfFree(Launch launch, String holder) {
    return acquire(launch, Duration.ZERO) ? borrow(launch, holder, true) : null;
  }

  /** Whether a job is waiting, so that one with several workers should give one up. */
  public boolean isWanted(Launch launch) {
    return permits(launch).hasQueuedThreads();
  }

  /** Ends this launch's idle workers, and from now on each of its workers that is given back. */
  public void retire(Launch launch) {
    retired.add(launch);
    idle.clear(launch, false);
  }

  /** How many workers are lent and idle, how many jobs wait, and how many were ever started. */
  public record Counts(int lent, int idle, int waiting, long started) {}

  public Counts counts() {
    int waiting = permits.values().stream().mapToInt(Semaphore::getQueueLength).sum();
    return new Counts(leases.size(), idle.getNumIdle(), waiting, started.get());
  }

  private Semaphore permits(Launch launch) {
    return permits.computeIfAbsent(launch, key -> new Semaphore(settings.workers(), true));
  }

  private boolean acquire(Launch launch, Duration limit) {
    try {
      return permits(launch).tryAcquire(limit.toNanos(), TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancelledException("The job's thread was interrupted.", e);
    }
  }

  private Lease borrow(Launch launch, String holder, boolean counted) {
    Lease lease;
    try {
      lease = new Lease(this, take(launch), holder, counted);
    } catch (Exception e) {
      permits(launch).release(counted ? 1 : 0);
      if (closed) {
        throw new CancelledException(CLOSED, e);
      }
      throw e instanceof RuntimeException known ? known : new IllegalStateException(e);
    }
    leases.add(lease);
    if (closed) {
      lease.close();
      throw new CancelledException(CLOSED);
    }
    return lease;
  }

  /** An idle worker may be killed, or dismissed to make room, in the moment that it is borrowed. */
  private Worker take(Launch launch) throws Exception {
    Worker worker = idle.borrowObject(launch);
    while (!worker.gauge().begin()) {
      idle.invalidateObject(launch, worker);
      worker = idle.borrowObject(launch);
    }
    return worker;
  }

  private String holders(Launch launch) {
    return leases.stream()
        .filter(lease -> lease.worker().launch().equals(launch))
        .map(lease -> lease.holder + " on thread " + lease.thread.getName())
        .collect(Collectors.joining(", "));
  }

  void giveBack(Lease lease) {
    Launch launch = lease.worker().launch();
    leases.remove(lease);
    try {
      if (closed) {
        lease.worker().end();
      } else {
        idle.returnObject(launch, lease.worker());
        // Afterwards, so that a launch that is retired at this very moment keeps no worker either.
        if (retired.contains(launch)) {
          idle.clear(launch, false);
        }
      }
    } finally {
      permits(launch).release(lease.counted ? 1 : 0);
    }
  }

  /** Ends every worker. Jobs that are still running fail with a {@link CancelledException}. */
  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    closed = true;
    leases.forEach(lease -> lease.worker().kill(new Verdict.Cancelled(CLOSED)));
    permits.values().forEach(waiters -> waiters.release(1 << 20));
    // All are told first, so that they exit side by side.
    living.forEach(worker -> worker.connection().close());
    idle.close();
    List.copyOf(living).forEach(Worker::end);
    watcher.close();
    transport.close();
    workspace.close();
  }

  private final class Factory extends BaseKeyedPooledObjectFactory<Launch, Worker> {
    @Override
    public Worker create(Launch launch) {
      Worker worker =
          new Worker(launch, "w" + started.incrementAndGet(), workspace, transport, watcher);
      living.add(worker);
      return worker;
    }

    @Override
    public PooledObject<Worker> wrap(Worker worker) {
      return new DefaultPooledObject<>(worker);
    }

    /** A new worker that has died already is lent all the same, so that its job can say why. */
    @Override
    public boolean validateObject(Launch launch, PooledObject<Worker> pooled) {
      Worker worker = pooled.getObject();
      return worker.takeFirstLoan() || worker.isUsable();
    }

    @Override
    public void destroyObject(Launch launch, PooledObject<Worker> pooled) {
      pooled.getObject().end();
      living.remove(pooled.getObject());
    }
  }
}
