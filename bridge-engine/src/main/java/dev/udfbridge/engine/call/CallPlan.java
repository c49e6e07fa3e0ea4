package dev.udfbridge.engine.call;

import dev.udfbridge.Mode;
import dev.udfbridge.core.schema.ArrowFields;
import dev.udfbridge.core.schema.ColumnNames;
import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.core.vector.Normalizer;
import dev.udfbridge.engine.Engine;
import dev.udfbridge.engine.function.Bound;
import dev.udfbridge.engine.function.Commands;
import dev.udfbridge.engine.function.Description;
import dev.udfbridge.engine.function.UdfSpec;
import dev.udfbridge.engine.function.Wire;
import dev.udfbridge.engine.run.Task;
import dev.udfbridge.error.SetupException;
import dev.udfbridge.error.Site;
import dev.udfbridge.error.ValueException;
import dev.udfbridge.types.DataType;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * A row, scalar or iterator function, settled for calls that each bring their own rows.
 *
 * @param columns which of the input's columns cross
 * @param arguments the canonical fields of those
 * @param guarded whether the results are followed by a column with each row's error
 */
public record CallPlan(
    Bound function, Task task, int[] columns, List<Field> arguments, boolean guarded) {

  /** With {@code guard}, it is guarded where that can be: for a row function on our own worker. */
  public static CallPlan of(
      Engine engine, UdfSpec udf, Description description, List<Field> input, boolean guard) {
    if (!description.answersEachRow()) {
      throw new SetupException(
          "%s is a %s function, but only row, scalar and iterator functions give a result for each row. Run it in a pipeline, or set its mode."
              .formatted(udf, description.mode()));
    }
    Bound function = Bound.of(udf, description, ColumnNames.of(input), List.of());
    Wire wire = new Wire(input, List.of(function));
    Commands.Call call = new Commands.Call(function, wire.arguments(function), udf.name());
    boolean guarded = guard && description.mode() == Mode.ROW && !engine.settings.stock();
    Map<String, String> conf = guarded ? Map.of(Commands.OUTCOMES, "true") : Map.of();
    Task task = engine.catalog.commands.running(List.of(call), List.of(wire.type()), conf);
    List<Field> arguments = ArrowFields.of(wire.type(), engine.settings.zone());
    return new CallPlan(function, task, wire.columns(), arguments, guarded);
  }

  /** The result's own field. */
  public Field result() {
    return task.results().get(0);
  }

  Site site() {
    return new Site(function.name(), function.mode().toString());
  }

  /** The misfit of a value in Java, as this function's failure at {@code row}. */
  ValueException at(long row, ValueException misfit) {
    return new ValueException(site().atRows(row, 1), misfit.problem());
  }

  /** The canonical form of arguments from {@code firstRow} on. The caller closes the result. */
  public Batch normalized(Normalizer normalizer, Batch given, long firstRow) {
    try {
      return normalizer.apply(given);
    } catch (ValueException misfit) {
      throw misfit.row() < 0
          ? new ValueException(site().atRows(firstRow, given.rows()), misfit.problem())
          : at(firstRow + misfit.row(), misfit);
    }
  }

  /** Columns for arguments that are given by position. */
  public static DataType.Struct numbered(List<DataType> types) {
    return new DataType.Struct(
        IntStream.range(0, types.size())
            .mapToObj(i -> new DataType.Member("argument" + (i + 1), types.get(i)))
            .toList());
  }
}
