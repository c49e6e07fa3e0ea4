package dev.udfbridge.benchmarks.grid;

import dev.udfbridge.Bridge;
import dev.udfbridge.JobStats;
import dev.udfbridge.Pipeline;
import dev.udfbridge.PythonModule;
import dev.udfbridge.Step;
import dev.udfbridge.Table;
import dev.udfbridge.UdfFunction;
import dev.udfbridge.duckdb.DataFiles;
import dev.udfbridge.duckdb.ReadOptions;
import dev.udfbridge.duckdb.SqlFunctions;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.Callable;
import org.apache.arrow.util.AutoCloseables;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;

/** Makes a cell's job on the interface that it names. Closing frees what the jobs so far hold. */
final class Jobs implements AutoCloseable {
  record Order(String url, long quantity, double price) {}

  record Labelled(String result) {}

  private final Bridge bridge;
  private final PythonModule module;
  private final Deque<AutoCloseable> held = new ArrayDeque<>();
  private volatile @Nullable JobStats last;

  Jobs(Bridge bridge, PythonModule module) {
    this.bridge = bridge;
    this.module = module;
  }

  Job open(Cell cell) throws SQLException {
    return switch (cell.source()) {
      case "table" -> table(cell);
      case "arrow" -> arrow(cell);
      case "records" -> records(cell);
      case "call" -> call(cell);
      case "jdbc" -> jdbc(cell);
      case "sql" -> sql(cell);
      default -> throw new IllegalArgumentException("No such interface: " + cell.source());
    };
  }

  private Job table(Cell cell) {
    Pipeline job = applied(cell, load(cell, 0));
    return new Job(job::count, job::toArrow);
  }

  private Job arrow(Cell cell) {
    Pipeline input = load(cell, 0);
    Callable<ArrowReader> result = () -> applied(cell, bridge.from(input.toArrow())).toArrow();
    return new Job(() -> drain(result.call()), result);
  }

  private static long drain(ArrowReader batches) throws IOException {
    try (batches) {
      long rows = 0;
      while (batches.loadNextBatch()) {
        rows += batches.getVectorSchemaRoot().getRowCount();
      }
      return rows;
    }
  }

  private Job records(Cell cell) {
    List<Order> orders = read(cell, 0).toList(Order.class);
    Pipeline job = applied(cell, bridge.from(orders, Order.class)).select("result");
    return new Job(
        () -> job.toList(Labelled.class),
        () -> bridge.from(job.toList(Labelled.class), Labelled.class).toArrow());
  }

  private Job call(Cell cell) {
    Long value = read(cell, 0).toList(Long.class).get(0);
    UdfFunction<Long, Long> function =
        hold(bridge.function(cell.udf(module), Long.class, Long.class));
    return new Job(() -> function.apply(value), () -> single(cell, function.apply(value)));
  }

  private Job jdbc(Cell cell) throws SQLException {
    Connection database = connect();
    Callable<Pipeline> job =
        () -> {
          Statement statement = hold(database.createStatement());
          return applied(cell, bridge.from(statement.executeQuery("FROM " + cell.parquet())));
        };
    return new Job(() -> job.call().count(), () -> job.call().toArrow());
  }

  private Job sql(Cell cell) throws SQLException {
    Connection database = connect();
    hold(SqlFunctions.on(database, bridge)).register("f", cell.udf(module));
    String call = "f(" + String.join(", ", cell.arguments()) + ")";
    Statement statement = hold(database.createStatement());
    return new Job(
        () -> statement.executeQuery("SELECT count(" + call + ") FROM " + cell.parquet()).next(),
        () -> {
          String query = "SELECT " + call + " AS result FROM " + cell.parquet();
          return bridge.from(statement.executeQuery(query)).toArrow();
        });
  }

  private Connection connect() throws SQLException {
    return hold(DriverManager.getConnection("jdbc:duckdb:"));
  }

  private ArrowReader single(Cell cell, @Nullable Object value) {
    return bridge.fromRows("result " + cell.returns(), List.of(Arrays.asList(value))).toArrow();
  }

  private Pipeline applied(Cell cell, Pipeline input) {
    Step step = cell.step(module);
    return input
        .apply(cell.inputs().size() == 1 ? step : step.with(load(cell, 1)))
        .onFinish(stats -> last = stats);
  }

  private Pipeline read(Cell cell, int input) {
    String file = cell.inputs().get(input);
    return bridge.from(DataFiles.read(file, ReadOptions.defaults(), bridge.allocator()));
  }

  private Pipeline load(Cell cell, int input) {
    Table table = hold(read(cell, input).toTable());
    return bridge.from(table);
  }

  private <T extends AutoCloseable> T hold(T resource) {
    held.push(resource);
    return resource;
  }

  /** The phases of the last pipeline that ran since this was last called, in milliseconds. */
  String takeBill() {
    StringJoiner phases = new StringJoiner(", ").setEmptyValue("No pipeline ran.");
    JobStats stats = last;
    last = null;
    if (stats != null) {
      stats.bill().forEach((phase, time) -> phases.add(phase + " " + time.toMillis()));
    }
    return phases.toString();
  }

  @Override
  public void close() throws Exception {
    AutoCloseables.close(held);
    held.clear();
  }
}
