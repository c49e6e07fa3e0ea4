package dev.udfbridge.lab;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What a {@link Comparison} found.
 *
 * @param same whether both results hold the same rows, each as often
 */
public record ComparisonReport(boolean same, Side left, Side right) implements Report {
  /**
   * @param rowsOnlyHere the rows of this side {@code exceptAll} the other
   * @param examples the first of those, in the order of their values
   */
  public record Side(
      String label, List<String> columns, long rows, long rowsOnlyHere, List<Surplus> examples) {}

  /**
   * A row that one side has {@code times} more often than the other.
   *
   * @param values as literals, such as {@code 'york'}, {@code 42} and {@code NULL}
   */
  public record Surplus(long times, List<String> values) {}

  private record Bar(String label, long shared, long alone) {
    Bar(Side side) {
      this(side.label, side.rows - side.rowsOnlyHere, side.rowsOnlyHere);
    }
  }

  Page page() {
    List<Page.Block> blocks = new ArrayList<>();
    blocks.add(
        new Page.Chart(
            "Overlap", "overlap", Map.of("sides", List.of(new Bar(left), new Bar(right)))));
    blocks.add(
        new Page.Grid(
            "The results",
            List.of("Of", "Rows", "Only here"),
            List.of(line(left), line(right)),
            List.of(1, 2)));
    Stream.of(left, right)
        .filter(side -> !side.examples.isEmpty())
        .forEach(side -> blocks.add(examples(side)));
    return new Page(left.label + " against " + right.label, verdict(), blocks);
  }

  private String verdict() {
    if (left.columns.size() != right.columns.size()) {
      return "The results differ: one has the columns %s, and the other %s."
          .formatted(left.columns, right.columns);
    }
    return same
        ? "The results hold the same " + Figures.count(left.rows, "row") + "."
        : "The results differ: %s only in the first, and %s only in the second."
            .formatted(Figures.count(left.rowsOnlyHere, "row"), Figures.count(right.rowsOnlyHere));
  }

  private static List<String> line(Side side) {
    return List.of(side.label, Figures.count(side.rows), Figures.count(side.rowsOnlyHere));
  }

  private Page.Grid examples(Side side) {
    List<Integer> order = columnOrder(side);
    long shown = side.examples.stream().mapToLong(Surplus::times).sum();
    String part =
        shown == side.rowsOnlyHere
            ? ""
            : " (" + shown + " of " + Figures.count(side.rowsOnlyHere) + ")";
    return new Page.Grid(
        "Only in " + side.label + part,
        cells("Times", side.columns, order),
        side.examples.stream()
            .map(row -> cells(Figures.count(row.times), row.values, order))
            .toList(),
        List.of(0));
  }

  /** The columns that differ come first, where a wide table cannot hide them. */
  private List<Integer> columnOrder(Side side) {
    return IntStream.range(0, side.columns.size())
        .boxed()
        .sorted(Comparator.comparing(column -> shown(left, column).equals(shown(right, column))))
        .toList();
  }

  private static List<String> shown(Side side, int column) {
    return column < side.columns.size()
        ? side.examples.stream().map(row -> row.values.get(column)).toList()
        : List.of();
  }

  private static List<String> cells(String first, List<String> rest, List<Integer> order) {
    return Stream.concat(Stream.of(first), order.stream().map(rest::get).map(Values::shortened))
        .toList();
  }
}
