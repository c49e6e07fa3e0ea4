package dev.udfbridge.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.udfbridge.MemorySample;
import dev.udfbridge.PythonModule;
import dev.udfbridge.Serializer;
import dev.udfbridge.error.SetupException;
import dev.udfbridge.lab.SweepReport.Point;
import dev.udfbridge.lab.SweepReport.Recommendation;
import dev.udfbridge.lab.SweepReport.Run;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SweepTest {
  private static final long MIB = 1 << 20;
  private static final PythonModule CODE =
      PythonModule.source(
          """
          import pandas as pd

          def hungry(value: pd.Series) -> pd.Series:
              scratch = b"x" * (len(value) * 300_000)
              return value + scratch[-1]

          def picky(value) -> int:
              raise ValueError("<script>;=1+1")
          """);

  private static Sweep sweep(String function) {
    List<Integer> rows = IntStream.range(0, 1000).boxed().toList();
    var udf = CODE.udf(function).returns("long");
    return Sweep.of(Workload.of(udf, bridge -> bridge.from(rows, Integer.class)))
        .workerCounts(List.of(1));
  }

  private static Run run(int batch, long capMib, int status, double speed, long peakMib) {
    return new Run(
        batch, capMib * MIB, null, 1, status, null, 1.0, speed, peakMib * MIB, 0, List.of());
  }

  @Test
  void reportsAKillAsAFindingAndRecommendsWhatLived() {
    SweepReport report =
        sweep("hungry").batchSizes(List.of(1000, 50)).memoryCaps(List.of(200 * MIB)).run();

    assertThat(report.runs())
        .extracting(Run::maxRecordsPerBatch, Run::status)
        .containsExactly(tuple(50, 0), tuple(1000, 137));
    assertThat(report.runs().get(1).peakWorkerBytes()).isGreaterThan(200 * MIB);
    assertThat(report.runs().get(0).memory()).isNotEmpty();
    assertThat(report.recommendation().options())
        .isEqualTo("--max-records-per-batch 50 --workers 1 --memory-cap 200m");
    assertThat(report.json()).contains("\"memory_cap_bytes\" : 209715200", "\"status\" : 137");
    assertThat(report.text()).contains("lived, recommended", "killed");
  }

  @Test
  void keepsAFailuresTextAsText() {
    SweepReport report =
        sweep("picky").batchSizes(List.of(10)).serializers(List.of(Serializer.PICKLE)).run();

    assertThat(report.runs()).extracting(Run::status).containsExactly(1);
    assertThat(report.recommendation().run()).isNull();
    assertThat(report.html()).contains("&lt;script&gt;;=1+1").doesNotContain("<script>;");
    assertThat(report.csv()).contains("<script>;'=1+1").hasLineCount(2);
  }

  @Test
  void aJobThatCannotStartIsNoFinding() {
    assertThatThrownBy(sweep("missing")::run).isInstanceOf(SetupException.class);
    assertThatThrownBy(() -> sweep("picky").batchSizes(List.of(0)))
        .hasMessageContaining("above zero");
    assertThatThrownBy(
            sweep("picky").batchSizes(IntStream.rangeClosed(1, 1001).boxed().toList())::run)
        .hasMessageContaining("at most 1,000 runs");
  }

  @Test
  void recommendsTheFastestSettingWithHeadroomUnderItsSmallestCap() {
    Recommendation advice =
        SweepAdvice.of(
            List.of(
                run(10, 100, 0, 10, 50),
                run(100, 100, 0, 50, 90),
                run(100, 200, 0, 49, 90),
                run(100, 400, 0, 51, 90),
                run(1000, 200, 137, 0, 210),
                run(1000, 400, 0, 90, 390)));

    assertThat(advice.run()).isEqualTo(2);
    assertThat(advice.reason()).contains("45% of the cap", "1,000 rows (1 worker) ran faster");
  }

  @Test
  void namesACapWhenNoRunHasHeadroom() {
    Recommendation advice = SweepAdvice.of(List.of(run(10, 100, 0, 10, 96)));

    assertThat(advice.run()).isNull();
    assertThat(advice.reason()).contains("a cap of 120 MiB");
  }

  @Test
  void aLongTimelineKeepsItsSpike() {
    MemoryTimeline timeline = new MemoryTimeline();
    long start = System.nanoTime();
    for (int i = 0; i < 100_000; i++) {
      timeline.add(new MemorySample(1, start + i * 5_000_000L, i == 777 ? 99 : 1));
    }

    assertThat(timeline.points())
        .hasSizeBetween(100, 200)
        .extracting(Point::bytes)
        .containsOnlyOnce(99L);
  }
}
