package dev.udfbridge.error;

import java.io.Serializable;
import java.time.Duration;
import java.util.List;

/**
 * The facts of a memory kill. Sizes are bytes, and a figure that is not known is 0. The position of
 * the batch, or the key of the group, is in the exception's {@link Site}.
 *
 * @param limit which limit was passed
 * @param worker the process id of the worker
 * @param measuredBytes the most that it was seen to hold, with its children
 * @param idleBytes what it held with its code loaded and no data
 * @param workers how many workers the limit counted: more than one only for the budget
 * @param totalBytes what those held together
 * @param batchRows the rows of the batch that it was on
 * @param batchBytes the size of that batch as it was sent
 * @param batchGroups how many groups were in that batch
 * @param groupRows the rows of the group that it was on, as far as they had been sent
 * @param lastMoments its memory at the last polls, oldest first
 * @param suggestedLimitBytes a limit that would probably fit
 * @param suggestedRows a batch size that would probably fit; 0 where smaller batches would not help
 */
public record DeathReport(
    Limit limit,
    long limitBytes,
    long worker,
    long measuredBytes,
    long idleBytes,
    int workers,
    long totalBytes,
    long batchRows,
    long batchBytes,
    int batchGroups,
    long groupRows,
    List<Moment> lastMoments,
    long suggestedLimitBytes,
    long suggestedRows)
    implements Serializable {

  /** The limits that kill. One on address space does not: it makes an allocation fail. */
  public enum Limit {
    /** The cap on one worker, enforced by the JVM. */
    RESIDENT_CAP,
    /** The cap on one worker, enforced by the kernel. */
    CGROUP_CAP,
    /** The limit on all workers together. */
    BUDGET
  }

  /** What the worker held, some time {@code before} the kill. */
  public record Moment(Duration before, long bytes) implements Serializable {}

  public DeathReport {
    lastMoments = List.copyOf(lastMoments);
  }
}
