package dev.udfbridge.spark;

import static dev.udfbridge.spark.Cluster.SPARK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.udfbridge.Argument;
import dev.udfbridge.Mode;
import dev.udfbridge.PythonModule;
import dev.udfbridge.Step;
import dev.udfbridge.Udf;
import dev.udfbridge.error.FunctionException;
import dev.udfbridge.error.FunctionTimeoutException;
import dev.udfbridge.error.MemoryKillException;
import dev.udfbridge.error.SetupException;
import java.io.File;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.LongStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What tasks take from Spark's settings, and what they leave behind however they end. */
class TasksTest {
  private static final PythonModule CODE =
      PythonModule.source(
          """
          import os, time
          from pyspark import TaskContext

          def note(folder): open(f"{folder}/{os.getpid()}", "w").close()
          def pid(id) -> int: return os.getpid()
          def part(id) -> int: return TaskContext.get().partitionId()
          def parts(left, right): return left.assign(id=part(0))
          def refuse(id) -> int: raise ValueError("not today")
          def hoard(id) -> int: return len(b"x" * (300 << 20))
          def hour(moment) -> int: return moment.hour
          def size(values): return values * 0 + len(values)

          def hang(id, folder) -> int:
              note(folder)
              time.sleep(600)

          def crash_once(id, folder) -> int:
              if id == 900 and not os.listdir(folder):
                  note(folder)
                  os._exit(3)
              return id
          """);

  @TempDir Path folder;

  @Test
  void tasksAndJobsShareWorkers() {
    Dataset<Row> pids = run(SPARK, 600, 6, CODE.udf("pid"));
    Set<Long> workers = new HashSet<>(values(pids));
    workers.addAll(values(run(SPARK, 600, 6, CODE.udf("pid"))));
    assertThat(workers).hasSizeBetween(1, 2);
  }

  @Test
  void functionSeesSparksPartitionNumber() {
    assertThat(values(run(SPARK, 3, 3, CODE.udf("part")))).containsExactly(0L, 1L, 2L);
    Dataset<Row> rows = SPARK.range(30).toDF();
    Udf parts = CODE.udf("parts").mode(Mode.COGROUPED_MAP).returns("id long");
    Dataset<Row> seen =
        SparkBridge.of(SPARK).cogroup(rows, rows, Step.of(parts).groupBy(List.of("id")));
    assertThat(values(seen.selectExpr("id - spark_partition_id() as value")))
        .hasSize(30)
        .containsOnly(0L);
  }

  @Test
  void retriedTaskGivesEachRowOnce() {
    SparkBridge python = SparkBridge.of(SPARK);
    Dataset<Row> rows = SPARK.range(0, 1000, 1, 2).toDF();
    Dataset<Row> result = python.withColumn(rows, "value", noting("crash_once")).repartition(2);
    assertThat(values(result).stream().sorted())
        .containsExactlyElementsOf(LongStream.range(0, 1000).boxed().toList());
    assertThat(noted()).hasSize(1).noneMatch(TasksTest::isAlive);
    assertThat(python.bill().rowsOut()).isEqualTo(1000);
    assertNothingIsHeld(SPARK);
  }

  @ParameterizedTest
  @ValueSource(strings = {"false", "true"})
  void cancelledJobLeavesNoWorker(String sparkInterrupts) {
    SparkSession spark =
        Cluster.sessionWith(Map.of("spark.sql.execution.interruptOnCancel", sparkInterrupts));
    Dataset<Row> hanging =
        SparkBridge.of(spark).withColumn(run(spark, 2, 2, noting("hang")), "next", CODE.udf("pid"));
    var job = CompletableFuture.supplyAsync(hanging::collectAsList);
    await(() -> noted().size() == 2);
    spark.sparkContext().cancelAllJobs();
    assertThatThrownBy(job::join).hasMessageContaining("cancelled");
    await(() -> noted().stream().noneMatch(TasksTest::isAlive));
    assertThat(values(run(spark, 2, 2, CODE.udf("pid")))).hasSize(2);
    assertNothingIsHeld(spark);
  }

  @Test
  void limitStopsATaskEarly() {
    assertThat(run(SPARK, Long.MAX_VALUE, 1, CODE.udf("pid")).limit(3).collectAsList()).hasSize(3);
    assertNothingIsHeld(SPARK);
  }

  @Test
  void functionsErrorReachesTheDriver() {
    assertThatThrownBy(run(SPARK, 1, 1, CODE.udf("refuse"))::collectAsList)
        .hasCauseInstanceOf(FunctionException.class)
        .hasMessageContainingAll("refuse (row mode) failed at row 0", "ValueError: not today");
  }

  @Test
  void memoryKillFailsTheTaskAndSparesTheExecutor() {
    SparkSession spark = Cluster.sessionWith(Map.of("spark.udfbridge.memoryCap", "200m"));
    assertThatThrownBy(run(spark, 1, 1, CODE.udf("hoard"))::collectAsList)
        .hasCauseInstanceOf(MemoryKillException.class)
        .hasMessageContainingAll("hoard", "200 MiB");
    assertThat(values(run(spark, 2, 1, CODE.udf("pid")))).hasSize(2);
  }

  @Test
  void timeoutEndsAFunctionThatHangs() {
    SparkSession spark = Cluster.sessionWith(Map.of("spark.udfbridge.timeout", "200ms"));
    assertThatThrownBy(run(spark, 1, 1, noting("hang"))::collectAsList)
        .hasCauseInstanceOf(FunctionTimeoutException.class);
  }

  @Test
  void otherSettingsReplaceThePool() {
    long old = values(run(SPARK, 1, 1, CODE.udf("pid"))).get(0);
    SparkSession spark =
        Cluster.sessionWith(
            Map.of(
                "spark.sql.session.timeZone", "Asia/Tokyo",
                "spark.sql.execution.arrow.maxRecordsPerBatch", "0"));
    Dataset<Row> moment = spark.sql("select timestamp'2031-03-10 01:00:00Z' as moment");
    assertThat(values(SparkBridge.of(spark).withColumn(moment, "value", CODE.udf("hour"))))
        .containsExactly(10L);
    assertThat(batchSizes(spark, "id")).containsOnly(20_000L);
    await(() -> !isAlive(old));
  }

  @Test
  void batchesKeepToSparksLimits() {
    assertThat(batchSizes(SPARK, "id")).containsOnly(64L, 20_000L % 64);
    SparkSession spark =
        Cluster.sessionWith(
            Map.of(
                "spark.sql.execution.arrow.maxRecordsPerBatch", "10000",
                "spark.sql.execution.arrow.maxBytesPerBatch", "100k"));
    assertThat(batchSizes(spark, "repeat('x', 1000)")).allMatch(rows -> rows <= 102);
  }

  @Test
  void memoryCapIsPySparksShareOfTheExecutor() {
    var conf = SPARK.sparkContext().getConf().set("spark.executor.cores", "4");
    conf.set("spark.sql.execution.arrow.maxBytesPerBatch", "1m");
    assertThat(Options.of(conf).memoryCap()).isNull();
    assertThat(Options.of(conf.set("spark.executor.pyspark.memory", "2048")))
        .extracting(Options::memoryCap, Options::memoryBudget)
        .containsExactly(512L << 20, 2L << 30);
  }

  @Test
  void badSettingIsNamed() {
    SparkSession spark = Cluster.sessionWith(Map.of("spark.udfbridge.memoryCap", "lots"));
    assertThatThrownBy(() -> run(spark, 1, 1, CODE.udf("pid")))
        .isInstanceOf(SetupException.class)
        .hasMessage("spark.udfbridge.memoryCap is \"lots\". Give a size such as 512m.");
  }

  @Test
  void misspeltSettingIsRefused() {
    SparkSession spark = Cluster.sessionWith(Map.of("spark.udfbridge.memorycap", "200m"));
    assertThatThrownBy(() -> run(spark, 1, 1, CODE.udf("pid")))
        .isInstanceOf(SetupException.class)
        .hasMessageContainingAll("no setting spark.udfbridge.memorycap", "memoryCap");
  }

  private static List<Long> batchSizes(SparkSession spark, String padding) {
    Dataset<Row> rows = spark.range(0, 20_000, 1, 1).selectExpr("id", padding + " as padding");
    Udf size = CODE.udf("size").mode(Mode.SCALAR).returns("long");
    return values(SparkBridge.of(spark).withColumn(rows, "value", size, "id"));
  }

  private static Dataset<Row> run(SparkSession spark, long rows, int partitions, Udf udf) {
    return SparkBridge.of(spark)
        .withColumn(spark.range(0, rows, 1, partitions).toDF(), "value", udf);
  }

  private static List<Long> values(Dataset<Row> rows) {
    return rows.select("value").as(Encoders.LONG()).collectAsList();
  }

  private Udf noting(String name) {
    return CODE.udf(name).with(Argument.constant(folder.toString()).named("folder"));
  }

  private List<Long> noted() {
    return Arrays.stream(folder.toFile().listFiles())
        .map(File::getName)
        .map(Long::valueOf)
        .toList();
  }

  private static boolean isAlive(long pid) {
    return ProcessHandle.of(pid).isPresent();
  }

  private static void assertNothingIsHeld(SparkSession spark) {
    try (Pool.Loan loan = Pool.borrow(Options.of(spark))) {
      await(() -> loan.bridge().poolStats().heldWorkers() == 0);
      await(() -> loan.bridge().allocator().getAllocatedMemory() == 0);
    }
  }

  private static void await(BooleanSupplier condition) {
    long deadline = System.nanoTime() + 180_000_000_000L;
    while (!condition.getAsBoolean()) {
      assertThat(deadline - System.nanoTime()).as("time left to wait").isPositive();
      LockSupport.parkNanos(10_000_000);
    }
  }
}
