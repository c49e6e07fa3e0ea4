package dev.udfbridge.engine.run;

import dev.udfbridge.core.pool.Lease;
import dev.udfbridge.core.pool.Verdict;
import dev.udfbridge.core.process.Processes;
import dev.udfbridge.engine.run.EvalType.Trait;
import dev.udfbridge.error.BridgeException;
import dev.udfbridge.error.CancelledException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The workers of one crossing: one from the start, and more while there is work for them. */
final class Lanes implements AutoCloseable {
  /** How many parcels of one worker may wait for older ones of another. */
  private static final int WINDOW = 32;

  private static final Duration TICK = Duration.ofMillis(20);

  private static final long LONGEST_REST_MILLIS = 10;

  /** How long the workers of a dropped job may take to stop before they are killed. */
  private static final Duration GRACE = Duration.ofMillis(250);

  /** One that has reported its failure runs no function any more, and is worth waiting for. */
  private static final Duration GRACE_AFTER_FAILURE = Duration.ofSeconds(2);

  private final List<Lane> lanes = new ArrayList<>();
  private final Semaphore doorbell = new Semaphore(0);
  private final Task task;
  private final Feed feed;
  private final Job job;
  private final String holder;
  private final int most;
  private long lastTick = System.nanoTime();

  /** Whether, at the last tick, another job had no worker at all. */
  private boolean wanted;

  Lanes(Task task, Feed feed, Job job) {
    this.task = task;
    this.feed = feed;
    this.job = job;
    this.holder = String.join(", ", task.functions());
    // The stock worker does not say which input a result came from, so only one keeps the order.
    boolean unordered = task.type().has(Trait.UNMATCHED) && !task.type().has(Trait.GROUPS);
    this.most = task.stock() && unordered ? 1 : job.workers();
  }

  /** Takes the first worker, waiting if need be. */
  void reserve() {
    add(job.pool().lease(task.launch(), holder));
  }

  List<Lane> all() {
    return lanes;
  }

  private Lane add(Lease lease) {
    Lane lane = new Lane(lease, task, feed, job);
    lanes.add(lane);
    lane.start(job.firstPartition() + lanes.size() - 1, doorbell::release);
    return lane;
  }

  /** The worker that should get the next parcel, or null if all have enough. */
  @Nullable Lane withRoom() {
    Lane best = null;
    Lane lastOpen = null;
    int open = 0;
    int counted = 0;
    for (Lane lane : lanes) {
      counted += lane.hasEnded() && !lane.stoppedEarly() ? 0 : 1;
      if (lane.isOpen()) {
        open++;
        lastOpen = lane;
        boolean fits = lane.hasRoom() && lane.ledger.unanswered() < WINDOW;
        best = fits && (best == null || lane.load() < best.load()) ? lane : best;
      }
    }
    if (lastOpen != null && open > 1 && open == counted && wanted) {
      wanted = false;
      lastOpen.endInput();
      return withRoom();
    }
    if (counted < most && (best == null || best.load() > 0)) {
      Lease lease = job.pool().leaseIfFree(task.launch(), holder);
      return lease == null ? best : add(lease);
    }
    return best;
  }

  boolean anyOpen() {
    return lanes.stream().anyMatch(Lane::isOpen);
  }

  /** Takes in what has arrived, and throws the first failure. True if there was anything. */
  boolean receive() {
    String why = job.whyCancelled();
    if (why != null) {
      throw cancelled(why);
    }
    doorbell.drainPermits();
    boolean any = false;
    for (Lane lane : lanes) {
      any |= lane.receive();
    }
    if (System.nanoTime() - lastTick >= TICK.toNanos()) {
      lastTick = System.nanoTime();
      lanes.forEach(Lane::checkTime);
      wanted = lanes.size() > 1 && job.pool().isWanted(task.launch());
    }
    return any;
  }

  /**
   * Leaves the sockets unread for part of the time that every worker can spare. Waking for each
   * quick batch would take a core from a worker each time, and empty its caches.
   */
  void rest() {
    long spare = Long.MAX_VALUE;
    for (Lane lane : lanes) {
      spare = Math.min(spare, lane.spareNanos());
    }
    long millis = Math.min(TimeUnit.NANOSECONDS.toMillis(spare / 5 * 3), LONGEST_REST_MILLIS);
    if (millis > 0) {
      lanes.forEach(lane -> lane.rest(millis));
    }
  }

  /** Waits for news from any worker, but no longer than until the clocks are due a check. */
  void await() {
    for (Lane lane : lanes) {
      if (lane.flush()) {
        return;
      }
    }
    long start = System.nanoTime();
    try {
      var unused = doorbell.tryAcquire(TICK.toNanos(), TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw cancelled("its thread was interrupted.");
    }
    job.meter().blockedNanos += System.nanoTime() - start;
  }

  private BridgeException cancelled(String why) {
    return lanes.stream()
        .filter(Lane::isWorking)
        .findFirst()
        .map(lane -> lane.killShowingStack(new Verdict.Cancelled(why)))
        .orElseGet(() -> new CancelledException(task.site(-1) + ": " + why));
  }

  @Override
  public void close() {
    lanes.forEach(Lane::cancel);
    Processes.uninterruptibly(GRACE, nanos -> drain(lanes, nanos));
    List<Lane> failed = lanes.stream().filter(Lane::hasFailed).toList();
    Processes.uninterruptibly(GRACE_AFTER_FAILURE, nanos -> drain(failed, nanos));
    lanes.forEach(Lane::close);
    lanes.clear();
  }

  private boolean drain(List<Lane> awaited, long nanos) throws InterruptedException {
    long end = System.nanoTime() + nanos;
    while (awaited.stream().filter(lane -> !lane.drain()).count() > 0) {
      long left = end - System.nanoTime();
      if (left <= 0 || !doorbell.tryAcquire(left, TimeUnit.NANOSECONDS)) {
        return false;
      }
    }
    return true;
  }
}
