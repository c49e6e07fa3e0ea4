package dev.udfbridge.engine;

import dev.udfbridge.BridgeListener;
import dev.udfbridge.JobStats;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A bridge's listeners as one, whose faults never reach a job. */
public final class Audience {
  private static final Logger LOG = LoggerFactory.getLogger(Audience.class);

  private final List<BridgeListener> listeners = new CopyOnWriteArrayList<>();

  public void add(BridgeListener listener) {
    listeners.add(listener);
  }

  public void onJob(JobStats stats) {
    tell(listener -> listener.onJob(stats));
  }

  /** {@code began} is by {@link System#nanoTime}. */
  public void onCall(String function, int rows, long began, @Nullable Throwable failure) {
    if (!listeners.isEmpty()) {
      Duration time = Duration.ofNanos(System.nanoTime() - began);
      tell(listener -> listener.onCall(function, rows, time, failure));
    }
  }

  private void tell(Consumer<BridgeListener> news) {
    for (BridgeListener listener : listeners) {
      try {
        news.accept(listener);
      } catch (Throwable e) {
        LOG.warn("A listener failed", e);
      }
    }
  }
}
