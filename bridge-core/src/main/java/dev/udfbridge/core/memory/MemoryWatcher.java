package dev.udfbridge.core.memory;

import dev.udfbridge.core.memory.Overrun.Crowd;
import dev.udfbridge.core.process.WorkerProcess;
import dev.udfbridge.error.SetupException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Enforces a pool's memory limits, on one thread that sleeps while no worker is lent. */
public final class MemoryWatcher implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(MemoryWatcher.class);
  private static final long SHORTEST_PAUSE_NANOS = 5_000_000;
  private static final long LONGEST_PAUSE_NANOS = 40_000_000;

  /** A worker's process, and the gauge that is closed after it has ended. */
  public record Watched(WorkerProcess process, Gauge gauge) {}

  private final MemoryLimits limits;
  private final int workers;
  private final @Nullable DelegatedCgroup cgroups;
  private final Set<Gauge> gauges = ConcurrentHashMap.newKeySet();
  private final Thread thread = new Thread(this::watch, "udf-bridge-memory");
  private final AtomicBoolean started = new AtomicBoolean();
  private volatile boolean asleep;
  private volatile boolean closed;

  /**
   * Its thread starts with the first worker.
   *
   * @throws SetupException if a limit cannot be enforced here
   */
  public MemoryWatcher(MemoryLimits limits, int workers) {
    requireLinux(limits);
    this.limits = limits;
    this.workers = workers;
    this.cgroups = limits.cgroup() > 0 ? DelegatedCgroup.open(limits.cgroupParent()) : null;
    thread.setDaemon(true);
  }

  private static void requireLinux(MemoryLimits limits) {
    boolean limited = limits.isStrict() || limits.addressSpace() > 0 || limits.cgroup() > 0;
    if (limited && Status.parse(ProcFile.text(Path.of("/proc/self/status"))).held() == 0) {
      throw new SetupException(
          "A memory limit cannot be enforced here: /proc does not show a process's memory as Linux"
              + " does. Run on Linux 4.5 or later, such as in a container, or set no limit.");
    }
  }

  MemoryLimits limits() {
    return limits;
  }

  long share() {
    return limits.share(workers);
  }

  /**
   * Starts a worker under the limits.
   *
   * @param spawn starts the process, with the variables that tell it which limits to take on
   * @param kill records the overrun and kills the worker, without blocking
   * @param dismiss tells the idle worker to exit, without blocking
   */
  public Watched start(
      Function<Map<String, String>, WorkerProcess> spawn,
      Consumer<Overrun> kill,
      Runnable dismiss) {
    if (!started.getAndSet(true)) {
      thread.start();
    }
    WorkerCgroup cgroup = cgroups == null ? null : cgroups.newGroup(limits.cgroup());
    try {
      WorkerProcess process = spawn.apply(variables(cgroup));
      Gauge gauge = new Gauge(this, process, cgroup, kill, dismiss);
      gauges.add(gauge);
      return new Watched(process, gauge);
    } catch (RuntimeException e) {
      if (cgroup != null) {
        cgroup.close();
      }
      throw e;
    }
  }

  private Map<String, String> variables(@Nullable WorkerCgroup cgroup) {
    Map<String, String> variables = new HashMap<>();
    if (cgroup != null) {
      variables.put("UDF_BRIDGE_JOIN_CGROUP", cgroup.folder().toString());
    }
    if (limits.addressSpace() > 0) {
      variables.put("UDF_BRIDGE_ADDRESS_SPACE", Long.toString(limits.addressSpace()));
    }
    if (limits.isStrict() || cgroup != null || limits.maxGrowth() > 0) {
      variables.put("UDF_BRIDGE_FRUGAL", "1");
    }
    return variables;
  }

  void forget(Gauge gauge) {
    gauges.remove(gauge);
  }

  void wake() {
    if (asleep) {
      LockSupport.unpark(thread);
    }
  }

  private void watch() {
    long pause = SHORTEST_PAUSE_NANOS;
    while (!closed) {
      // Set before looking, so that a loan which the look misses is sure to see it.
      asleep = true;
      if (gauges.stream().noneMatch(Gauge::isLent)) {
        LockSupport.park(this);
        pause = SHORTEST_PAUSE_NANOS;
      }
      asleep = false;
      LockSupport.parkNanos(this, pause);
      pause = pollAll();
      Thread.interrupted(); // A listener's interrupt would end every later pause at once.
    }
  }

  /** Gives the time until the next poll, which is longer the further off every limit is. */
  private long pollAll() {
    long total = 0;
    long soonest = LONGEST_PAUSE_NANOS;
    for (Gauge gauge : gauges) {
      if (gauge.poll()) {
        tell(gauge);
        // A little early, so that the job never needs a reading of its own.
        soonest = Math.min(soonest, gauge.safeNanos() / 4 * 3);
      }
      total += gauge.charge();
    }
    long room = limits.budget().bytes() == 0 ? Long.MAX_VALUE : limits.budget().bytes() - total;
    if (room < 0) {
      makeRoom();
    }
    if (cgroups != null || limits.listener() != null) {
      return SHORTEST_PAUSE_NANOS;
    }
    long untilFull = room / Gauge.BYTES_PER_NANO / Math.max(1, gauges.size());
    return Math.max(SHORTEST_PAUSE_NANOS, Math.min(soonest, untilFull));
  }

  private void tell(Gauge gauge) {
    MemoryLimits.Listener listener = limits.listener();
    try {
      if (listener != null) {
        listener.sample(gauge.pid(), System.nanoTime(), gauge.bytes());
      }
    } catch (RuntimeException | Error e) {
      LOG.warn("A listener for memory samples failed", e); // The limits must outlive it.
    }
  }

  /** Idle workers go first, since they cost no job anything; then the largest that is lent. */
  private void makeRoom() {
    record Charge(Gauge gauge, boolean lent, long bytes) {}
    List<Charge> charges =
        gauges.stream()
            .map(gauge -> new Charge(gauge, gauge.isLent(), gauge.charge()))
            .filter(charge -> charge.bytes > 0)
            .sorted(Comparator.comparing(Charge::lent).thenComparing(charge -> -charge.bytes))
            .toList();
    Crowd crowd = new Crowd(charges.size(), charges.stream().mapToLong(Charge::bytes).sum());
    for (Charge charge : charges) {
      if (crowd.bytes() > limits.budget().bytes()) {
        charge.gauge.makeRoom(charge.lent, crowd);
        crowd = new Crowd(crowd.workers() - 1, crowd.bytes() - charge.bytes);
      }
    }
  }

  @Override
  public void close() {
    closed = true;
    LockSupport.unpark(thread);
  }
}
