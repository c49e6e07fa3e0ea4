package dev.udfbridge;

import static dev.udfbridge.e2e.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.udfbridge.error.CancelledException;
import dev.udfbridge.error.FunctionTimeoutException;
import dev.udfbridge.error.PoolBusyException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConcurrentCallsTest {
  private static final PythonModule CODE =
      PythonModule.source(
          """
          import os, time
          def inverse(x): return 10**9 // x
          def gated(path):
              open(path + ".entered", "w").close()
              while not os.path.exists(path): time.sleep(0.005)
              return path
          def sizes(paths):
              gated(paths[0])
              return paths.map(lambda _: len(paths))
          """);
  private static final Bridge ONE = Bridge.builder().workers(1).build();

  @TempDir Path folder;

  @AfterAll
  static void close() {
    ONE.close();
  }

  @Test
  void everyThreadGetsItsOwnResultOrError() {
    LongAdder failures = new LongAdder();
    ExecutorService threads = Executors.newFixedThreadPool(16);
    try (Bridge bridge = Bridge.builder().workers(2).build()) {
      bridge.addListener(
          new BridgeListener() {
            @Override
            public void onCall(String function, int rows, Duration time, Throwable failure) {
              failures.add(failure == null ? 0 : 1);
            }
          });
      var inverse = bridge.function(CODE.udf("inverse"), Integer.class, Integer.class);
      List<CompletableFuture<Integer>> calls =
          IntStream.range(0, 2000)
              .mapToObj(
                  i ->
                      i % 3 == 0
                          ? inverse.applyAsync(i % 100)
                          : CompletableFuture.supplyAsync(() -> inverse.apply(i % 100), threads))
              .toList();
      for (int i = 0; i < calls.size(); i++) {
        assertThat(calls.get(i).exceptionally(e -> -1).join())
            .isEqualTo(i % 100 == 0 ? -1 : 1_000_000_000 / (i % 100));
      }
      assertThat(failures.sum()).isEqualTo(20);
      assertThat(bridge.poolStats().startedWorkers()).isLessThanOrEqualTo(2);
    } finally {
      threads.shutdown();
    }
  }

  @Test
  void waitingCallsShareABatchAndTheQueueIsBounded() throws Exception {
    Udf udf = CODE.udf("sizes").mode(Mode.SCALAR);
    try (var sizes =
        ONE.function(udf, String.class, Long.class, CallOptions.defaults().maxQueued(3))) {
      var first = sizes.applyAsync(gate());
      awaitEntry();
      var waiting = Stream.generate(() -> sizes.applyAsync(gate())).limit(3).toList();
      assertThat(ONE.poolStats().queuedCalls()).isEqualTo(3);
      assertThatThrownBy(() -> sizes.apply(gate())).isInstanceOf(PoolBusyException.class);
      waiting.get(0).cancel(true);
      Files.createFile(Path.of(gate()));
      assertThat(List.of(first.get(), waiting.get(1).get(), waiting.get(2).get()))
          .containsExactly(1L, 2L, 2L);
    }
  }

  @Test
  void aDeadlineEndsEveryKindOfCallAndFreesTheWorker() throws Exception {
    var options = CallOptions.defaults().deadline(Duration.ofMillis(300)).warmedUp();
    try (var gated = ONE.function(CODE.udf("gated"), String.class, String.class, options)) {
      assertThatThrownBy(() -> gated.apply(gate())).isInstanceOf(FunctionTimeoutException.class);
      assertThatThrownBy(gated.applyAsync(gate())::join)
          .hasCauseInstanceOf(FunctionTimeoutException.class);
      assertThat(gated.tryAll(List.of(gate())).get(0).error())
          .isInstanceOf(FunctionTimeoutException.class);
      String open = Files.createFile(folder.resolve("open")).toString();
      await("a free worker", () -> !gated.tryAll(List.of(open)).get(0).failed());
    }
  }

  @Test
  void interruptingOrClosingCancels() throws Exception {
    var gated = ONE.function(CODE.udf("gated"), String.class, String.class);
    var running = gated.applyAsync(gate());
    awaitEntry();
    Thread.currentThread().interrupt();
    assertThatThrownBy(() -> gated.apply(gate())).isInstanceOf(CancelledException.class);
    assertThat(Thread.interrupted()).isTrue();
    var queued = gated.applyAsync(gate());
    gated.close();
    assertThatThrownBy(running::join).hasCauseInstanceOf(CancelledException.class);
    assertThatThrownBy(queued::join).hasCauseInstanceOf(CancelledException.class);
  }

  private String gate() {
    return folder.resolve("gate").toString();
  }

  private void awaitEntry() {
    await("the function to start", () -> Files.exists(Path.of(gate() + ".entered")));
  }
}
