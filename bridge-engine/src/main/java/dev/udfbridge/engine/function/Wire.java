package dev.udfbridge.engine.function;

import dev.udfbridge.core.protocol.Init;
import dev.udfbridge.core.schema.ArrowFields;
import dev.udfbridge.types.DataType;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * The columns of one input that cross, each once. A position past the input's columns stands for
 * the result of an earlier function in the same crossing.
 */
public final class Wire {
  private final List<Field> input;
  private final List<Integer> columns = new ArrayList<>();

  public Wire(List<Field> input, List<Bound> functions) {
    this.input = input;
    functions.forEach(function -> function.columns().forEach(column -> add(column.index())));
  }

  /** Makes a column cross, and gives its position among those that do. */
  public int add(int column) {
    if (column >= input.size()) {
      return columns.size() + column - input.size();
    }
    if (!columns.contains(column)) {
      columns.add(column);
    }
    return columns.indexOf(column);
  }

  public List<Init.Argument> arguments(Bound function) {
    return function.columns().stream()
        .map(column -> new Init.Argument(add(column.index()), column.keyword()))
        .toList();
  }

  public int[] columns() {
    return columns.stream().mapToInt(Integer::intValue).toArray();
  }

  public DataType.Struct type() {
    return ArrowFields.typeOf(columns.stream().map(input::get).toList());
  }

  /** Such as {@code mask(email) AS masked}, where {@code names} are what its positions mean. */
  public static String show(Bound function, List<String> names, String result) {
    String call =
        function.columns().stream()
            .map(c -> (c.keyword() == null ? "" : c.keyword() + "=") + names.get(c.index()))
            .collect(Collectors.joining(", ", function.name() + "(", ")"));
    return function.type().returnsTable() ? call : call + " AS " + result;
  }

  @Override
  public String toString() {
    return type().members().toString();
  }
}
