package dev.udfbridge;

import static dev.udfbridge.Hungry.MIB;
import static dev.udfbridge.Hungry.job;
import static dev.udfbridge.Hungry.killOf;
import static dev.udfbridge.Hungry.run;
import static dev.udfbridge.e2e.Rig.await;
import static dev.udfbridge.e2e.Rig.pause;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.udfbridge.engine.config.SparkExecutor;
import dev.udfbridge.error.DeathReport;
import dev.udfbridge.error.FunctionException;
import dev.udfbridge.error.MemoryKillException;
import dev.udfbridge.error.SetupException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs(OS.LINUX)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class MemoryCapTest {
  private static final int CAP = 48;

  /** Its worker holds about 30 MiB. */
  private static final Udf WITH_TABLE =
      PythonModule.source("table = b't' * (20 << 20)\ndef f(value: int) -> int: return value")
          .udf("f")
          .serializer(Serializer.PICKLE);

  private final Bridge bridge = capped().maxWorkerGrowth(MIB).build();

  private static BridgeBuilder capped() {
    return Bridge.builder().workers(1).memoryCap(CAP + "m").maxRecordsPerBatch(1);
  }

  @AfterAll
  void close() {
    bridge.close();
  }

  private long peakOf(String function, int size) {
    List<JobStats> stats = new ArrayList<>();
    job(bridge, function, size).onFinish(stats::add).count();
    return stats.get(0).peakWorkerBytes();
  }

  /** Of a new worker: the shared one may have kept a little from other tests. */
  private static long idleBytes() {
    List<JobStats> stats = new ArrayList<>();
    try (Bridge fresh = capped().build()) {
      job(fresh, "spike", 0).onFinish(stats::add).count();
    }
    return stats.get(0).peakWorkerBytes();
  }

  @Test
  void aSpikeJustOverTheCapDiesOnEveryRun() {
    int over = CAP - (int) (idleBytes() / MIB) + 2;
    for (int run = 0; run < 20; run++) {
      assertThat(killOf(job(bridge, "spike", over)).report().measuredBytes())
          .isGreaterThan(CAP * MIB);
    }
  }

  @Test
  void aSpikeATenthUnderTheCapDiesOnNoRun() {
    int under = (int) ((CAP * MIB * 9 / 10 - idleBytes()) / MIB);
    for (int run = 0; run < 20; run++) {
      assertThat(peakOf("spike", under)).isBetween(CAP * MIB * 8 / 10, CAP * MIB);
    }
    assertThat(peakOf("spike", 0)).as("the next job's own peak").isLessThan(CAP * MIB * 8 / 10);
  }

  @Test
  void noResultIsGivenFromTheGuiltyBatchOn() {
    assertThat(killAtRow200("hog")).hasMessageContaining("at row 200:");
    // A spike that has passed is laid to the slowest batch, which a busy machine may make another.
    await("a spike to be placed", () -> killAtRow200("spike").getMessage().contains("at row 200:"));
  }

  private MemoryKillException killAtRow200(String function) {
    Integer[] sizes = new Integer[300];
    Arrays.fill(sizes, 0);
    sizes[200] = CAP;
    List<Long> results = new ArrayList<>();
    try (Stream<Long> stream = job(bridge, function, sizes).stream(Long.class)) {
      var kill = assertThrows(MemoryKillException.class, () -> stream.forEach(results::add));
      assertThat(results).hasSizeLessThanOrEqualTo(200);
      return kill;
    }
  }

  @Test
  void theReportHasTheFactsAndACapThatFits() {
    List<JobStats> stats = new ArrayList<>();
    MemoryKillException kill = killOf(job(bridge, "hog", 60).onFinish(stats::add));
    DeathReport report = kill.report();
    assertThat(kill.exitStatus()).isEqualTo(137);
    assertThat(kill).hasMessageContainingAll("cap of 48 MiB", "Idle worker", "1 row", "Try ");
    assertThat(report.limit()).isEqualTo(DeathReport.Limit.RESIDENT_CAP);
    assertThat(report.idleBytes()).isBetween(MIB, 30 * MIB);
    assertThat(report.batchBytes()).isPositive();
    assertThat(report.lastMoments()).last().matches(moment -> moment.bytes() > CAP * MIB);
    assertThat(stats.get(0).memoryKills()).isOne();
    assertThat(stats.get(0).peakWorkerBytes()).isEqualTo(report.measuredBytes());
    try (Bridge roomy = capped().memoryCap(report.suggestedLimitBytes()).build()) {
      assertThat(run(roomy, "hold", 60)).containsExactly(60L);
    }
  }

  @Test
  void aSpikeKillsEvenIfTheFunctionThenRaises() {
    assertThat(killOf(job(bridge, "spike_and_raise", CAP))).hasMessageContaining("48 MiB");
  }

  @Test
  void singleCallsAreCappedToo() {
    Udf udf = Hungry.module().udf("spike").serializer(Serializer.PICKLE);
    try (UdfFunction<Integer, Long> spike = bridge.function(udf, Integer.class, Long.class)) {
      assertThat(spike.apply(1)).isEqualTo(1);
      assertThatThrownBy(() -> spike.apply(CAP)).isInstanceOf(MemoryKillException.class);
      assertThat(spike.apply(2)).isEqualTo(2);
    }
  }

  @Test
  void childrenCount() {
    assertThat(killOf(job(bridge, "hog_in_child", CAP))).hasMessageContaining("48 MiB");
    long idle = idleBytes();
    await("a poll to see the child", () -> peakOf("in_child", 20) - idle > 19 * MIB);
  }

  @Test
  void aForksOwnPagesAndAnOrphanCount() {
    assertThat(killOf(job(bridge, "rewrite_in_fork", 25))).hasMessageContaining("48 MiB");
    assertThat(killOf(job(bridge, "in_orphan", CAP))).hasMessageContaining("48 MiB");
  }

  @Test
  void sharedUntouchedAndMappedPagesDoNotCount() {
    assertThat(run(bridge, "share_with_forks", 18)).containsExactly(18L);
    assertThat(run(bridge, "reserve", 2048)).containsExactly(2048L);
    await("a poll to see each mapped file", this::survivesMappedFiles);
  }

  /** A file that is mapped and unmapped wholly between two polls looks like a past spike. */
  private boolean survivesMappedFiles() {
    try {
      assertThat(run(bridge, "read_mapped", 64, 64)).containsExactly(64L, 64L);
      return true;
    } catch (MemoryKillException unseen) {
      assertThat(unseen).hasMessageContaining("peaked at");
      return false;
    }
  }

  @Test
  void aLeakIsCalledOne() {
    Integer[] sizes = new Integer[CAP];
    Arrays.fill(sizes, 1);
    assertThat(killOf(job(bridge, "leak", sizes))).hasMessageContaining("suggests a leak");
  }

  @Test
  void onlyAWorkerThatHasGrownIsRetired() {
    try (Bridge plain = capped().build()) {
      List<Long> first = run(plain, "leak", 2);
      assertThat(run(plain, "leak", 24)).isEqualTo(first);
      assertThat(run(plain, "leak", 24)).isNotEqualTo(first);
    }
  }

  @Test
  void theGroupIsNamed() {
    var rows = IntStream.range(0, 200).mapToObj(i -> List.of(i / 2, i == 77 ? 110 : 0)).toList();
    Udf udf = Hungry.module().udf("by_group").returns("id int, size int");
    try (Bridge wide = Bridge.builder().workers(1).memoryCap("128m").build()) {
      var kill = killOf(wide.fromRows("id int, size int", rows).groupBy("id").apply(udf));
      assertThat(kill).hasMessageContaining("in group id=38:");
      assertThat(kill.report().groupRows()).isEqualTo(2);
      assertThat(kill.report().batchGroups()).isGreaterThan(90);
    }
  }

  @Test
  void theStockWorkerIsCappedToo() {
    try (Bridge stock = capped().memoryCap("160m").worker(WorkerKind.PYSPARK).build()) {
      assertThat(run(stock, "spike", 1, 2)).containsExactly(1L, 2L);
      assertThat(killOf(job(stock, "spike", 160))).hasMessageContaining("160 MiB");
    }
  }

  @Test
  void theBudgetKillsTheLargestAndSparesTheOtherJob() {
    try (Bridge shared =
            Bridge.builder().workers(2).maxRecordsPerBatch(1).memoryBudget("80m").build();
        Stream<Long> small =
            shared.from(List.of(5L, 5L, 5L), Long.class).withColumn("value", WITH_TABLE).stream(
                Long.class)) {
      assertThat(killOf(job(shared, "hog", 58)).report())
          .matches(report -> report.limit() == DeathReport.Limit.BUDGET && report.workers() >= 2);
      assertThat(small).containsExactly(5L, 5L, 5L);
    }
  }

  @Test
  void idleWorkersMakeRoomBeforeAnyIsKilled() {
    try (Bridge shared = Bridge.builder().workers(1).memoryBudget("80m").build()) {
      shared.warmUp(WITH_TABLE);
      assertThat(run(shared, "hold", 58)).containsExactly(58L);
    }
  }

  @Test
  void samplesComeOnlyWhileAWorkerIsLent() {
    List<MemorySample> samples = new CopyOnWriteArrayList<>();
    try (Bridge watched = capped().onMemorySample(samples::add).build()) {
      await(
          "a sample of the job's memory",
          () -> {
            run(watched, "hold", 20);
            return samples.stream().anyMatch(sample -> sample.bytes() > 20 * MIB);
          });
      int count = samples.size();
      pause(Duration.ofMillis(100));
      assertThat(samples).as("one may have been on its way").hasSizeBetween(count, count + 1);
    }
  }

  @Test
  void aCapOnAddressSpaceCountsUntouchedPagesAndSaysSo() {
    try (Bridge spark = capped().memoryCap("200m").capKind(CapKind.ADDRESS_SPACE).build()) {
      assertThat(run(spark, "reserve", 20)).containsExactly(20L);
      assertThatThrownBy(() -> run(spark, "reserve", 300))
          .isInstanceOf(FunctionException.class)
          .hasMessageContainingAll("MemoryError", "address space is capped at 200 MiB");
    }
  }

  @Test
  void aCapBelowAnIdleWorkerIsASetupFailureButAHungryModuleIsKilled() {
    try (Bridge tiny = capped().memoryCap("2m").build()) {
      assertThatThrownBy(() -> run(tiny, "spike", 0))
          .isInstanceOf(SetupException.class)
          .hasMessageContaining("2 MiB is below what an idle worker needs");
    }
    Udf udf =
        PythonModule.source("table = b't' * (100 << 20)\ndef f(x: int) -> int: return x").udf("f");
    try (Bridge small = capped().memoryCap("96m").build()) {
      assertThatThrownBy(() -> small.warmUp(udf))
          .isInstanceOf(MemoryKillException.class)
          .hasMessageContaining("while it loaded its code");
    }
  }

  @Test
  void badSettingsAreRefusedAtStart(@TempDir Path noCgroup) {
    assertThatThrownBy(() -> capped().memoryCap("lots")).hasMessageContaining("is no size");
    assertThatThrownBy(() -> Bridge.builder().capKind(CapKind.ADDRESS_SPACE).build())
        .hasMessageContaining("no size");
    assertThatThrownBy(() -> capped().capKind(CapKind.CGROUP).cgroup(noCgroup).build())
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("Delegate=yes");
    assertThat(noCgroup).isEmptyDirectory();
    assertThatThrownBy(() -> capped().sparkExecutor(Map.of("spark.executor.memroy", "1g")))
        .hasMessageContaining("spark.executor.memoryOverhead");
    assertThatThrownBy(() -> capped().sparkExecutor(Map.of("cores", "many")))
        .hasMessageContaining("spark.executor.cores cannot be 'many'");
  }

  @Test
  void anExecutorLeavesPythonItsOverhead() {
    assertThat(SparkExecutor.of(Map.of()).budget().bytes()).isEqualTo(384 * MIB);
    assertThat(SparkExecutor.of(Map.of("memory", "8g")).budget().bytes()).isEqualTo(819 * MIB);
    SparkExecutor executor =
        SparkExecutor.of(
            Map.of("memoryOverhead", "512", "pyspark.memory", "2g", "executor.cores", "4"));
    assertThat(executor.budget().bytes()).isEqualTo(2560 * MIB);
    assertThat(executor.addressSpace()).isEqualTo(512 * MIB);
    assertThat(executor.workers()).isEqualTo(4);
  }
}
