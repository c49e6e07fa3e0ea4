package dev.udfbridge;

import static dev.udfbridge.Hungry.killOf;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(OS.LINUX)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class MemoryRecoveryTest {
  // A weight is the MiB that a row costs until its worker ends, or until its batch does.
  private static final PythonModule CODE =
      PythonModule.source(
          """
          from typing import Iterator
          import pyarrow as pa

          kept = []

          def keep(rows):
              kept.extend(b"k" * (weight << 20) for weight in rows.to_pylist())

          def per_batch(weight: pa.Array) -> pa.Array:
              len(b"b" * (sum(weight.to_pylist()) << 20))
              return weight

          def pulling(weights: Iterator[pa.Array]) -> Iterator[pa.Array]:
              return map(per_batch, weights)

          def frames(table: pa.Table) -> pa.Table:
              keep(table["weight"])
              return table

          def both(left: pa.Table, right: pa.Table) -> pa.Table:
              return frames(pa.concat_tables([left, right]))

          def total(weight: pa.Array) -> int:
              keep(weight)
              return len(weight)
          """);
  private static final String COLUMNS = "id int, team int, weight int";

  private final RootAllocator allocator = new RootAllocator();
  private final Bridge bridge = builder().memoryCap("112m").recoverFromMemoryKills(true).build();
  private final Bridge roomy = builder().build();
  private final List<JobStats> stats = new ArrayList<>();

  private BridgeBuilder builder() {
    return Bridge.builder().workers(2).maxRecordsPerBatch(64).allocator(allocator);
  }

  @AfterAll
  void nothingLeaks() {
    bridge.close();
    roomy.close();
    allocator.close();
  }

  private static Pipeline rows(Bridge on, int count, Function<Integer, List<Integer>> rest) {
    var rows =
        IntStream.range(0, count)
            .mapToObj(id -> List.of(id, rest.apply(id).get(0), rest.apply(id).get(1)))
            .toList();
    return on.fromRows(COLUMNS, rows);
  }

  /** Teams of all sizes, one larger than a batch, with 200 MiB spread over them. */
  private static Pipeline teams(Bridge on, int seed) {
    int[] teams = new Random(seed).ints(400, -12, 50).map(team -> Math.max(team, 0)).toArray();
    return rows(on, 400, id -> List.of(teams[id], teams[id] > 0 && id % 8 == 0 ? 5 : 0));
  }

  private void assertRecovers(Function<Bridge, Pipeline> job) {
    stats.clear();
    assertThat(job.apply(bridge).onFinish(stats::add).toList())
        .isEqualTo(job.apply(roomy).toList());
    assertThat(stats.get(0).memoryKills()).isPositive();
  }

  @Test
  void batchesAreHalvedAndTheSizeIsRemembered() {
    Function<Bridge, Pipeline> job =
        on ->
            rows(on, 300, id -> List.of(0, id >= 128 && id < 192 ? 2 : 0))
                .withColumn("same", CODE.udf("per_batch").returns("int"), "weight");
    assertRecovers(job);
    assertThat(job.apply(bridge).onFinish(stats::add).count()).isEqualTo(300);
    assertThat(stats.get(1).memoryKills()).isZero();
  }

  @Test
  void aLoneRowThatStillDiesFailsWithItsPosition() {
    try (Bridge pairs =
        builder().memoryCap("48m").maxRecordsPerBatch(4).recoverFromMemoryKills(true).build()) {
      Pipeline job = Hungry.job(pairs, "hog", 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 48, 0);
      assertThat(killOf(job)).hasMessageContaining("at row 10:");
    }
  }

  @Test
  void aRowIsNotBlamedForWhatItsWorkerKeptFromOthers() {
    Integer[] sizes = {0, 8, 8, 8, 8, 8, 8, 8, 8};
    try (Bridge singles =
        builder().memoryCap("48m").maxRecordsPerBatch(1).recoverFromMemoryKills(true).build()) {
      assertThat(Hungry.job(singles, "leak_or_dawdle", sizes).toList(Integer.class))
          .containsExactly(sizes);
    }
  }

  @Test
  void anIteratorIsNotRetriedNorIsItsKillTheNextStepsToRetry() {
    stats.clear();
    killOf(
        rows(bridge, 64, id -> List.of(0, 2))
            .withColumn("a", CODE.udf("pulling").returns("int"), "weight")
            .withColumn("b", CODE.udf("per_batch").returns("int"), "team")
            .onFinish(stats::add));
    assertThat(stats.get(0).memoryKills()).isOne();
  }

  @Test
  void eachGroupsRowsComeOnce() {
    assertRecovers(on -> teams(on, 1).groupBy("team").apply(CODE.udf("frames").returns(COLUMNS)));
  }

  @Test
  void eachCogroupsRowsComeOnce() {
    Udf both = CODE.udf("both").returns(COLUMNS);
    assertRecovers(
        on ->
            teams(on, 2)
                .groupBy("team")
                .cogroup(rows(on, 90, id -> List.of(id % 30 * 3, 0)).groupBy("team"), both));
  }

  @Test
  void eachAggregateComesOnce() {
    assertRecovers(on -> teams(on, 3).groupBy("team").aggregate("n", CODE.udf("total"), "weight"));
  }

  @Test
  void aLoneGroupThatStillDiesFailsWithItsKey() {
    var groups =
        rows(bridge, 100, id -> List.of(id < 90 ? 7 : 8, id == 3 ? 112 : 0)).groupBy("team");
    var kill = killOf(groups.over(Window.whole(), "n", CODE.udf("total"), "weight"));
    assertThat(kill).hasMessageContaining("in group team=7:");
    assertThat(kill.report().groupRows()).isEqualTo(90);
  }
}
