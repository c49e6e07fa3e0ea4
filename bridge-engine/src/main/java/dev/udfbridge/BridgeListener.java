package dev.udfbridge;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Hears of a bridge's work, for metrics. It is called from many threads at once and on the callers'
 * time, so it must be quick. What it throws is logged and ignored.
 */
public interface BridgeListener {
  /** A run of a pipeline has ended, well or badly. */
  default void onJob(JobStats stats) {}

  /**
   * A typed call has ended.
   *
   * @param rows 1, or the length of its list
   * @param time as the caller saw it, queueing included
   * @param failure its first failure, or null if every row succeeded
   */
  default void onCall(String function, int rows, Duration time, @Nullable Throwable failure) {}
}
