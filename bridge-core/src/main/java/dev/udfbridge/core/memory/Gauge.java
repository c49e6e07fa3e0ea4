package dev.udfbridge.core.memory;

import static dev.udfbridge.core.memory.Bytes.MIB;

import dev.udfbridge.core.memory.Overrun.Crowd;
import dev.udfbridge.core.process.WorkerProcess;
import dev.udfbridge.error.DeathReport.Limit;
import java.io.IOException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One worker's memory. The watcher polls it, and its job checks it before taking results. */
public final class Gauge implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Gauge.class);

  /** 32 GB a second: several times what a core can fill, and so a bound on growth. */
  static final long BYTES_PER_NANO = 32;

  private final MemoryWatcher watcher;
  private final MemoryLimits limits;
  private final WorkerProcess process;
  private final @Nullable WorkerCgroup cgroup;
  private final Consumer<Overrun> kill;
  private final Runnable dismiss;
  private final ProcFile statusFile;
  private final Family family;
  private final HighWater highWater = new HighWater(this::resetMark);
  private final Trail trail = new Trail();
  private volatile long bytes;
  private volatile long safeUntil;
  private volatile boolean lent;

  // Guarded by this.
  private Status status = Status.NONE;
  private @Nullable Overrun overrun;
  private boolean dismissed;
  private long peak;
  private long idle;
  private long ownAtLoan;
  private long lastSafeGroup;

  Gauge(
      MemoryWatcher watcher,
      WorkerProcess process,
      @Nullable WorkerCgroup cgroup,
      Consumer<Overrun> kill,
      Runnable dismiss) {
    this.watcher = watcher;
    this.limits = watcher.limits();
    this.process = process;
    this.cgroup = cgroup;
    this.kill = kill;
    this.dismiss = dismiss;
    this.statusFile = new ProcFile(Family.proc(process.pid(), "status"));
    this.family = new Family(process.pid());
  }

  public MemoryLimits limits() {
    return limits;
  }

  /** What the worker held with its children at the last reading. */
  public long bytes() {
    return bytes;
  }

  /** The most that it has held during this loan. */
  public synchronized long peak() {
    return peak;
  }

  /** What it holds with its code loaded and no data, or 0 if that is not known. */
  public synchronized long idle() {
    long loaded = lent ? process.loadedBytes() : 0;
    return loaded == 0 ? idle : idle + Math.max(0, loaded - ownAtLoan);
  }

  /** Starts a loan. False if the worker is dying, or has been dismissed to make room. */
  public synchronized boolean begin() {
    if (dismissed || isDying()) {
      return false;
    }
    highWater.begin(status);
    trail.clear();
    peak = bytes;
    ownAtLoan = status.held();
    lastSafeGroup = 0;
    safeUntil = System.nanoTime();
    lent = true;
    watcher.wake();
    return true;
  }

  /** A killed process takes a while to give its memory back, and only then does Java hear of it. */
  private boolean isDying() {
    if (status.mark() == 0) {
      return false; // Never seen alive: it is new, or /proc does not say.
    }
    String text = statusFile.read();
    return Status.isKilled(text) || Status.parse(text).mark() == 0;
  }

  /** Ends a loan. */
  public synchronized void end() {
    if (status.held() - ownAtLoan > MIB) {
      idle = idle();
    }
    lent = false;
  }

  /** Whether the worker has kept so much from its jobs that the next should have a new one. */
  public synchronized boolean hasGrown() {
    long base = idle > 0 ? idle : MemoryLimits.IDLE_NEED;
    long allowed = limits.maxGrowth() > 0 ? limits.maxGrowth() : (watcher.share() - base) / 4;
    boolean grown = bytes - base > Math.max(allowed, limits.maxGrowth() > 0 ? 0 : 4 * MIB);
    if (grown) {
      LOG.debug("Retiring worker {}: it grew from {} to {} bytes", process.pid(), base, bytes);
    }
    return grown;
  }

  /** Whether the worker has kept within its limits until now. If not, it has been killed. */
  public synchronized boolean check() {
    read(false);
    return overrun == null;
  }

  /** For how much longer the worker cannot have reached its limit, going by the last reading. */
  public long safeNanos() {
    return safeUntil - System.nanoTime();
  }

  /** As {@link #check}, for the watcher. False if there was no lent, living worker to read. */
  synchronized boolean poll() {
    if (lent && overrun == null) {
      family.search();
    }
    return read(true);
  }

  private boolean read(boolean polling) {
    if (!lent || overrun != null) {
      return false;
    }
    long time = System.nanoTime();
    long group = Math.max(lastSafeGroup, process.group());
    Status now = Status.parse(statusFile.read());
    if (now.mark() == 0) {
      bytes = 0;
      return false;
    }
    boolean nearAndRising = trail.isRising() && bytes > (ownAtLoan + limits.ceiling()) / 2;
    status = now;
    bytes = family.held(now, limits.ceiling());
    long most = Math.max(bytes, highWater.peak(now));
    peak = Math.max(peak, most);
    if (polling || most > limits.ceiling()) {
      trail.add(time, bytes, now);
    }
    if (bytes > limits.ceiling()) {
      passedCeiling(most, group, group);
    } else if (most > limits.ceiling()) {
      // The peak lay between two readings, so any group since the first may have caused it.
      long last = process.group() < 0 ? Long.MAX_VALUE : process.group();
      passedCeiling(most, lastSafeGroup, nearAndRising ? lastSafeGroup : last);
    }
    safeUntil = time + (limits.ceiling() - most) / BYTES_PER_NANO;
    lastSafeGroup = group;
    return true;
  }

  private void passedCeiling(long most, long firstGroup, long lastGroup) {
    Limit limit = limits.ceiling() == limits.resident() ? Limit.RESIDENT_CAP : Limit.BUDGET;
    condemn(evidence(limit, limits.ceiling(), most, new Crowd(1, most), firstGroup, lastGroup));
  }

  /** Kills a lent worker, or sends an idle one away, because the pool is over its budget. */
  synchronized void makeRoom(boolean expectedLent, Crowd crowd) {
    if (lent != expectedLent || overrun != null) {
      return;
    }
    if (lent) {
      long group = process.group();
      condemn(evidence(Limit.BUDGET, limits.budget().bytes(), bytes, crowd, group, group));
    } else {
      dismissed = true;
      dismiss.run();
    }
  }

  /** The overrun, if the kernel has killed this worker for passing its cgroup's limit. */
  public synchronized @Nullable Overrun killedByKernel() {
    if (cgroup == null || !cgroup.sawKill()) {
      return null;
    }
    long cap = limits.cgroup();
    long group = process.group();
    peak = Math.max(peak, cap);
    bytes = cap;
    return evidence(Limit.CGROUP_CAP, cap, cap, new Crowd(1, cap), group, group);
  }

  private Overrun evidence(
      Limit limit, long limitBytes, long most, Crowd crowd, long firstGroup, long lastGroup) {
    long now = System.nanoTime();
    boolean past = crowd.workers() == 1 && bytes < Math.min(most, limitBytes);
    return new Overrun(
        limit,
        limitBytes,
        most,
        past,
        trail.promised(),
        trail.largestFall(),
        crowd,
        firstGroup,
        lastGroup,
        now,
        trail.before(now));
  }

  private void condemn(Overrun found) {
    overrun = found;
    kill.accept(found);
    family.kill();
  }

  boolean isLent() {
    return lent;
  }

  /** What counts against the budget: nothing, once the worker is on its way out. */
  synchronized long charge() {
    return overrun != null || dismissed ? 0 : bytes;
  }

  long pid() {
    return process.pid();
  }

  private boolean resetMark() {
    try {
      ProcFile.write(Family.proc(process.pid(), "clear_refs"), "5");
      return true;
    } catch (IOException e) {
      LOG.debug("Cannot reset the high-water mark of worker {}", process.pid(), e);
      return false;
    }
  }

  /** Call once the worker has ended. */
  @Override
  public synchronized void close() {
    watcher.forget(this);
    family.kill();
    family.close();
    statusFile.close();
    if (cgroup != null) {
      cgroup.close();
    }
  }
}
