package dev.udfbridge.core.memory;

import dev.udfbridge.error.DeathReport.Limit;
import dev.udfbridge.error.DeathReport.Moment;
import java.util.List;

/**
 * What was measured when a worker passed a limit.
 *
 * @param bytes what the worker held with its children
 * @param past whether that was a peak which had ended by the time that it was found
 * @param promised what it would have held once its latest allocation was filled, or 0
 * @param largestFall the most that its memory had ever dropped in this job
 * @param firstGroup the first of the task's groups that it may have been on
 * @param lastGroup the last of them
 */
public record Overrun(
    Limit limit,
    long limitBytes,
    long bytes,
    boolean past,
    long promised,
    long largestFall,
    Crowd crowd,
    long firstGroup,
    long lastGroup,
    long nanoTime,
    List<Moment> trail) {

  /** The workers that the limit counts, and what they held together. */
  public record Crowd(int workers, long bytes) {}
}
