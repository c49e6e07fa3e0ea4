package dev.udfbridge.core.memory;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * The memory that a pool's workers may use. Sizes are bytes, and 0 is no limit.
 *
 * @param resident what each worker may hold with its children, as the JVM counts it
 * @param addressSpace each process's {@code RLIMIT_AS}
 * @param cgroup each worker's {@code memory.max}
 * @param cgroupParent the delegated group, or null for the JVM's own
 * @param maxGrowth how much a worker may keep from its jobs and still be lent again; 0 for a
 *     quarter of the room that it had when idle
 */
public record MemoryLimits(
    long resident,
    long addressSpace,
    long cgroup,
    @Nullable Path cgroupParent,
    Budget budget,
    long maxGrowth,
    @Nullable Listener listener) {

  /** What Python holds with pandas and pyarrow loaded, and a little to spare. */
  static final long IDLE_NEED = 80L << 20;

  /** Told of each poll of each lent worker, on the watcher's thread. */
  @FunctionalInterface
  public interface Listener {
    void sample(long worker, long nanoTime, long bytes);
  }

  /** Whether a limit of the user's choice is ours to enforce, so that each result needs a check. */
  public boolean isStrict() {
    return resident > 0 || budget.chosen();
  }

  /** A line to end a failure with, since running out of address space takes many forms; or "". */
  public String addressSpaceHint() {
    return addressSpace == 0
        ? ""
        : "\nThe worker's address space is capped at %s, which may be the cause. That counts memory that is never touched, and pandas needs about 512 MiB of it. Raise the cap, or use the resident kind."
            .formatted(Bytes.show(addressSpace));
  }

  /** What one worker alone may hold before the JVM kills it. */
  long ceiling() {
    return Math.min(orEndless(resident), orEndless(budget.bytes()));
  }

  /** What each of so many workers can count on. */
  long share(int workers) {
    return Math.min(Math.min(ceiling(), orEndless(cgroup)), orEndless(budget.bytes() / workers));
  }

  private static long orEndless(long limit) {
    return limit == 0 ? Long.MAX_VALUE : limit;
  }
}
