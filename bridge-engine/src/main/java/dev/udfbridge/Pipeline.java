package dev.udfbridge;

import dev.udfbridge.core.vector.Allocators;
import dev.udfbridge.core.vector.ArrowSources;
import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.core.vector.BatchSource;
import dev.udfbridge.core.vector.Rebatcher;
import dev.udfbridge.engine.function.UdfSpec;
import dev.udfbridge.engine.plan.Node;
import dev.udfbridge.engine.plan.Source;
import dev.udfbridge.engine.run.Job;
import dev.udfbridge.engine.step.Planner;
import dev.udfbridge.engine.step.RowStream;
import dev.udfbridge.engine.step.Run;
import dev.udfbridge.error.SetupException;
import dev.udfbridge.types.Row;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * A source and the steps that its rows go through. Immutable and lazy: nothing runs until a result
 * is asked for. Rows stream over all workers in bounded memory, and keep their order.
 *
 * <p>A run throws a {@link dev.udfbridge.error.BridgeException} at its first failure, after which
 * it holds no worker and no memory. To cancel a run, close its result or interrupt its thread.
 */
public final class Pipeline {
  private record RunOptions(
      Consumer<JobStats> finish,
      LongConsumer progress,
      @Nullable WireListener wire,
      int firstPartition) {}

  final Bridge bridge;

  private final List<Source> sources;
  private final Consumer<Planner> steps;
  private final RunOptions options;

  Pipeline(Bridge bridge, Source source) {
    this(
        bridge,
        List.of(source),
        planner -> {},
        new RunOptions(bridge.engine.listeners::onJob, rows -> {}, null, 0));
  }

  private Pipeline(
      Bridge bridge, List<Source> sources, Consumer<Planner> steps, RunOptions options) {
    this.bridge = bridge;
    this.sources = sources;
    this.steps = steps;
    this.options = options;
  }

  /**
   * Adds the result of a row, scalar or iterator function, or replaces the column of that name.
   * Adjacent functions of one module and mode share a crossing.
   *
   * @param columns its arguments, as for {@link Udf#on}; by default, its parameters' names
   */
  public Pipeline withColumn(String name, Udf udf, String... columns) {
    UdfSpec applied = udf.on(columns).spec;
    return then(planner -> planner.addColumn(name, applied));
  }

  /**
   * As {@link #withColumn}, but a row for which the function raises, or gives a result that does
   * not fit, leaves the pipeline and the others go on. A worker's death still fails the run.
   *
   * <p>A row function is called once for each row. A scalar function runs on one worker, and is
   * called again on the halves of a batch that fails. An iterator function is refused.
   *
   * @param rejects is lent, on the run's thread and in order, each batch of such rows: their input
   *     columns, then the error as text in {@code error}, with {@code _} before that name while it
   *     is taken. If there are none, it gets one empty batch at the end.
   */
  public Pipeline withColumnOrReject(
      String name, Udf udf, Consumer<Pipeline> rejects, String... columns) {
    UdfSpec applied = udf.on(columns).spec;
    Consumer<VectorSchemaRoot> lend = rows -> rejects.accept(bridge.from(rows).unheard());
    return then(planner -> planner.addColumnOrReject(name, applied, lend));
  }

  /** Keeps the rows for which a row, scalar or iterator function gives true. */
  public Pipeline filter(Udf udf, String... columns) {
    UdfSpec applied = udf.on(columns).spec;
    return then(planner -> planner.filter(applied));
  }

  /** Replaces the rows with those that a map function yields. Its frames have these columns. */
  public Pipeline map(Udf udf, String... columns) {
    UdfSpec applied = udf.on(columns).spec;
    return then(planner -> planner.transform(applied, Mode.MAP));
  }

  /**
   * Joins each row to those that a table function yields for it. Rows from {@code terminate} have
   * NULL input columns. The pyarrow form sees whole batches, so its rows replace the input.
   */
  public Pipeline lateral(Udf udf, String... columns) {
    UdfSpec applied = udf.on(columns).spec;
    return then(planner -> planner.transform(applied, Mode.TABLE));
  }

  /** Groups the rows by these columns; with none, all rows are one group. */
  public GroupedPipeline groupBy(String... keys) {
    return new GroupedPipeline(this, List.of(keys), false);
  }

  /** The step that suits the function's mode, for programs that learn the mode only at run time. */
  public Pipeline apply(Step step) {
    try {
      return step.applyTo(this);
    } catch (RuntimeException e) {
      abandon();
      step.abandon();
      throw e;
    }
  }

  /** Keeps these columns, in this order. */
  public Pipeline select(String... columns) {
    List<String> names = List.of(columns);
    return then(planner -> planner.select(names));
  }

  public Pipeline drop(String... columns) {
    List<String> names = List.of(columns);
    return then(planner -> planner.drop(names));
  }

  /** Calls {@code more} at the end of each run, on that run's thread, even if the run failed. */
  public Pipeline onFinish(Consumer<JobStats> more) {
    return with(
        new RunOptions(
            options.finish.andThen(more), options.progress, options.wire, options.firstPartition));
  }

  /** Tells {@code more}, on the run's thread, each number of input rows that workers finish. */
  public Pipeline onProgress(LongConsumer more) {
    return with(
        new RunOptions(
            options.finish, options.progress.andThen(more), options.wire, options.firstPartition));
  }

  /** Shows {@code listener}, in place of any other, the bytes of each run. */
  public Pipeline onWire(WireListener listener) {
    return with(new RunOptions(options.finish, options.progress, listener, options.firstPartition));
  }

  /**
   * For a run that is one part of a larger job: its workers' {@code TaskContext.partitionId()}
   * counts from {@code first}, and not from 0.
   */
  public Pipeline partitionsFrom(int first) {
    if (first < 0) {
      throw new SetupException("A partition's number is 0 or more, not " + first + ".");
    }
    return with(new RunOptions(options.finish, options.progress, options.wire, first));
  }

  /** Whether the plan holds a node of this name, such as {@code BatchEvalPython}. */
  public boolean planHas(String node) {
    return plan().has(node);
  }

  /** The plan, with Spark's names for its nodes and the columns that cross. It reads no rows. */
  public String explain() {
    return plan().explain();
  }

  /** What each crossing of these steps sends to Python, in their order. It reads no rows. */
  public List<Transfer> transfers() {
    return planned().transfers();
  }

  /** The columns of the result. It reads no rows. */
  public Schema schema() {
    return new Schema(plan().schema());
  }

  /** All rows. */
  public List<Row> toList() {
    return toList(Row.class);
  }

  /** All rows, as for {@link #stream}. */
  public <T> List<T> toList(Class<T> type) {
    try (Stream<T> rows = stream(type)) {
      return rows.toList();
    }
  }

  /**
   * The rows, computed as they are read: as records, whose components choose columns by name; as
   * {@link Row}s; or as plain values if there is one column. The caller closes the stream.
   */
  public <T> Stream<T> stream(Class<T> type) {
    return RowStream.of(run(), type, bridge.engine.settings.zone(), bridge.allocator());
  }

  /** The rows as Arrow batches, computed as they are read. The caller closes the reader. */
  public ArrowReader toArrow() {
    return ArrowSources.reader(run(), bridge.allocator());
  }

  /** All rows, held in memory for further runs. The caller closes the table. */
  public Table toTable() {
    try (BatchSource rows =
        new Rebatcher(run(), bridge.engine.settings.batch(), bridge.allocator())) {
      return new Table(rows);
    } catch (OutOfMemoryException e) {
      throw Allocators.overLimit(e);
    }
  }

  /** Computes every row, keeps none, and gives their number. */
  public long count() {
    long count = 0;
    try (BatchSource rows = run()) {
      for (Batch batch; (batch = rows.next()) != null; batch.close()) {
        count += batch.rows();
      }
    }
    return count;
  }

  /** This pipeline, as a part of another's run, which the bridge's listeners hear of once. */
  private Pipeline unheard() {
    return with(new RunOptions(stats -> {}, rows -> {}, null, 0));
  }

  private Pipeline with(RunOptions changed) {
    return new Pipeline(bridge, sources, steps, changed);
  }

  Pipeline then(Consumer<Planner> step) {
    return new Pipeline(bridge, sources, steps.andThen(step), options);
  }

  /** This pipeline, answerable also for the sources of {@code other}, which a step of it reads. */
  Pipeline alsoReading(Pipeline other) {
    List<Source> both = Stream.concat(sources.stream(), other.sources.stream()).toList();
    return new Pipeline(bridge, both, steps, options);
  }

  Node plan() {
    return planned().plan();
  }

  private Planner planned() {
    Planner planner = new Planner(bridge.engine, sources.get(0).scan());
    steps.accept(planner);
    return planner;
  }

  void abandon() {
    sources.forEach(Source::abandon);
  }

  private BatchSource run() {
    Job job = bridge.engine.newJob().fromPartition(options.firstPartition);
    job.meter().onRowsDone = options.progress;
    job.meter().tap = options.wire == null ? null : options.wire::bytes;
    try {
      long start = System.nanoTime();
      Node plan = plan();
      job.meter().startUpNanos += System.nanoTime() - start;
      return new Run(plan.open(job), job.meter(), options.finish);
    } catch (Throwable e) {
      abandon();
      options.finish.accept(Run.stats(job.meter(), 0, Duration.ZERO));
      throw e;
    }
  }
}
