package dev.udfbridge.e2e;

import static dev.udfbridge.e2e.Rows.column;
import static dev.udfbridge.e2e.Rows.numbers;
import static org.assertj.core.api.Assertions.assertThat;

import dev.udfbridge.Bridge;
import dev.udfbridge.BridgeBuilder;
import dev.udfbridge.Pipeline;
import dev.udfbridge.PythonModule;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;

/** A bridge that fails its test if it leaks memory or leaves a process behind. */
public final class Rig implements AutoCloseable {
  /** Far longer than anything takes; it only turns a hang into a failure. */
  static final Duration PATIENCE = Duration.ofSeconds(60);

  private final Set<ProcessHandle> strangers = Set.copyOf(descendants());
  private final BufferAllocator allocator = new RootAllocator();
  final Bridge bridge;

  Rig(BridgeBuilder options) {
    bridge = options.allocator(allocator).build();
  }

  /** The column {@code x}, counting from 0. */
  Pipeline range(int rows) {
    return bridge.fromRows("x long", numbers(0, rows).stream().map(List::of).toList());
  }

  void assertNoMemoryIsHeld() {
    assertThat(allocator.getAllocatedMemory()).as("bytes still allocated").isZero();
  }

  /** Runs the module's {@code plus_one}, on the workers that its other functions use. */
  void assertRecovered(PythonModule module) {
    assertNoMemoryIsHeld();
    assertThat(column(range(20).withColumn("y", module.udf("plus_one")), "y"))
        .isEqualTo(numbers(1, 21));
  }

  @Override
  public void close() {
    // Noted first: once a worker has ended, its children are no longer our descendants.
    List<ProcessHandle> ours = descendants().stream().filter(p -> !strangers.contains(p)).toList();
    bridge.close();
    ours.forEach(process -> awaitGone(process.pid()));
    allocator.close();
  }

  public static void awaitGone(long pid) {
    await("the end of process " + pid, () -> !isRunning(pid));
  }

  /** Asks again and again, so it also serves for what a busy machine may spoil now and then. */
  public static void await(String what, BooleanSupplier condition) {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (!condition.getAsBoolean()) {
      assertThat(deadline - System.nanoTime()).as("time left to wait for %s", what).isPositive();
      pause(Duration.ofMillis(10));
    }
  }

  /** For making something slow. To wait for something, use {@link #await}. */
  public static void pause(Duration time) {
    try {
      Thread.sleep(time.toMillis());
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  /** A zombie has no command. It counts as gone, as some containers never reap orphans. */
  private static boolean isRunning(long pid) {
    return ProcessHandle.of(pid).flatMap(process -> process.info().command()).isPresent();
  }

  private static List<ProcessHandle> descendants() {
    return ProcessHandle.current().descendants().toList();
  }
}
