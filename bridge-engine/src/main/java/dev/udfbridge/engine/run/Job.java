package dev.udfbridge.engine.run;

import dev.udfbridge.core.pool.WorkerPool;
import dev.udfbridge.core.vector.BatchLimit;
import dev.udfbridge.engine.group.Grouping;
import dev.udfbridge.engine.group.SpillSettings;
import java.time.Duration;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/**
 * What the steps of one run of a pipeline share.
 *
 * @param workers the most workers that one step uses
 * @param firstPartition the partition number of a step's first worker
 * @param startTimeout how long a worker may take to load its functions
 * @param zone the session zone, as Python names it
 */
public record Job(
    WorkerPool pool,
    int workers,
    int firstPartition,
    Flow flow,
    Duration startTimeout,
    String zone,
    SpillSettings spill,
    BufferAllocator allocator,
    Meter meter) {

  /** Why the job must stop, as the end of a sentence; null if it may go on. */
  public @Nullable String whyCancelled() {
    if (Thread.currentThread().isInterrupted()) {
      return "its thread was interrupted.";
    }
    return meter.cancelled
        ? "its result was closed."
        : pool.isClosed() ? "its bridge was closed." : null;
  }

  /** This job on one worker, which is sent a batch only once the last has been answered. */
  Job inLockstep() {
    Flow single = new Flow(1, flow.automatic());
    return new Job(pool, 1, firstPartition, single, startTimeout, zone, spill, allocator, meter);
  }

  public Job fromPartition(int first) {
    return new Job(pool, workers, first, flow, startTimeout, zone, spill, allocator, meter);
  }

  /** A grouping whose time and spills count for this job. */
  public Grouping grouping(BatchLimit limit) {
    Grouping grouping = new Grouping(spill, limit, allocator);
    meter.groupings.add(grouping);
    return grouping;
  }
}
