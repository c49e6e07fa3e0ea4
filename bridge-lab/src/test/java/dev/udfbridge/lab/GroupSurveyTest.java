package dev.udfbridge.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.udfbridge.Bridge;
import dev.udfbridge.JobStats;
import dev.udfbridge.Mode;
import dev.udfbridge.Pipeline;
import dev.udfbridge.PythonModule;
import dev.udfbridge.Udf;
import dev.udfbridge.error.SetupException;
import dev.udfbridge.lab.GroupsReport.Group;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class GroupSurveyTest {
  private static final PythonModule CODE =
      PythonModule.source(
          """
          import pandas as pd

          def total(amount: pd.Series) -> float:
              raise AssertionError("called")

          def pair(left, right):
              raise AssertionError("called")

          def hold(frame):
              return pd.DataFrame({"n": [len(frame)]})

          def double(amount) -> float:
              return 2 * amount
          """);

  private static Function<Bridge, Pipeline> rows(
      String columns, int count, IntFunction<List<?>> row) {
    Iterable<List<?>> rows = () -> IntStream.range(0, count).mapToObj(row).iterator();
    return bridge -> bridge.fromRows(columns, rows);
  }

  @Test
  void listsTheLargestGroupsAndCountsOnlyTheColumnsThatCross() {
    var input =
        rows(
            "shop string, amount double, note string",
            25_010,
            i ->
                Arrays.asList(
                    i < 25_000 ? "<b>\u001b" : i < 25_006 ? null : "s" + i, 1.0, "x".repeat(50)));
    Workload job = Workload.of(CODE.udf("total"), input).groupBy(List.of("SHOP"));

    GroupsReport report = GroupSurvey.of(job).top(2).memoryCap(1 << 20).run();

    assertThat(report.largest())
        .extracting(Group::key, Group::rows)
        .containsExactly(tuple("shop='<b>\u001b'", 25_000L), tuple("shop=NULL", 6L));
    assertThat(report.largest().get(0).dataBytes()).isBetween(200_000L, 210_000L);
    assertThat(List.of(report.rows(), report.groups(), report.groupsOverCap()))
        .containsExactly(25_010L, 6L, 6L);
    assertThat(report.text()).contains("over the cap", "<b>\\u001b").doesNotContain("\u001b");
    assertThat(report.html()).contains("shop='&lt;b&gt;").doesNotContain("'<b>");
  }

  @Test
  void addsBothTablesOfACogroup() {
    Udf pair = CODE.udf("pair").mode(Mode.COGROUPED_MAP).returns("n long");
    Workload job =
        Workload.of(pair, rows("id int", 3, i -> List.of(i / 2)))
            .with(rows("id long, x double", 6, i -> List.of(i < 4 ? 1 : 2, 0.5)))
            .groupBy(List.of("id"));

    assertThat(GroupSurvey.of(job).run().largest())
        .extracting(Group::key, Group::rows)
        .containsExactly(tuple("id=1", 5L), tuple("id=2", 2L), tuple("id=0", 2L));
  }

  @Test
  void refusesAFunctionWithNoGroups() {
    Workload job = Workload.of(CODE.udf("double"), rows("amount double", 1, i -> List.of(1.0)));

    assertThatThrownBy(GroupSurvey.of(job)::run)
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("row mode, which has no groups");
  }

  static Stream<Arguments> frames() {
    String text = "x".repeat(200);
    return Stream.of(
        frame("a double, b long, c double", 1_500_000, i -> List.of(i * 0.5, i, i * 2.0)),
        frame("text string", 200_000, i -> List.of(text + i)),
        frame(
            "day date, price decimal(12,2), points array<double>",
            200_000,
            i -> List.of(LocalDate.ofEpochDay(i), BigDecimal.valueOf(i, 2), List.of(1.0, 2.0))));
  }

  private static Arguments frame(String columns, int count, IntFunction<List<?>> row) {
    return Arguments.of(columns, rows(columns, count, row));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("frames")
  void estimatesWhatARealWorkerHolds(String columns, Function<Bridge, Pipeline> input) {
    Workload job = Workload.of(CODE.udf("hold").mode(Mode.GROUPED_MAP).returns("n long"), input);
    List<JobStats> stats = new ArrayList<>();
    try (Bridge bridge = Bridge.builder().workers(1).build()) {
      job.on(bridge).onFinish(stats::add).count();
    }

    long estimate = GroupSurvey.of(job).run().largest().get(0).workerBytes();

    assertThat((double) estimate / stats.get(0).peakWorkerBytes()).as(columns).isBetween(0.8, 1.35);
  }
}
