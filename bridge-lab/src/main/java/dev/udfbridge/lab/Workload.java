package dev.udfbridge.lab;

import dev.udfbridge.Bridge;
import dev.udfbridge.BridgeBuilder;
import dev.udfbridge.Mode;
import dev.udfbridge.Pipeline;
import dev.udfbridge.Serializer;
import dev.udfbridge.Signature;
import dev.udfbridge.Step;
import dev.udfbridge.Udf;
import dev.udfbridge.WorkerKind;
import dev.udfbridge.core.vector.BatchLimit;
import dev.udfbridge.engine.group.Grouping;
import dev.udfbridge.engine.group.SpillSettings;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/**
 * The job that an experiment studies: a function, its input and the options of its bridge. An
 * experiment makes bridges of its own, so it is given recipes for these. Immutable.
 *
 * <pre>{@code
 * Workload job = Workload.of(code.udf("fit"), bridge -> bridge.from(orders, Order.class))
 *     .groupBy(List.of("customer"));
 * }</pre>
 */
public final class Workload {
  static final long NO_CAP = 1L << 50;

  private static final List<Mode> ADD_A_COLUMN =
      List.of(Mode.ROW, Mode.SCALAR, Mode.ITERATOR, Mode.GROUPED_AGG, Mode.WINDOW);

  Function<Bridge, Pipeline> input;
  Udf udf;
  @Nullable Function<Bridge, Pipeline> second;
  List<String> keys = List.of();
  @Nullable String result;

  private Function<Udf, Step> steps = Step::of;
  private Supplier<BridgeBuilder> bridges = Bridge::builder;
  private SpillSettings spill =
      new SpillSettings(
          SpillSettings.DEFAULT_BUDGET_BYTES, Path.of(System.getProperty("java.io.tmpdir")));

  private Workload(Udf udf, Function<Bridge, Pipeline> input) {
    this.udf = udf;
    this.input = input;
  }

  /** {@code input} may be called several times, and must give the same rows each time. */
  public static Workload of(Udf udf, Function<Bridge, Pipeline> input) {
    return new Workload(udf, input);
  }

  /** The same job with another function. */
  public Workload function(Udf other) {
    return changed(copy -> copy.udf = other);
  }

  /** The same job with another serializer. */
  public Workload serializer(Serializer other) {
    return function(udf.serializer(other));
  }

  /** The same job on another kind of worker. */
  public Workload worker(WorkerKind kind) {
    return bridges(() -> bridges.get().worker(kind));
  }

  /** The options of every bridge. Each call must give a new builder. */
  public Workload bridges(Supplier<BridgeBuilder> options) {
    return changed(copy -> copy.bridges = options);
  }

  /** As {@link Step#groupBy}. */
  public Workload groupBy(List<String> columns) {
    return changed(copy -> copy.keys = List.copyOf(columns));
  }

  /** As {@link Step#as}. */
  public Workload as(String column) {
    return changed(copy -> copy.result = column);
  }

  /** As {@link Step#with}. */
  public Workload with(Function<Bridge, Pipeline> secondInput) {
    return changed(copy -> copy.second = secondInput);
  }

  /** Makes the step, where it needs a window or sorted input. The keys and name are set here. */
  public Workload step(Function<Udf, Step> recipe) {
    return changed(copy -> copy.steps = recipe);
  }

  /**
   * When and where the experiment's own grouping spills. Default: past 256 MiB, to the temp folder.
   */
  public Workload spill(long budgetBytes, Path folder) {
    return changed(copy -> copy.spill = new SpillSettings(budgetBytes, folder));
  }

  /** With a cap that no worker reaches. Unlike no cap, that suits every kind of cap. */
  Workload uncapped() {
    return bridges(() -> builder().memoryCap(NO_CAP));
  }

  Workload reading(Function<Bridge, Pipeline> other) {
    return changed(copy -> copy.input = other);
  }

  BridgeBuilder builder() {
    return bridges.get();
  }

  Grouping grouping(BufferAllocator allocator) {
    return new Grouping(spill, BatchLimit.DEFAULT, allocator);
  }

  /** The job on its own inputs. */
  Pipeline on(Bridge bridge) {
    return on(input.apply(bridge), second == null ? null : second.apply(bridge));
  }

  Pipeline on(Pipeline rows, @Nullable Pipeline secondRows) {
    Step step = steps.apply(udf).groupBy(keys);
    step = result == null ? step : step.as(result);
    return rows.apply(secondRows == null ? step : step.with(secondRows));
  }

  /**
   * This job with a name for its result column, where the mode has one. Unless the user chose it,
   * it is no input column's, so that two functions give columns in the same places.
   */
  Workload named(Mode mode, List<String> inputColumns) {
    if (result != null || !ADD_A_COLUMN.contains(mode)) {
      return this;
    }
    String name = "result";
    while (inputColumns.stream().anyMatch(name::equalsIgnoreCase)) {
      name += "_";
    }
    return as(name);
  }

  /**
   * This job as a stand-in for one with that signature. It returns the same type unless it declares
   * its own, and is pickled only if its mode allows.
   */
  Workload inPlaceOf(Signature original, Bridge bridge) {
    Signature own = bridge.signatureOf(udf);
    Udf typed = own.returns().or(original::returns).map(udf::returns).orElse(udf);
    boolean byRow = own.mode() == Mode.ROW || own.mode() == Mode.TABLE;
    return function(byRow ? typed : typed.serializer(Serializer.ARROW));
  }

  private Workload changed(Consumer<Workload> change) {
    Workload copy = new Workload(udf, input);
    copy.second = second;
    copy.keys = keys;
    copy.result = result;
    copy.steps = steps;
    copy.bridges = bridges;
    copy.spill = spill;
    change.accept(copy);
    return copy;
  }
}
