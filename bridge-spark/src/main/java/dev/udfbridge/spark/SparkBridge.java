package dev.udfbridge.spark;

import dev.udfbridge.Step;
import dev.udfbridge.Udf;
import dev.udfbridge.error.SetupException;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/**
 * Runs Python functions on the rows of a Spark dataset. Spark partitions and sorts; the engine runs
 * each partition. Thread-safe, cheap to make, and with nothing to close.
 *
 * <p>Each method loads the function on the driver, to learn its result's columns, and throws a
 * {@link SetupException} if that fails. It reads no rows. The session's settings and the function's
 * files are taken as they are at that moment.
 *
 * <pre>{@code
 * SparkBridge python = SparkBridge.of(spark);
 * PythonModule code = PythonModule.file(Path.of("udfs.py"));
 * Dataset<Row> masked = python.withColumn(orders, "masked", code.udf("mask_email"), "email");
 * Dataset<Row> fits = python.apply(orders, Step.of(code.udf("fit")).groupBy(List.of("customer")));
 * }</pre>
 */
public final class SparkBridge {
  private final JavaSparkContext context;
  private final Bill bill;
  private final List<String> files;

  private SparkBridge(JavaSparkContext context, Bill bill, List<String> files) {
    this.context = context;
    this.bill = bill;
    this.files = files;
  }

  /** A bridge with a new {@link #bill}. All bridges share the executors' workers. */
  public static SparkBridge of(SparkSession spark) {
    Pool.closeWith(spark.sparkContext());
    return new SparkBridge(
        JavaSparkContext.fromSparkContext(spark.sparkContext()),
        new Bill(spark.sparkContext()),
        List.of());
  }

  /**
   * A bridge with the same bill, which also sends these files. The {@code .py} files in and below
   * the module's folder always travel.
   *
   * @param globs relative to that folder, such as {@code model.pkl} or {@code data/**}
   */
  public SparkBridge withFiles(String... globs) {
    return new SparkBridge(context, bill, Stream.concat(files.stream(), Stream.of(globs)).toList());
  }

  /** As {@link dev.udfbridge.Pipeline#withColumn}. */
  public Dataset<Row> withColumn(Dataset<Row> rows, String name, Udf udf, String... columns) {
    Consumer<Work> check =
        work -> {
          if (!work.addsColumn()) {
            throw new SetupException(
                "withColumn takes row, scalar and iterator functions, and %s is none of those. Use apply or cogroup, or set its mode."
                    .formatted(udf));
          }
        };
    return run(List.of(rows), Step.of(udf.on(columns)).as(name), check);
  }

  /** Runs a function in any mode but a cogroup, as {@link dev.udfbridge.Pipeline#apply} does. */
  public Dataset<Row> apply(Dataset<Row> rows, Step step) {
    return run(List.of(rows), step, work -> {});
  }

  /** Runs a cogroup. Both tables have the step's keys. */
  public Dataset<Row> cogroup(Dataset<Row> first, Dataset<Row> second, Step step) {
    return run(List.of(first, second), step, work -> {});
  }

  /** What the tasks of this bridge's datasets have done so far. */
  public Bill bill() {
    return bill;
  }

  private Dataset<Row> run(List<Dataset<Row>> tables, Step step, Consumer<Work> check) {
    Options options = Options.of(tables.get(0).sparkSession());
    List<StructType> inputs = tables.stream().map(Dataset::schema).toList();
    Work all = Work.of(step, Code.of(step, files, context), inputs);
    try (Pool.Loan loan = Pool.borrow(options.onDriver(context.getConf()))) {
      Work work = all.narrowed(loan);
      check.accept(work);
      Schema result = work.result(loan);
      Partitions partitions =
          work.isGrouped(loan)
              ? Partitions.grouped(tables, step)
              : new Partitions(tables.get(0), false);
      var task = new PartitionTask(work, partitions.nested(), work.columns(result), options, bill);
      return Catalyst.mapPartitions(partitions.rows(), task)
          .select(
              task.isPacked()
                  ? Output.ofPacked(work.outline().result(loan), result, inputs.get(0))
                  : Output.ofEngine(task.result()));
    }
  }
}
