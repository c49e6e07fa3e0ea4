package dev.udfbridge.spark;

import dev.udfbridge.Bridge;
import dev.udfbridge.Pipeline;
import dev.udfbridge.Step;
import java.io.Serializable;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;

/**
 * A step with all that another JVM needs to plan it.
 *
 * @param tables the columns of its input, or of a cogroup's two
 */
record Work(Step step, Code code, List<StructType> tables) implements Serializable {

  /** The step over one reader for each table. A run of it closes them. */
  Pipeline pipeline(Pool.Loan loan, List<? extends ArrowReader> inputs) {
    Bridge bridge = loan.bridge();
    Step here = code.install(step, loan);
    Step sorted = here.isGrouped(bridge) ? here.alreadySorted() : here;
    Step whole = inputs.size() == 1 ? sorted : sorted.with(bridge.from(inputs.get(1)));
    return bridge.from(inputs.get(0)).apply(whole);
  }

  boolean isGrouped(Pool.Loan loan) {
    return code.install(step, loan).isGrouped(loan.bridge());
  }

  /** Plans the step over no rows. */
  StructType resultColumns(Pool.Loan loan) {
    List<RowBatches> inputs =
        IntStream.range(0, tables.size())
            .mapToObj(table -> reader(table, Collections.emptyIterator(), loan))
            .toList();
    try {
      return Columns.toSpark(pipeline(loan, inputs).schema(), tables.get(0));
    } finally {
      inputs.forEach(RowBatches::close);
    }
  }

  /** The caller closes the reader. */
  RowBatches reader(int table, Iterator<InternalRow> rows, Pool.Loan loan) {
    Options options = loan.options();
    var schema = Columns.toArrow(tables.get(table), options.zone());
    return new RowBatches(rows, schema, options, loan.bridge().allocator());
  }
}
