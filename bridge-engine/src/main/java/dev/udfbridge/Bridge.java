package dev.udfbridge;

import dev.udfbridge.core.pool.WorkerPool;
import dev.udfbridge.core.schema.ArrowFields;
import dev.udfbridge.core.value.JavaRows;
import dev.udfbridge.core.vector.ArrowSources;
import dev.udfbridge.core.vector.BatchLimit;
import dev.udfbridge.core.vector.BatchSource;
import dev.udfbridge.engine.Engine;
import dev.udfbridge.engine.call.Binding;
import dev.udfbridge.engine.call.Calls;
import dev.udfbridge.engine.call.Invoker;
import dev.udfbridge.engine.call.Shape;
import dev.udfbridge.engine.plan.Source;
import dev.udfbridge.engine.step.JdbcRows;
import dev.udfbridge.error.SetupException;
import dev.udfbridge.types.DataType;
import java.sql.ResultSet;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * The front door: a pool of Python workers, and the start of every {@link Pipeline}. Thread-safe;
 * make one and keep it. Workers start when first needed, and end when the bridge is closed or the
 * JVM dies.
 *
 * <pre>{@code
 * try (Bridge bridge = Bridge.builder().build()) {
 *   Udf shout = PythonModule.source("def shout(value: str) -> str: return value.upper()").udf("shout");
 *   List<Row> rows = bridge.from(List.of("a", "b"), String.class).withColumn("loud", shout).toList();
 * }
 * }</pre>
 */
public final class Bridge implements AutoCloseable {
  final Engine engine;
  final Calls calls;

  Bridge(Engine engine) {
    this.engine = engine;
    this.calls = new Calls(engine);
  }

  public static BridgeBuilder builder() {
    return new BridgeBuilder();
  }

  /** Where this bridge's vectors live. Input that was made with it is taken without a copy. */
  public BufferAllocator allocator() {
    return engine.allocator;
  }

  /**
   * Records, whose components are the columns, in snake_case. Any other class, such as {@code
   * String}, gives one column called {@code value}. Each run iterates anew.
   */
  public <T> Pipeline from(Iterable<? extends T> records, Class<T> type) {
    return from(Source.repeatable(() -> records(records.iterator(), type), schemaOf(type)));
  }

  /**
   * As {@link #from(Iterable, Class)}, but it can run only once, and that run closes the stream.
   */
  public <T> Pipeline from(Stream<? extends T> records, Class<T> type) {
    return from(Source.once(records(records.iterator(), type), records::close));
  }

  /** Rows of Java values for columns given in DDL, such as {@code name string, age int}. */
  public Pipeline fromRows(String columns, Iterable<? extends List<?>> rows) {
    if (!(DataType.parse(columns) instanceof DataType.Struct struct)) {
      throw new SetupException(
          "\"%s\" names no columns. Write it as \"name type, name type\".".formatted(columns));
    }
    return from(
        Source.repeatable(
            () ->
                JavaRows.rows(
                    rows.iterator(), struct, limit(), engine.settings.zone(), engine.allocator),
            ArrowFields.of(struct, engine.settings.zone())));
  }

  /**
   * The rows of a query, read as they are needed. The pipeline can run only once, and that run
   * closes the result set, but not its statement or connection.
   *
   * @throws SetupException if a column has a type that cannot cross
   */
  public Pipeline from(ResultSet rows) {
    JdbcRows jdbc = new JdbcRows(rows);
    return from(
        Source.once(
            JavaRows.rows(jdbc, jdbc.columns(), limit(), engine.settings.zone(), engine.allocator),
            jdbc::close));
  }

  /** Arrow batches. The pipeline can run only once, and that run closes the reader. */
  public Pipeline from(ArrowReader batches) {
    return from(Source.once(ArrowSources.of(batches, engine.allocator), () -> {}));
  }

  /** One Arrow batch, which stays the caller's and must not change while a run reads it. */
  public Pipeline from(VectorSchemaRoot batch) {
    var fields = batch.getSchema().getFields();
    return from(
        Source.repeatable(() -> ArrowSources.of(fields, List.of(batch), engine.allocator), fields));
  }

  /** The rows of a table, which stays the caller's. */
  public Pipeline from(Table table) {
    return from(Source.repeatable(table::open, table.schema().getFields()));
  }

  private Pipeline from(Source source) {
    return new Pipeline(this, source);
  }

  /**
   * Loads a function on every worker now, so that the first job does not wait for them.
   *
   * @throws SetupException if it does not load
   */
  public void warmUp(Udf udf) {
    engine.catalog.warmUp(udf.spec);
  }

  /**
   * The mode that a function would run in: as set on it, else from its decorator and hints.
   *
   * @throws SetupException if it does not load
   */
  public Mode modeOf(Udf udf) {
    return engine.catalog.describe(udf.spec).mode();
  }

  /**
   * The public functions that a module itself defines or registers, in its order.
   *
   * @throws SetupException if it does not load
   */
  public List<Udf> functionsIn(PythonModule module) {
    return engine.catalog.namesIn(module.spec).stream().map(module::udf).toList();
  }

  /**
   * A function's mode, return type and parameters.
   *
   * @throws SetupException if it does not load
   */
  public Signature signatureOf(Udf udf) {
    return Signature.of(udf.spec, engine.catalog.describe(udf.spec));
  }

  /**
   * A function for Arrow batches whose columns, of these types, are its first arguments. It has
   * workers of its own. The caller closes it.
   *
   * @throws SetupException if it does not load, or cannot take that many arguments
   */
  public BatchFunction batchFunction(Udf udf, List<DataType> argumentTypes) {
    return new BatchFunction(calls, udf.spec, argumentTypes);
  }

  /** As {@link #function(Udf, Class, Class, CallOptions)}, with the default options. */
  public <I, O> UdfFunction<I, O> function(Udf udf, Class<I> input, Class<O> output) {
    return function(udf, input, output, CallOptions.defaults());
  }

  /**
   * A row, scalar or iterator function as a thread-safe Java object, with workers of its own. The
   * caller closes it, or leaves that to the bridge.
   *
   * @param input the one argument; or a record, whose components are matched with the parameters by
   *     name. A record goes in whole where the only required parameter is named like none of them.
   * @param output the result, which also gives the return type where Python declares none
   * @throws SetupException if it does not load, or the types cannot fit
   */
  public <I, O> UdfFunction<I, O> function(
      Udf udf, Class<I> input, Class<O> output, CallOptions options) {
    return new UdfFunction<>(
        new Invoker(calls, udf.spec, Shape.of(input, output), options.values, /* lazy= */ false));
  }

  /** As {@link #bind(Class, PythonModule, CallOptions)}, with the default options. */
  public <T> T bind(Class<T> type, PythonModule module) {
    return bind(type, module, CallOptions.defaults());
  }

  /**
   * A thread-safe implementation of an interface. Each abstract method calls the function of its
   * name in snake_case, with its arguments in order; one that returns a {@code CompletableFuture}
   * does not wait. Each method has workers of its own, which start at its first call. They end with
   * the bridge, or on {@code close} if the interface extends {@link AutoCloseable}.
   *
   * @throws SetupException if a function is missing, or cannot fit its method
   */
  public <T> T bind(Class<T> type, PythonModule module, CallOptions options) {
    return Binding.of(calls, type, module.spec, options.values);
  }

  /**
   * Runs a module's code, and what it imports, as it now stands on disk: in later pipelines, and in
   * open {@link #function}s and {@link #bind}ings. Calls that were already made finish on the old
   * workers.
   *
   * @throws SetupException if the new code does not load or fit. Then every open function goes on
   *     with the workers that it has.
   */
  public void reload(PythonModule module) {
    engine.catalog.commands.launches.renew(
        module.spec,
        () ->
            Invoker.reload(
                calls.invokers().stream().filter(each -> each.runs(module.spec)).toList()),
        engine.pool::retire);
  }

  /** Tells {@code listener} of every later job and call. */
  public void addListener(BridgeListener listener) {
    engine.listeners.add(listener);
  }

  /** What the workers are doing now. Cheap enough for a gauge. */
  public PoolStats poolStats() {
    WorkerPool.Counts counts = engine.pool.counts();
    int queued = calls.invokers().stream().mapToInt(Invoker::queued).sum();
    return new PoolStats(counts.lent(), counts.idle(), counts.started(), counts.waiting(), queued);
  }

  private <T> BatchSource records(Iterator<? extends T> records, Class<T> type) {
    return JavaRows.records(records, type, limit(), engine.settings.zone(), engine.allocator);
  }

  private <T> List<Field> schemaOf(Class<T> type) {
    try (BatchSource empty = records(Collections.emptyIterator(), type)) {
      return empty.schema();
    }
  }

  private BatchLimit limit() {
    return engine.settings.batch();
  }

  /**
   * Ends every worker. A job that is still running fails with a {@link
   * dev.udfbridge.error.CancelledException}; its result must still be closed to free its memory.
   */
  @Override
  public void close() {
    calls.close();
    engine.pool.close();
    // Our own allocator is left open: it holds nothing itself, and results may outlive the bridge.
  }
}
