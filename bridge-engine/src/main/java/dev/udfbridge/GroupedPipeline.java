package dev.udfbridge;

import dev.udfbridge.engine.function.UdfSpec;
import dev.udfbridge.engine.plan.Node;
import dev.udfbridge.engine.step.GroupPlanner;
import dev.udfbridge.engine.step.GroupPlanner.Keyed;
import dev.udfbridge.engine.step.GroupPlanner.Named;
import dev.udfbridge.error.SetupException;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;

/**
 * A pipeline's rows in groups. NULL keys form one group, NaN keys another, and -0.0 joins 0.0. Rows
 * keep their order inside a group; groups come out in any order.
 */
public final class GroupedPipeline {
  private final Pipeline rows;
  private final List<String> keys;
  private final boolean sorted;

  GroupedPipeline(Pipeline rows, List<String> keys, boolean sorted) {
    this.rows = rows;
    this.keys = keys;
    this.sorted = sorted;
  }

  /**
   * Declares that the rows already come in ascending order of their keys, NULLs first, so that they
   * stream with no spill. A row out of order is an {@link dev.udfbridge.error.InputException}.
   */
  public GroupedPipeline alreadySorted() {
    return new GroupedPipeline(rows, keys, true);
  }

  /** The rows that a grouped-map function returns for each group. Its frame has these columns. */
  public Pipeline apply(Udf udf, String... columns) {
    UdfSpec applied = udf.on(columns).spec;
    return then(rows, (planner, input) -> planner.frames(List.of(input), applied));
  }

  /** The rows that a function returns for each key of either table, given the frames of both. */
  public Pipeline cogroup(GroupedPipeline other, Udf udf) {
    return then(
        rows.alsoReading(other.rows),
        (planner, input) ->
            planner.frames(List.of(input, other.keyed(other.rows.plan())), udf.spec));
  }

  /** A row for each group: its keys, then the aggregate's result. */
  public Pipeline aggregate(String name, Udf udf, String... columns) {
    return aggregate(List.of(Map.entry(name, udf.on(columns))));
  }

  /**
   * A row for each group: its keys, then these named aggregates of one module, made in one pass.
   */
  public Pipeline aggregate(List<Map.Entry<String, Udf>> aggregates) {
    List<Named> named = named(aggregates);
    return then(rows, (planner, input) -> planner.aggregates(input, named));
  }

  /** Every row in input order, with an aggregate's result over that row's window. */
  public Pipeline over(Window window, String name, Udf udf, String... columns) {
    return over(window, List.of(Map.entry(name, udf.on(columns))));
  }

  /** Every row in input order, with these named aggregates of one module, made in one pass. */
  public Pipeline over(Window window, List<Map.Entry<String, Udf>> aggregates) {
    List<Named> named = named(aggregates);
    return then(rows, (planner, input) -> planner.windows(input, window.spec, named));
  }

  private Pipeline then(Pipeline input, BiFunction<GroupPlanner, Keyed, Node> step) {
    return input.then(
        planner ->
            planner.continueWith(
                step.apply(new GroupPlanner(input.bridge.engine, planner), keyed(planner.plan()))));
  }

  private Keyed keyed(Node node) {
    return Keyed.of(node, keys, sorted);
  }

  private static List<Named> named(List<Map.Entry<String, Udf>> aggregates) {
    if (aggregates.isEmpty()) {
      throw new SetupException("Name at least one aggregate.");
    }
    if (aggregates.stream().map(Map.Entry::getKey).distinct().count() < aggregates.size()) {
      throw new SetupException("Two aggregates have the same name. Rename one.");
    }
    return aggregates.stream()
        .map(entry -> new Named(entry.getKey(), entry.getValue().spec))
        .toList();
  }
}
