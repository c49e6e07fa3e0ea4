package dev.udfbridge.lab;

import dev.udfbridge.Bridge;
import dev.udfbridge.Mode;
import dev.udfbridge.Signature;
import dev.udfbridge.core.vector.BatchSource;
import org.jspecify.annotations.Nullable;

/**
 * Compares two results as Spark's {@code exceptAll} does, in both directions. Order does not count
 * and duplicates do; NULL equals NULL, NaN equals NaN, and numbers are equal by value whatever
 * their type. Columns match by position. Results of any size are compared in bounded memory.
 */
public final class Comparison {
  private static final int MOST_SHOWN = 10_000;

  private final Workload left;
  private final Workload right;
  private final @Nullable String sql;
  private String leftLabel;
  private String rightLabel;
  private int digits;
  private int examples = 20;

  private Comparison(Workload left, Workload right, @Nullable String sql) {
    this.left = left;
    this.right = right;
    this.sql = sql;
    this.leftLabel = left.udf.name();
    this.rightLabel = right.udf.name();
  }

  /** Two jobs, such as {@code job} and {@code job.function(other)} or {@code job.worker(kind)}. */
  public static Comparison of(Workload left, Workload right) {
    return new Comparison(left, right, null);
  }

  /**
   * A job and DuckDB's SQL: an expression in the function's place, or a whole query over the tables
   * {@code input} and {@code second}. The SQL's result is held in memory.
   */
  public static Comparison withSql(Workload left, String sql) {

    return new Comparison(left, left, sql).labels(left.udf.name(), "SQL");
  }

  /** What the report calls the two sides. Default: the functions' names. */
  public Comparison labels(String first, String second) {
    leftLabel = first;
    rightLabel = second;
    return this;
  }

  /** Rounds floats to so many significant digits before comparing. Default: they must be exact. */
  public Comparison significantDigits(int count) {
    digits = Limits.within(count, 1, 17, "The number of significant digits");
    return this;
  }

  /** How many differing rows to list for each side, up to 10,000. Default: 20. */
  public Comparison examples(int count) {
    examples = Limits.within(count, 0, MOST_SHOWN, "The number of rows to show");
    return this;
  }

  /** Runs both sides once. If either fails, so does this, with that side's exception. */
  public ComparisonReport run() {
    // Two bridges, as each open result holds a worker.
    try (Bridge first = left.builder().build();
        Bridge second = right.builder().allocator(first.allocator()).build();
        Inputs leftInputs = new Inputs(left, first);
        Inputs rightInputs = new Inputs(right, second);
        BatchSource theirs = rightRows(rightInputs, first.signatureOf(left.udf));
        BatchSource ours = result(left, leftInputs)) {
      var grouping = left.grouping(first.allocator());
      return new RowDiff(grouping, first.allocator(), new Canonical(digits), examples)
          .between(new RowDiff.Rows(leftLabel, ours), new RowDiff.Rows(rightLabel, theirs));
    }
  }

  private BatchSource rightRows(Inputs inputs, Signature original) {
    return sql == null
        ? result(right.inPlaceOf(original, inputs.bridge), inputs)
        : BuiltIn.run(BuiltIn.of(sql, left, inputs).whole(), inputs.sources, inputs.bridge);
  }

  private static BatchSource result(Workload workload, Inputs inputs) {
    Mode mode = inputs.bridge.modeOf(workload.udf);
    return Inputs.open(inputs.job(workload.named(mode, inputs.columns())), inputs.bridge);
  }
}
