package dev.udfbridge.lab;

import static org.assertj.core.api.Assertions.assertThat;

import dev.udfbridge.Bridge;
import dev.udfbridge.core.vector.BatchLimit;
import dev.udfbridge.core.vector.BatchSource;
import dev.udfbridge.engine.group.Grouping;
import dev.udfbridge.engine.group.SpillSettings;
import dev.udfbridge.lab.ComparisonReport.Surplus;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RowDiffTest {
  @TempDir Path folder;

  private ComparisonReport diff(
      String leftColumns,
      List<List<?>> left,
      String rightColumns,
      List<List<?>> right,
      int digits) {
    try (RootAllocator memory = new RootAllocator();
        Bridge bridge = Bridge.builder().allocator(memory).build();
        BatchSource one = Inputs.open(bridge.fromRows(leftColumns, left), bridge);
        BatchSource other = Inputs.open(bridge.fromRows(rightColumns, right), bridge)) {
      var tight = new Grouping(new SpillSettings(2000, folder), new BatchLimit(7, 1 << 20), memory);
      return new RowDiff(tight, memory, new Canonical(digits), 5)
          .between(new RowDiff.Rows("left", one), new RowDiff.Rows("right", other));
    }
  }

  private static List<List<?>> column(Object... values) {
    return Arrays.stream(values).<List<?>>map(Collections::singletonList).toList();
  }

  private boolean same(String leftType, Object left, String rightType, Object right) {
    return diff("a " + leftType, column(left), "b " + rightType, column(right), 0).same();
  }

  @Test
  void countsDuplicatesAndNullsInBothDirections() {
    var report =
        diff(
            "a string",
            column("x", "x", "x", null, null),
            "b string",
            column("NULL", null, "x"),
            0);

    assertThat(report.left().examples())
        .containsExactly(new Surplus(1, List.of("NULL")), new Surplus(2, List.of("'x'")));
    assertThat(report.right().examples()).containsExactly(new Surplus(1, List.of("'NULL'")));
    assertThat(report.text()).contains("3 rows only in the first, and 1 only in the second");
  }

  @Test
  void comparesByValueWhateverTheType() {
    assertThat(same("double", Double.NaN, "double", Double.NaN)).isTrue();
    assertThat(same("float", Float.NaN, "double", Double.NaN)).isTrue();
    assertThat(same("double", -0.0, "int", 0)).isTrue();
    assertThat(same("double", 0.1, "decimal(5,3)", new BigDecimal("0.100"))).isTrue();
    assertThat(same("array<int>", List.of(1), "array<double>", List.of(1.0))).isTrue();
    assertThat(same("double", Double.NaN, "double", null)).isFalse();
    assertThat(same("int", 1, "decimal(5,2)", new BigDecimal("0.01"))).isFalse();
    assertThat(same("int", 1, "string", "1")).isFalse();
    assertThat(same("long", (1L << 53) + 1, "double", 0x1p53)).isFalse();
  }

  @Test
  void aMapsOrderDoesNotCount() {
    Map<String, Integer> backwards = new LinkedHashMap<>();
    backwards.put("b", 2);
    backwards.put("a", 1);
    String type = "map<string,int>";

    assertThat(same(type, backwards, type, new TreeMap<>(backwards))).isTrue();
    assertThat(same(type, backwards, type, Map.of("a", 2, "b", 1))).isFalse();
  }

  @Test
  void roundsFloatsOnlyOnRequest() {
    assertThat(diff("a double", column(0.1 + 0.2), "b double", column(0.3), 0).same()).isFalse();
    assertThat(diff("a double", column(0.1 + 0.2), "b double", column(0.3), 12).same()).isTrue();
  }

  @Test
  void resultsOfDifferentWidthsDifferEvenWithNoRows() {
    assertThat(diff("a int", List.of(), "a int, b int", List.of(), 0).text()).contains("differ");
  }

  @Test
  void agreesWithRemovingRowsOneByOne() {
    Random random = new Random(7);
    for (int round = 0; round < 20; round++) {
      List<List<?>> left = randomRows(random);
      List<List<?>> right = randomRows(random);

      var report = diff("n int, s string", left, "m double, t string", right, 0);

      assertThat(report.left().rowsOnlyHere()).isEqualTo(exceptAll(left, right));
      assertThat(report.right().rowsOnlyHere()).isEqualTo(exceptAll(right, left));
    }
  }

  private static List<List<?>> randomRows(Random random) {
    List<String> texts = Arrays.asList(null, "", "a");
    return Stream.<List<?>>generate(
            () ->
                Arrays.asList(
                    random.nextInt(4) == 0 ? null : random.nextInt(5),
                    texts.get(random.nextInt(3))))
        .limit(random.nextInt(300))
        .toList();
  }

  private static int exceptAll(List<List<?>> rows, List<List<?>> others) {
    List<List<?>> left = new ArrayList<>(rows);
    others.forEach(left::remove);
    return left.size();
  }
}
