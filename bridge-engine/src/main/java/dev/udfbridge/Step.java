package dev.udfbridge;

import dev.udfbridge.engine.function.Bound;
import dev.udfbridge.engine.function.Description;
import dev.udfbridge.error.SetupException;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A function in any mode, with what that mode needs: the Java form of {@code udf-bridge run}. It is
 * immutable; give it to {@link Pipeline#apply}. An option that the mode has no use for is an error.
 */
public final class Step implements Serializable {
  private final Udf udf;
  private @Nullable String name;
  private List<String> keys = List.of();
  private boolean sorted;
  private @Nullable Window window;
  private @Nullable Pipeline second;

  private Step(Udf udf) {
    this.udf = udf;
  }

  public static Step of(Udf udf) {
    return new Step(udf);
  }

  /** The name of the result column. Default: the function's. */
  public Step as(String column) {
    if (column.isEmpty()) {
      throw new SetupException("The result column needs a name.");
    }
    Step copy = copy();
    copy.name = column;
    return copy;
  }

  /** The group keys. Default: all rows are one group. */
  public Step groupBy(List<String> columns) {
    Step copy = copy();
    copy.keys = List.copyOf(columns);
    return copy;
  }

  /** As {@link GroupedPipeline#alreadySorted}, for every input. */
  public Step alreadySorted() {
    Step copy = copy();
    copy.sorted = true;
    return copy;
  }

  /** The window. With one, an aggregate whose mode is not set runs in window mode. */
  public Step over(Window frame) {
    Step copy = copy();
    copy.window = frame;
    return copy;
  }

  /** The second table of a cogroup. */
  public Step with(Pipeline other) {
    Step copy = copy();
    copy.second = other;
    return copy;
  }

  /** The group keys. */
  public List<String> keys() {
    return keys;
  }

  /** The columns that order its window, if it has one. */
  public List<String> order() {
    return window == null ? List.of() : window.spec.order();
  }

  /** Whether the function sees groups, so that rows of one key must not be run apart. */
  public boolean isGrouped(Bridge bridge) {
    return isGrouped(mode(bridge));
  }

  /**
   * The positions, ascending, of the columns that a row, scalar or iterator function takes from an
   * input with these names. Other modes give no list.
   */
  public Optional<List<Integer>> argumentsAmong(List<String> columns, Bridge bridge) {
    Description description = bridge.engine.catalog.describe(udf.spec);
    if (!description.answersEachRow()) {
      return Optional.empty();
    }
    Bound function = Bound.of(udf.spec, description, columns, List.of());
    return Optional.of(
        function.columns().stream().map(Bound.Column::index).distinct().sorted().toList());
  }

  /** The folder of the function's code, if that is on disk. Another machine needs a copy. */
  public Optional<Path> codeFolder() {
    return udf.spec.module().folder();
  }

  /** This step, with its code loaded from a copy of its {@link #codeFolder}. */
  public Step withCodeIn(Path folder) {
    return copy(new Udf(udf.spec.in(udf.spec.module().movedTo(folder))));
  }

  private static boolean isGrouped(Mode mode) {
    return List.of(Mode.GROUPED_MAP, Mode.GROUPED_AGG, Mode.COGROUPED_MAP, Mode.WINDOW)
        .contains(mode);
  }

  Pipeline applyTo(Pipeline input) {
    Mode mode = mode(input.bridge);
    check(mode);
    Udf function = udf.mode(mode);
    String column = name == null ? udf.name() : name;
    return switch (mode) {
      case ROW, SCALAR, ITERATOR -> input.withColumn(column, udf);
      case MAP -> input.map(function);
      case TABLE -> input.lateral(function);
      case GROUPED_MAP -> grouped(input).apply(function);
      case GROUPED_AGG -> grouped(input).aggregate(column, function);
      case WINDOW ->
          grouped(input).over(window == null ? Window.whole() : window, column, function);
      case COGROUPED_MAP -> grouped(input).cogroup(grouped(requireSecond()), function);
    };
  }

  void abandon() {
    if (second != null) {
      second.abandon();
    }
  }

  /**
   * Hints cannot tell an aggregate from a window, nor a map from a group's iterator; options can.
   */
  private Mode mode(Bridge bridge) {
    Mode described = bridge.modeOf(udf);
    if (udf.spec.mode() == null && described == Mode.GROUPED_AGG && window != null) {
      return Mode.WINDOW;
    }
    return udf.spec.mode() == null && described == Mode.MAP && !keys.isEmpty()
        ? Mode.GROUPED_MAP
        : described;
  }

  private void check(Mode mode) {
    refuse(mode, !isGrouped(mode) && (!keys.isEmpty() || sorted), "groups (--group-by)");
    refuse(mode, mode != Mode.WINDOW && window != null, "a window (--order-by, --rows)");
    refuse(mode, mode != Mode.COGROUPED_MAP && second != null, "a second table (--with)");
    boolean givesRows =
        List.of(Mode.MAP, Mode.GROUPED_MAP, Mode.COGROUPED_MAP, Mode.TABLE).contains(mode);
    refuse(mode, givesRows && name != null, "a result name (--as)");
  }

  private void refuse(Mode mode, boolean misplaced, String option) {
    if (misplaced) {
      throw new SetupException(
          "%s runs in %s mode, which has no use for %s. Leave that out, or choose the mode with --mode."
              .formatted(udf, mode, option));
    }
  }

  private Pipeline requireSecond() {
    if (second == null) {
      throw new SetupException(
          udf + " is a cogroup, and needs a second table. Name it with --with.");
    }
    return second;
  }

  private GroupedPipeline grouped(Pipeline input) {
    return new GroupedPipeline(input, keys, sorted);
  }

  private Step copy() {
    return copy(udf);
  }

  private Step copy(Udf function) {
    Step copy = new Step(function);
    copy.name = name;
    copy.keys = keys;
    copy.sorted = sorted;
    copy.window = window;
    copy.second = second;
    return copy;
  }
}
