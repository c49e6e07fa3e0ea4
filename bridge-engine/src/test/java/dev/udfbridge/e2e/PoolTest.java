package dev.udfbridge.e2e;

import static dev.udfbridge.e2e.Rows.numbers;
import static dev.udfbridge.e2e.Rows.row;
import static dev.udfbridge.e2e.Rows.values;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.udfbridge.Argument;
import dev.udfbridge.Bridge;
import dev.udfbridge.BridgeBuilder;
import dev.udfbridge.JobStats;
import dev.udfbridge.Pipeline;
import dev.udfbridge.PythonModule;
import dev.udfbridge.Serializer;
import dev.udfbridge.Udf;
import dev.udfbridge.error.CancelledException;
import dev.udfbridge.error.PoolBusyException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Jobs that share a small pool, or are cut short, neither deadlock nor leak. */
class PoolTest {
  private static final PythonModule CODE =
      PythonModule.source(
          """
          import os, pathlib, time
          from typing import Iterator

          def plus_one(x) -> int:
              return x + 1

          def doubled(x: "pd.Series") -> "pd.Series":
              return x * 2

          def pid(x) -> int:
              return os.getpid()

          def megabyte(x) -> bytes:
              return bytes([x % 256]) * (1 << 20)

          def hangs(x, note) -> int:
              pathlib.Path(note).write_text(str(os.getpid()))
              time.sleep(600)

          def hoards(x: "Iterator[pa.Array]") -> "Iterator[pa.Array]":
              yield from list(x)

          def total(x: "pa.Array") -> int:
              return sum(x.to_pylist())

          def chatty(x) -> int:
              print("progress " * 100)
              return x + 1
          """);
  private static final Udf PLUS_ONE = CODE.udf("plus_one").serializer(Serializer.PICKLE);

  @TempDir Path folder;
  private Rig rig;

  private void open(BridgeBuilder options) {
    rig = new Rig(options.maxRecordsPerBatch(10).spillFolder(folder));
  }

  private void open(int workers) {
    open(Bridge.builder().workers(workers));
  }

  @AfterEach
  void close() {
    rig.close();
  }

  private static <T> FutureTask<T> onThread(String name, Callable<T> job) {
    FutureTask<T> task = new FutureTask<>(job);
    Thread thread = new Thread(task, name);
    thread.setDaemon(true);
    thread.start();
    return task;
  }

  private static <T> T resultOf(Future<T> job) throws Exception {
    return job.get(Rig.PATIENCE.toSeconds(), TimeUnit.SECONDS);
  }

  private Pipeline hanging() {
    String note = folder.resolve("pid").toString();
    return rig.range(5).withColumn("y", CODE.udf("hangs").on("x").with(Argument.constant(note)));
  }

  /** The process id of the worker that runs {@link #hanging}. */
  private long awaitHang() throws IOException {
    Path note = folder.resolve("pid");
    Rig.await("the function to start", () -> note.toFile().length() > 0);
    return Long.parseLong(Files.readString(note));
  }

  @Test
  void stepsAndNestedJobsWorkOnAPoolOfOne() {
    open(1);
    Pipeline twoSteps =
        rig.range(500)
            .withColumn("x", PLUS_ONE)
            .withColumn("x", CODE.udf("doubled").returns("long"));
    assertThat(twoSteps.toList(Long.class))
        .isEqualTo(numbers(1, 501).stream().map(x -> 2 * x).toList());

    try (Stream<Long> outer = rig.range(100).withColumn("x", PLUS_ONE).stream(Long.class)) {
      Stream<Long> counts =
          outer.map(n -> rig.range(n.intValue()).withColumn("x", PLUS_ONE).count());
      assertThat(counts.toList()).isEqualTo(numbers(1, 101));
    }
    rig.assertRecovered(CODE);
  }

  @Test
  void moreThreadsThanWorkersEachGetTheirOwnResults() throws Exception {
    open(2);
    Map<Integer, Future<List<Long>>> jobs = new HashMap<>();
    for (int rows = 500; rows < 506; rows++) {
      Pipeline job = rig.range(rows).withColumn("x", PLUS_ONE);
      jobs.put(rows, onThread("job of " + rows, () -> job.toList(Long.class)));
    }
    for (var job : jobs.entrySet()) {
      assertThat(resultOf(job.getValue())).isEqualTo(numbers(1, job.getKey() + 1));
    }
    rig.assertRecovered(CODE);
  }

  @Test
  void aWaitThatTimesOutNamesTheHolders() throws Exception {
    open(Bridge.builder().workers(1).maxWait(Duration.ofMillis(200)));
    Pipeline job = rig.range(1000).withColumn("x", PLUS_ONE);
    try (Stream<Long> unread = job.stream(Long.class)) {
      assertThat(unread.iterator().next()).isEqualTo(1);
      assertThat(resultOf(onThread("waiter", () -> catchThrowable(job::count))))
          .isInstanceOf(PoolBusyException.class)
          .hasMessageContaining("plus_one")
          .hasMessageContaining("on thread " + Thread.currentThread().getName());
    }
    assertThat(resultOf(onThread("later", job::count))).isEqualTo(1000);
  }

  @ParameterizedTest
  @EnumSource
  void closingAResultEarlyStopsTheJob(Serializer serializer) {
    open(2);
    List<JobStats> runs = new ArrayList<>();
    Pipeline large =
        rig.range(2000)
            .withColumn("x", CODE.udf("megabyte").serializer(serializer))
            .onFinish(runs::add);
    try (Stream<byte[]> values = large.stream(byte[].class)) {
      assertThat(values.iterator().next()).isEqualTo(new byte[1 << 20]);
    }
    assertThat(runs).singleElement().matches(run -> run.rowsIn() < 1000, "left most rows unread");
    rig.assertRecovered(CODE);
  }

  @Test
  void aSourceThatThrowsHalfWayIsClosedAndItsExceptionGetsThrough() {
    open(Bridge.builder().workers(2).spillBudget(1024));
    List<UnaryOperator<Pipeline>> steps =
        List.of(
            rows -> rows.withColumn("y", PLUS_ONE, "value"),
            rows -> rows.withColumn("y", CODE.udf("hoards").returns("long"), "value"),
            rows -> rows.groupBy("value").aggregate("y", CODE.udf("total"), "value"));
    for (UnaryOperator<Pipeline> step : steps) {
      AtomicBoolean closed = new AtomicBoolean();
      Stream<Long> source =
          numbers(0, 1000).stream().map(x -> x / (x - 500)).onClose(() -> closed.set(true));
      assertThatThrownBy(step.apply(rig.bridge.from(source, Long.class))::count)
          .isInstanceOf(ArithmeticException.class);
      assertThat(closed).isTrue();
      rig.assertRecovered(CODE);
      assertThat(folder).isEmptyDirectory();
    }
  }

  @Test
  void anInterruptStopsTheFunctionAndSaysWhereItWas() throws Exception {
    open(1);
    AtomicReference<Thread> runner = new AtomicReference<>();
    AtomicBoolean stillInterrupted = new AtomicBoolean();
    Future<Throwable> job =
        onThread(
            "interrupted",
            () -> {
              runner.set(Thread.currentThread());
              Throwable thrown = catchThrowable(hanging()::count);
              stillInterrupted.set(Thread.currentThread().isInterrupted());
              return thrown;
            });
    long worker = awaitHang();
    runner.get().interrupt();
    assertThat(resultOf(job))
        .isInstanceOf(CancelledException.class)
        .hasMessageContaining("in hangs");
    assertThat(stillInterrupted).isTrue();
    Rig.awaitGone(worker);
    rig.assertRecovered(CODE);
  }

  @Test
  void closingTheBridgeCancelsRunningWaitingAndLaterJobs() throws Exception {
    open(1);
    Pipeline other = rig.range(5).withColumn("x", PLUS_ONE);
    assertThat(other.count()).isEqualTo(5);
    Future<Throwable> running = onThread("running", () -> catchThrowable(hanging()::count));
    long worker = awaitHang();
    Future<Throwable> waiting = onThread("waiting", () -> catchThrowable(other::count));
    rig.bridge.close();
    assertThat(resultOf(running)).isInstanceOf(CancelledException.class);
    assertThat(resultOf(waiting)).isInstanceOf(CancelledException.class);
    assertThatThrownBy(other::count).isInstanceOf(CancelledException.class);
    Rig.awaitGone(worker);
  }

  @Test
  void inputThatIsHeldBackSpillsAndItsFilesGo() {
    open(Bridge.builder().workers(2).spillBudget(1024));
    List<JobStats> runs = new ArrayList<>();
    Pipeline input = rig.range(3000).onFinish(runs::add);
    assertThat(values(input.withColumn("y", CODE.udf("hoards").returns("long"))))
        .isEqualTo(numbers(0, 3000).stream().map(x -> row(x, x)).toList());
    assertThat(values(input.groupBy("x").aggregate("y", CODE.udf("total"), "x")))
        .hasSize(3000)
        .doesNotHaveDuplicates()
        .allMatch(row -> row.get(0).equals(row.get(1)));
    assertThat(runs).hasSize(2).allMatch(run -> run.spilledBytes() > 0);
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void aWorkerIsReusedAndReplacedUnseenIfItDiesWhileIdle() {
    open(1);
    Pipeline pid = rig.range(1).withColumn("x", CODE.udf("pid"));
    long first = pid.toList(Long.class).get(0);
    assertThat(pid.toList(Long.class)).containsExactly(first);
    ProcessHandle worker = ProcessHandle.of(first).orElseThrow();
    worker.destroyForcibly();
    worker.onExit().join();
    assertThat(pid.toList(Long.class)).hasSize(1).doesNotContain(first);
  }

  @Test
  void anIdleWorkerExpires() {
    open(Bridge.builder().workers(1).maxIdle(Duration.ofMillis(400)));
    Udf pid = CODE.udf("pid").serializer(Serializer.PICKLE);
    Rig.awaitGone(rig.range(1).withColumn("x", pid).toList(Long.class).get(0));
    rig.assertRecovered(CODE);
  }

  @Test
  void printingFarMoreThanAPipeHoldsReachesTheLogAndBlocksNothing() {
    open(1);
    PrintStream console = System.err;
    ByteArrayOutputStream log = new ByteArrayOutputStream();
    System.setErr(new PrintStream(log, true, UTF_8));
    try {
      assertThat(rig.range(5000).withColumn("x", CODE.udf("chatty")).toList(Long.class))
          .isEqualTo(numbers(1, 5001));
      Rig.await(
          "every line to be logged",
          () ->
              log.toString(UTF_8).lines().filter(line -> line.contains("progress")).count()
                  == 5000);
    } finally {
      System.setErr(console);
    }
  }
}
