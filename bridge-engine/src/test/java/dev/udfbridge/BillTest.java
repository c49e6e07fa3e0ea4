package dev.udfbridge;

import static dev.udfbridge.e2e.Rig.await;
import static dev.udfbridge.e2e.Rig.pause;
import static org.assertj.core.api.Assertions.assertThat;

import dev.udfbridge.JobStats.Phase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The bill and the profile, on functions whose cost is a known sleep. */
class BillTest {
  private static final PythonModule CODE =
      PythonModule.source(
          """
          import time
          def nap():
              time.sleep(0.05)
          def row(value):
              time.sleep(0.025)
              return value
          def batch(value):
              nap()
              return value
          def batches(values):
              for value in values:
                  nap()
                  yield value
          def first(value):
              nap()
              return value.iloc[0]
          class Rows:
              def eval(self, value):
                  yield (row(value),)
          """);

  /** Twenty rows in ten pairs: every function above sleeps half a second on them. */
  private static final List<List<Long>> ROWS =
      LongStream.range(0, 20).mapToObj(i -> List.of(i / 2, i)).toList();

  private static final Duration SLEPT = Duration.ofMillis(500);
  private static final Bridge LOCKSTEP =
      Bridge.builder().workers(1).batchesInFlight(1).maxRecordsPerBatch(2).build();

  @AfterAll
  static void close() {
    LOCKSTEP.close();
  }

  @ParameterizedTest
  @CsvSource({
    "row, ROW, long",
    "batch, SCALAR, long",
    "batches, ITERATOR, long",
    "batches, MAP, value long",
    "batch, GROUPED_MAP, value long",
    "first, GROUPED_AGG, long",
    "first, WINDOW, long",
    "Rows, TABLE, copy long"
  })
  void inLockstepThePhasesAddUpToTheWallTime(String name, Mode mode, String returns) {
    Step step = Step.of(CODE.udf(name).mode(mode).returns(returns).on("value"));
    boolean grouped = List.of(Mode.GROUPED_MAP, Mode.GROUPED_AGG, Mode.WINDOW).contains(mode);
    Pipeline job =
        LOCKSTEP
            .fromRows("k long, value long", ROWS)
            .apply(grouped ? step.groupBy(List.of("k")) : step);
    job.count(); // Start-up would come before the first row, and so lie outside the wall time.

    // A busy machine may stop a thread between two phases. A fault in the bill shows in every run.
    await("a run whose phases add up", () -> addsUp(job));
  }

  private static boolean addsUp(Pipeline job) {
    AtomicReference<JobStats> stats = new AtomicReference<>();
    job.onFinish(stats::set).count();
    Duration wall = stats.get().wallTime();
    assertThat(stats.get().bill().get(Phase.FUNCTION)).isBetween(SLEPT, wall);
    assertThat(stats.get().batches()).isEqualTo(10);
    Duration sum = stats.get().bill().values().stream().reduce(Duration.ZERO, Duration::plus);
    return sum.minus(wall).abs().compareTo(wall.dividedBy(20)) <= 0;
  }

  @Test
  void aSlowSinkIsChargedToTheSink() {
    AtomicReference<JobStats> stats = new AtomicReference<>();
    Pipeline job = LOCKSTEP.from(List.of(1L, 2L, 3L, 4L), Long.class).onFinish(stats::set);
    try (Stream<Long> rows =
        job.withColumn("value", CODE.udf("row").returns("long")).stream(Long.class)) {
      rows.forEach(row -> pause(Duration.ofMillis(50)));
    }
    assertThat(stats.get().bill().get(Phase.SINK)).isGreaterThanOrEqualTo(Duration.ofMillis(200));
  }

  @Test
  void theProfileCountsCallsOverAllWorkersAndShowsNoneOfOurFrames(@TempDir Path folder)
      throws IOException {
    Path report = folder.resolve("profile.txt");
    try (Bridge bridge =
        Bridge.builder().workers(2).maxRecordsPerBatch(2).profileTo(report).build()) {
      Udf row = CODE.udf("row").returns("long").serializer(Serializer.PICKLE);
      bridge.fromRows("k long, value long", ROWS).withColumn("same", row).count();
    }
    assertThat(Files.readString(report))
        .containsPattern("\\n +20 .*udfs.py:\\d+\\(row\\)")
        .containsPattern("\\n +20 .*time.sleep")
        .doesNotContain("_worker");
    assertThat(folder.resolve("profile.txt.pstats")).isNotEmptyFile();
  }
}
