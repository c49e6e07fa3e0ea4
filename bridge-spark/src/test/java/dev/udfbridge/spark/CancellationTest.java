package dev.udfbridge.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.spark.TaskKilledException;
import org.junit.jupiter.api.Test;

/** A kill at each moment of a task. */
class CancellationTest {
  private final Cancellation cancellation = new Cancellation();

  @Test
  void killOutlastsInterruptsThatAreLost() {
    boolean interrupted =
        cancellation.during(
            () -> kill() && awaitInterrupt() && awaitInterrupt() && awaitInterrupt());
    assertThat(interrupted).isTrue();
    assertThat(Thread.interrupted()).isFalse();
  }

  @Test
  void killedTaskCannotEnterTheEngine() {
    kill();
    assertKilled(() -> fail("The engine ran."));
  }

  @Test
  void killedTaskReadsNoMoreRows() {
    assertKilled(() -> kill() && cancellation.<Boolean>apart(() -> fail("Spark's code ran.")));
  }

  @Test
  void killDuringSparksCodeKeepsTheEngineFromGoingOn() {
    assertKilled(() -> cancellation.apart(this::kill));
  }

  private void assertKilled(Cancellation.Call<Boolean> engine) {
    assertThatThrownBy(() -> cancellation.during(engine)).isInstanceOf(TaskKilledException.class);
    assertThat(Thread.interrupted()).isFalse();
  }

  private boolean kill() {
    cancellation.onTaskInterrupted(null, "a test");
    return true;
  }

  /** Swallows it. */
  private static boolean awaitInterrupt() {
    try {
      return new CountDownLatch(1).await(2, TimeUnit.MINUTES);
    } catch (InterruptedException e) {
      return true;
    }
  }
}
