package dev.udfbridge;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

/** How batches are spread over workers, and what happens when a function or its caller is odd. */
class FlowTest {
  private static final PythonModule CODE =
      PythonModule.source(
          """
          import os, queue, threading, time
          def pid(value) -> int:
              return os.getpid()
          def pids(value):
              return value * 0 + os.getpid()
          def prefetched(batches):
              ahead = queue.Queue(4)
              def read():
                  for batch in batches:
                      ahead.put(batch)
                  ahead.put(None)
              threading.Thread(target=read, daemon=True).start()
              while (batch := ahead.get()) is not None:
                  yield batch
          def padded(batches):
              for batch in prefetched(batches):
                  yield batch.astype(str) + "x" * 300
          def first_only(frames):
              yield next(prefetched(frames))
          def slow_then_large(value) -> str:
              time.sleep(0 if 10 <= value < 20 else 0.15)
              return "x" * (1 << 20 if 10 <= value < 20 else 1)
          """);

  private static final Bridge ONE = Bridge.builder().workers(1).build();

  @AfterAll
  static void close() {
    ONE.close();
  }

  private static Pipeline numbers(Bridge bridge, long count) {
    return bridge.from(LongStream.range(0, count).boxed(), Long.class);
  }

  private static long workerOf(Bridge bridge) {
    return numbers(bridge, 1).withColumn("value", CODE.udf("pid")).toList(Long.class).get(0);
  }

  @Test
  void aShortPickledInputReachesEveryWorker() {
    try (Bridge two = Bridge.builder().workers(2).build()) {
      Udf pid = CODE.udf("pid").serializer(Serializer.PICKLE);
      List<Long> pids = numbers(two, 1_000).withColumn("value", pid).toList(Long.class);
      assertThat(pids.stream().distinct()).hasSize(2);
    }
  }

  @Test
  void aFunctionMayReadItsInputOnAnotherThread() {
    Udf padded = CODE.udf("padded").mode(Mode.ITERATOR).returns("string");
    List<String> texts = numbers(ONE, 200_000).withColumn("value", padded).toList(String.class);
    assertThat(texts)
        .isEqualTo(LongStream.range(0, 200_000).mapToObj(i -> i + "x".repeat(300)).toList());
  }

  @Test
  void aThreadLeftReadingDoesNotSpoilTheWorker() {
    long before = workerOf(ONE);
    assertThat(numbers(ONE, 200_000).map(CODE.udf("first_only").returns("value long")).count())
        .isEqualTo(10_000);
    assertThat(workerOf(ONE)).isEqualTo(before);
  }

  @Test
  void aWorkerOutlivesAResultThatIsClosedEarly() {
    long before = workerOf(ONE);
    Udf pids = CODE.udf("pids").mode(Mode.SCALAR).returns("long");
    try (Stream<Long> rows = numbers(ONE, 1_000_000).withColumn("value", pids).stream(Long.class)) {
      assertThat(rows.findFirst()).contains(before);
    }
    assertThat(workerOf(ONE)).isEqualTo(before);
  }

  @Test
  void resultsThatWaitTheirTurnDoNotCountTowardsTheTimeout() {
    try (Bridge bridge =
        Bridge.builder().workers(2).maxRecordsPerBatch(10).timeout(Duration.ofSeconds(3)).build()) {
      Udf udf = CODE.udf("slow_then_large");
      bridge.warmUp(udf);
      try (Stream<String> rows =
          numbers(bridge, 30).withColumn("value", udf).stream(String.class)) {
        assertThat(rows.filter(FlowTest::lingers).count()).isEqualTo(20);
      }
    }
  }

  private static boolean lingers(String text) {
    try {
      Thread.sleep(text.length() == 1 ? 200 : 0);
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
    return text.length() == 1;
  }
}
