package dev.udfbridge.lab;

import dev.udfbridge.Bridge;
import dev.udfbridge.Table;
import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.core.vector.BatchLimit;
import dev.udfbridge.core.vector.BatchSource;
import dev.udfbridge.core.vector.Rebatcher;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.arrow.vector.compare.VectorEqualsVisitor;
import org.jspecify.annotations.Nullable;

/**
 * Whether one way's result is that of another.
 *
 * @param verdict {@code equal}, {@code close}, {@code differs}, or {@code floor} where results are
 *     dropped
 */
record Agreement(String verdict, @Nullable String detail) {
  static final Agreement EQUAL = new Agreement("equal", null);
  static final Agreement FLOOR = new Agreement("floor", null);
  static final String DIFFERS = "differs";

  // Two close numbers can straddle a rounding step of one precision, but never one of each.
  private static final List<Canonical> ROUNDINGS = List.of(new Canonical(10), new Canonical(11));
  private static final BatchLimit STEP = new BatchLimit(10_000, Long.MAX_VALUE);

  static Agreement of(Table expected, Table actual, Workload workload, Bridge bridge) {
    ComparisonReport found;
    try (BatchSource left = Inputs.open(bridge.from(expected), bridge);
        BatchSource right = Inputs.open(bridge.from(actual), bridge)) {
      found =
          new RowDiff(
                  workload.grouping(bridge.allocator()), bridge.allocator(), new Canonical(0), 1)
              .between(new RowDiff.Rows("", left), new RowDiff.Rows("", right));
    }
    if (found.same()) {
      return EQUAL;
    } else if (isClose(expected, actual, bridge, rows -> rows)
        || isClose(expected, actual, bridge, rows -> sorted(rows, workload, bridge))) {
      return new Agreement("close", "Some floats differ, but only past their tenth digit.");
    }
    return new Agreement(
        DIFFERS,
        "It has %s that the others lack%s, and lacks %s of theirs%s. Use compare to see them."
            .formatted(
                Figures.count(found.right().rowsOnlyHere(), "row"),
                example(found.right()),
                Figures.count(found.left().rowsOnlyHere()),
                example(found.left())));
  }

  private static String example(ComparisonReport.Side side) {
    return side.examples().isEmpty()
        ? ""
        : ", such as " + side.examples().get(0).values().stream().map(Values::shortened).toList();
  }

  /** Row by row. NumPy, Python and DuckDB may each round a float's last digits differently. */
  private static boolean isClose(
      Table expected, Table actual, Bridge bridge, UnaryOperator<BatchSource> order) {
    int width = expected.schema().getFields().size();
    if (expected.rows() != actual.rows() || width != actual.schema().getFields().size()) {
      return false;
    }
    try (BatchSource left = inSteps(expected, bridge, order);
        BatchSource right = inSteps(actual, bridge, order)) {
      while (true) {
        try (Batch one = left.next();
            Batch other = right.next()) {
          if (one == null || other == null || one.rows() != other.rows()) {
            return one == null && other == null;
          }
          for (int i = 0; i < width; i++) {
            if (!VectorEqualsVisitor.vectorEquals(one.vector(i), other.vector(i))
                && !isClose(
                    Values.of(left.schema(), one, i, bridge.allocator()),
                    Values.of(right.schema(), other, i, bridge.allocator()))) {
              return false;
            }
          }
        }
      }
    }
  }

  private static boolean isClose(List<@Nullable Object> ones, List<@Nullable Object> others) {
    for (int row = 0; row < ones.size(); row++) {
      Object one = ones.get(row);
      Object other = others.get(row);
      if (!Objects.equals(one, other)
          && ROUNDINGS.stream().noneMatch(round -> round.of(one).equals(round.of(other)))) {
        return false;
      }
    }
    return true;
  }

  private static BatchSource inSteps(Table table, Bridge bridge, UnaryOperator<BatchSource> order) {
    return new Rebatcher(
        order.apply(Inputs.open(bridge.from(table), bridge)), STEP, bridge.allocator());
  }

  /** Groups come out in any order, so they are paired by the flat columns, keys first. */
  private static BatchSource sorted(BatchSource rows, Workload workload, Bridge bridge) {
    int[] flat =
        IntStream.range(0, rows.schema().size())
            .filter(column -> rows.schema().get(column).getChildren().isEmpty())
            .toArray();
    return workload.grouping(bridge.allocator()).sort(rows, flat);
  }
}
