package dev.udfbridge;

import static dev.udfbridge.e2e.Rig.await;
import static dev.udfbridge.e2e.Rig.pause;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.udfbridge.error.CancelledException;
import dev.udfbridge.types.Row;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** How batches are spread over workers, and what happens when a function or its caller is odd. */
class FlowTest {
  private static final PythonModule CODE =
      PythonModule.source(
          """
          import os, pickle, queue, sys, threading, time
          from pyspark import TaskContext
          from pyspark.sql.functions import SkipRestOfInputTableException
          def pid(value) -> int:
              return os.getpid()
          def pids(value):
              return value * 0 + os.getpid()
          def group_pid(values):
              return os.getpid()
          def batch_rows(values):
              return [len(values)] * len(values)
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
          def forever(value, note) -> int:
              open(note, "w").close()
              time.sleep(600)
          def slow_start(batches):
              time.sleep(3.5)
              yield from batches
          def reads_all(batches):
              for batch in list(batches):
                  time.sleep(0.2)
                  yield batch
          def trickle(frames):
              frame = next(frames)
              for _ in range(5):
                  time.sleep(0.05)
                  yield frame
              time.sleep(600)
          def forks(value) -> int:
              if (child := os.fork()) == 0:
                  sys.exit(7)
              return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
          class Model:
              pass
          def surroundings(value) -> str:
              model = pickle.loads(b"c__main__\\nModel\\n)R.")
              return f"{sys.argv[1:]} {TaskContext.get().partitionId()} {type(model).__name__}"
          class FirstTwo:
              def eval(self, value):
                  if value == 2:
                      raise SkipRestOfInputTableException()
                  yield (value,)
              def terminate(self):
                  yield (99,)
          def slow_then_large(value) -> str:
              time.sleep(0 if 10 <= value < 20 else 0.05)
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
  void groupsThatFitOneBatchReachEveryWorker() {
    try (Bridge two = Bridge.builder().workers(2).build()) {
      Udf pid = CODE.udf("group_pid").returns("long");
      List<Row> rows = numbers(two, 100).groupBy("value").aggregate("pid", pid, "value").toList();
      assertThat(rows).hasSize(100);
      assertThat(rows.stream().map(row -> row.values().get(1)).distinct()).hasSize(2);
    }
  }

  @Test
  void onlyLargeArgumentsShrinkABatchAndOnlyIfItsSizeIsNotSet() {
    assertThat(largestBatch(ONE, "image")).isBetween(20L, 40L);
    assertThat(largestBatch(ONE, "id")).isEqualTo(100);
    try (Bridge fixed = Bridge.builder().workers(1).maxRecordsPerBatch(100).build()) {
      assertThat(largestBatch(fixed, "image")).isEqualTo(100);
    }
  }

  private static long largestBatch(Bridge bridge, String argument) {
    List<List<Object>> rows = Collections.nCopies(100, List.of(1L, new byte[100 << 10]));
    Udf udf = CODE.udf("batch_rows").mode(Mode.SCALAR).returns("long");
    Pipeline job = bridge.fromRows("id long, image binary", rows).withColumn("n", udf, argument);
    return Collections.max(job.select("n").toList(Long.class));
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
    // It has only a moment to drop its task, which a busy machine may deny it.
    await("a worker that outlives its result", FlowTest::outlivesAnEarlyClose);
  }

  private static boolean outlivesAnEarlyClose() {
    long before = workerOf(ONE);
    Udf pids = CODE.udf("pids").mode(Mode.SCALAR).returns("long");
    try (Stream<Long> rows = numbers(ONE, 1_000_000).withColumn("value", pids).stream(Long.class)) {
      assertThat(rows.findFirst()).contains(before);
    }
    return workerOf(ONE) == before;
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

  @Test
  void anIteratorsSetUpIsStartUpAndEachYieldEndsABatch() {
    try (Bridge bridge =
        Bridge.builder().workers(1).maxRecordsPerBatch(1).timeout(Duration.ofSeconds(3)).build()) {
      for (String name : List.of("slow_start", "reads_all")) {
        Udf udf = CODE.udf(name).mode(Mode.ITERATOR).returns("long");
        assertThat(numbers(bridge, 17).withColumn("value", udf).toList(Long.class))
            .isEqualTo(LongStream.range(0, 17).boxed().toList());
      }
    }
  }

  @Test
  void aSlowMapsRowsArriveAsTheyAreYielded() {
    // The function never ends, and never yields enough to fill a buffer.
    Pipeline job = numbers(ONE, 1).map(CODE.udf("trickle").returns("value long"));
    try (Stream<Long> rows = job.stream(Long.class)) {
      assertThat(rows.findFirst()).contains(0L);
    }
  }

  @Test
  void closingAResultFromAnotherThreadFailsItsReader(@TempDir Path folder) {
    try (BufferAllocator memory = new RootAllocator();
        Bridge bridge = Bridge.builder().workers(1).allocator(memory).build()) {
      Path note = folder.resolve("entered");
      Udf forever = CODE.udf("forever").with(Argument.constant(note.toString()).named("note"));
      Stream<Long> rows = numbers(bridge, 5).withColumn("value", forever).stream(Long.class);
      CompletableFuture<List<Long>> reading = CompletableFuture.supplyAsync(rows::toList);
      await("the function to start", () -> Files.exists(note));
      rows.close();
      assertThatThrownBy(reading::join).hasCauseInstanceOf(CancelledException.class);
      assertThat(memory.getAllocatedMemory()).isZero();
    }
  }

  @Test
  void closingTheBridgeStopsAJobThatIsStillGrouping() {
    Bridge bridge = Bridge.builder().workers(1).build();
    Stream<Long> endless = Stream.iterate(0L, i -> i + 1).map(i -> closeAt(bridge, i));
    Pipeline job =
        bridge.from(endless, Long.class).groupBy("value").aggregate("n", CODE.udf("pid"), "value");
    assertThatThrownBy(job::count).isInstanceOf(CancelledException.class);
  }

  private static long closeAt(Bridge bridge, long row) {
    if (row == 50_000) {
      bridge.close();
    }
    return row;
  }

  @Test
  void aForkedChildExitsWithoutAnsweringForTheWorker() {
    assertThat(numbers(ONE, 2).withColumn("value", CODE.udf("forks")).toList(Long.class))
        .containsExactly(7L, 7L);
  }

  @Test
  void aFunctionSeesNoArgumentsItsTaskAndItsOwnFileAsMain() {
    assertThat(numbers(ONE, 1).withColumn("value", CODE.udf("surroundings")).toList(String.class))
        .containsExactly("[] 0 Model");
  }

  @Test
  void aRunThatIsPartOfALargerJobHasItsPartitionNumber() {
    Pipeline part = numbers(ONE, 1).partitionsFrom(7).withColumn("value", CODE.udf("surroundings"));
    assertThat(part.onFinish(stats -> {}).toList(String.class)).containsExactly("[] 7 Model");
    assertThatThrownBy(() -> part.partitionsFrom(-1)).hasMessageContaining("0 or more, not -1");
  }

  @Test
  void aTableFunctionMaySkipTheRestOfItsInput() {
    List<Row> rows =
        numbers(ONE, 50_000).lateral(CODE.udf("FirstTwo").returns("copy long")).toList();
    assertThat(rows.stream().map(row -> row.values().toString()))
        .containsExactly("[0, 0]", "[1, 1]", "[null, 99]");
  }

  private static boolean lingers(String text) {
    pause(Duration.ofMillis(text.length() == 1 ? 300 : 0));
    return text.length() == 1;
  }
}
