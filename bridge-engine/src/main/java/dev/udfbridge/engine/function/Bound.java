package dev.udfbridge.engine.function;

import dev.udfbridge.Mode;
import dev.udfbridge.Serializer;
import dev.udfbridge.engine.run.EvalType;
import dev.udfbridge.engine.run.EvalType.Container;
import dev.udfbridge.engine.run.EvalType.Trait;
import dev.udfbridge.error.SetupException;
import dev.udfbridge.types.DataType;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A function with everything settled: its eval type, its return type and its arguments.
 *
 * @param columns its column arguments, those given by position first
 * @param constants pairs of a position or keyword, and a value
 */
public record Bound(
    UdfSpec udf,
    Mode mode,
    EvalType type,
    DataType returns,
    List<Column> columns,
    List<@Nullable Object[]> constants) {

  /** A column by its position in the step's input. */
  public record Column(int index, @Nullable String keyword) {}

  /** Binds a function to an input with these columns, of which {@code keys} are its group's. */
  public static Bound of(
      UdfSpec udf, Description description, List<String> names, List<Integer> keys) {
    EvalType type = evalType(udf, description);
    List<Column> columns = new Arguments(udf, description, type, names).columns(keys);
    return new Bound(
        udf,
        description.mode(),
        type,
        returns(udf, description, type),
        columns,
        constants(udf, description.takesFrames() || type.has(Trait.PULLS)));
  }

  public String name() {
    return udf.name();
  }

  /** The same function, with its columns at other positions. */
  public Bound withColumns(IntUnaryOperator position) {
    List<Column> moved =
        columns.stream().map(c -> new Column(position.applyAsInt(c.index), c.keyword)).toList();
    return new Bound(udf, mode, type, returns, moved, constants);
  }

  /** Whether both could run in one task. */
  public boolean canShareWith(Bound other) {
    return type.equals(other.type)
        && type.has(Trait.SEVERAL)
        && udf.module().identity().equals(other.udf.module().identity());
  }

  private static EvalType evalType(UdfSpec udf, Description description) {
    Container container =
        switch (description.container()) {
          case "pandas" -> Container.PANDAS;
          case "pyarrow" -> Container.PYARROW;
          default -> rowContainer(udf, description);
        };
    if (udf.serializer() == Serializer.PICKLE && container != Container.PICKLED_ROWS) {
      throw new SetupException(
          "%s is a %s function in %s mode, whose batches travel as Arrow. Only row and table functions can be pickled."
              .formatted(udf, description.container(), description.mode()));
    }
    require(udf, description, "pandas", container == Container.PANDAS);
    require(udf, description, "pyarrow", container != Container.PICKLED_ROWS);
    return EvalType.of(description.mode().toString(), container, description.streamsGroups());
  }

  private static Container rowContainer(UdfSpec udf, Description description) {
    Serializer chosen = udf.serializer() == null ? description.serializer() : udf.serializer();
    boolean arrow =
        chosen == null ? description.packages().contains("pyarrow") : chosen == Serializer.ARROW;
    return arrow ? Container.ARROW_ROWS : Container.PICKLED_ROWS;
  }

  private static void require(UdfSpec udf, Description description, String name, boolean needed) {
    if (needed && !description.packages().contains(name)) {
      throw new SetupException(
          "%s (%s mode) needs %s, which the workers' Python lacks. Run pip install %s there, or name another interpreter."
              .formatted(udf, description.mode(), name, name));
    }
  }

  private static DataType returns(UdfSpec udf, Description description, EvalType type) {
    String example = type.returnsTable() ? "\"id long, score double\"" : "double";
    DataType returns = udf.returns();
    if (returns == null && description.returns() != null) {
      returns = DataType.parse(description.returns());
    }
    if (returns == null) {
      throw new SetupException(
          "The return type of %s (%s mode) is unknown. Declare it, as in --returns %s or Udf.returns, or give it a decorator."
              .formatted(udf, description.mode(), example));
    }
    if (type.returnsTable() && !(returns instanceof DataType.Struct s && !s.members().isEmpty())) {
      throw new SetupException(
          "%s (%s mode) returns rows, so its type must name columns, as in %s; %s does not."
              .formatted(udf, description.mode(), example, returns));
    }
    return returns;
  }

  /** Where the columns arrive as frames or an iterator, constants by position follow those. */
  private static List<@Nullable Object[]> constants(UdfSpec udf, boolean last) {
    List<@Nullable Object[]> constants = new ArrayList<>();
    int position = 0;
    for (UdfSpec.Given argument : udf.arguments()) {
      Object place =
          argument.keyword() == null ? (Object) (last ? 1 << 16 : position++) : argument.keyword();
      if (argument.column() == null) {
        constants.add(new @Nullable Object[] {place, argument.constant()});
      }
    }
    return constants;
  }
}
