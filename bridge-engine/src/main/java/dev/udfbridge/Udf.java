package dev.udfbridge;

import dev.udfbridge.engine.function.Code;
import dev.udfbridge.engine.function.UdfSpec;
import dev.udfbridge.error.SetupException;
import dev.udfbridge.types.DataType;
import java.io.Serializable;
import java.util.Arrays;
import java.util.stream.Stream;

/**
 * A Python function, and how to call it. Immutable: each method returns a changed copy. What is not
 * set here comes from the function's decorator and type hints.
 */
public final class Udf implements Serializable {
  final UdfSpec spec;

  Udf(UdfSpec spec) {
    this.spec = spec;
  }

  /** Its name in Python. */
  public String name() {
    return spec.name();
  }

  /** How it is called. */
  public Udf mode(Mode value) {
    return new Udf(spec.withMode(value));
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
    return new Udf(spec.withReturns(type));
  }

  /** For a row or table function. The default is Arrow where pyarrow is installed. */
  public Udf serializer(Serializer value) {
    return new Udf(spec.withSerializer(value));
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
    var added = Arrays.stream(more).map(argument -> argument.given);
    return new Udf(spec.withArguments(Stream.concat(spec.arguments().stream(), added)));
  }

  /** Source text that runs with this function's Python, variables, working folder and root. */
  public PythonModule companion(String source) {
    return new PythonModule(spec.module().withCode(new Code.Text(source)));
  }

  @Override
  public String toString() {
    return name();
  }
}
