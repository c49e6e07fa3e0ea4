package dev.udfbridge.spark;

import dev.udfbridge.Bridge;
import dev.udfbridge.Pipeline;
import dev.udfbridge.Step;
import java.io.Serializable;
import java.util.List;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.sql.types.StructType;

/**
 * A step with all that another JVM needs to plan it.
 *
 * @param tables its input, or a cogroup's two
 * @param addsColumn whether the result is the input's rows, each with one new value
 */
record Work(Step step, Code code, List<Layout> tables, boolean addsColumn) implements Serializable {

  /** The step over all columns of these tables. */
  static Work of(Step step, Code code, List<StructType> tables) {
    return new Work(step, code, tables.stream().map(Layout::ofAll).toList(), false);
  }

  /** The same work over only its arguments, where the mode allows that. */
  Work narrowed(Pool.Loan loan) {
    StructType table = tables.get(0).table();
    return code.install(step, loan)
        .argumentsAmong(List.of(table.fieldNames()), loan.bridge())
        .map(arguments -> new Work(step, code, List.of(Layout.ofArguments(table, arguments)), true))
        .orElse(this);
  }

  /** The same work over each table's {@link Layout#outline}. */
  Work outline() {
    return new Work(step, code, tables.stream().map(Layout::outline).toList(), addsColumn);
  }

  /** The step over one source for each table. */
  Pipeline pipeline(Pool.Loan loan, List<Pipeline> inputs) {
    Step here = code.install(step, loan);
    Step sorted = here.isGrouped(loan.bridge()) ? here.alreadySorted() : here;
    return inputs.get(0).apply(inputs.size() == 1 ? sorted : sorted.with(inputs.get(1)));
  }

  boolean isGrouped(Pool.Loan loan) {
    return code.install(step, loan).isGrouped(loan.bridge());
  }

  /** Plans the step over no rows. Empty vectors hold no memory, so they need no closing. */
  Schema result(Pool.Loan loan) {
    Bridge bridge = loan.bridge();
    List<Pipeline> inputs =
        tables.stream()
            .map(table -> Columns.toArrow(table.sent(), loan.options().zone()))
            .map(schema -> bridge.from(VectorSchemaRoot.create(schema, bridge.allocator())))
            .toList();
    return pipeline(loan, inputs).schema();
  }

  /** A {@link #result} in Spark's terms. */
  StructType columns(Schema result) {
    return Columns.toSpark(result, tables.get(0).sent(), addsColumn);
  }
}
