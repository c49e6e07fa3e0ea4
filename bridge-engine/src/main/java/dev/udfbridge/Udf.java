package dev.udfbridge;

import dev.udfbridge.error.SetupException;
import dev.udfbridge.types.DataType;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A Python function, and how to call it. Immutable: each method returns a changed copy. What is not
 * set here comes from the function's decorator and type hints.
 */
public final class Udf implements Serializable {
  final PythonModule module;
  final String name;
  final @Nullable Object factoryArguments;
  @Nullable Mode mode;
  @Nullable DataType returns;
  @Nullable Serializer serializer;
  List<Argument> arguments = List.of();

  Udf(PythonModule module, String name, @Nullable Object factoryArguments) {
    this.module = module;
    this.name = name;
    this.factoryArguments = factoryArguments;
  }

  public String name() {
    return name;
  }

  public Udf mode(Mode value) {
    Udf copy = copy();
    copy.mode = value;
    return copy;
  }

  /**
   * The return type in Spark's DDL, such as {@code double} or {@code a int, b string}.
   *
   * @throws SetupException if the text is no type
   */
  public Udf returns(String ddl) {
    return returns(DataType.parse(ddl));
  }

  public Udf returns(DataType type) {
    Udf copy = copy();
    copy.returns = type;
    return copy;
  }

  /** For a row or table function. The default is Arrow where pyarrow is installed. */
  public Udf serializer(Serializer value) {
    Udf copy = copy();
    copy.serializer = value;
    return copy;
  }

  /** The columns that are the function's arguments, or that make up its frame. */
  public Udf on(String... columns) {
    return with(Arrays.stream(columns).map(Argument::column).toArray(Argument[]::new));
  }

  /**
   * Adds arguments. If none is given by position and none is a column, the parameters' names choose
   * the columns, and a frame has them all.
   */
  public Udf with(Argument... more) {
    Udf copy = copy();
    copy.arguments = Stream.concat(arguments.stream(), Arrays.stream(more)).toList();
    return copy;
  }

  /** This function, with these columns before any other argument that is given by position. */
  Udf startingWith(List<String> columns) {
    Udf copy = copy();
    copy.arguments =
        Stream.concat(columns.stream().map(Argument::column), arguments.stream()).toList();
    return copy;
  }

  private Udf copy() {
    return in(module);
  }

  /** A copy that runs on the workers of {@code other}. */
  Udf in(PythonModule other) {
    Udf copy = new Udf(other, name, factoryArguments);
    copy.mode = mode;
    copy.returns = returns;
    copy.serializer = serializer;
    copy.arguments = arguments;
    return copy;
  }

  @Override
  public String toString() {
    return name;
  }
}
