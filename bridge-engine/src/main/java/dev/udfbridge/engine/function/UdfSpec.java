package dev.udfbridge.engine.function;

import dev.udfbridge.Mode;
import dev.udfbridge.Serializer;
import dev.udfbridge.types.DataType;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A function as its caller named it. What is null here, only Python can say. */
public record UdfSpec(
    ModuleSpec module,
    String name,
    @Nullable Object factoryArguments,
    @Nullable Mode mode,
    @Nullable DataType returns,
    @Nullable Serializer serializer,
    List<Given> arguments)
    implements Serializable {

  /** A column, or else a constant; under a keyword, or else by position. */
  public record Given(@Nullable String column, @Nullable Object constant, @Nullable String keyword)
      implements Serializable {}

  public UdfSpec(ModuleSpec module, String name, @Nullable Object factoryArguments) {
    this(module, name, factoryArguments, null, null, null, List.of());
  }

  public UdfSpec withMode(Mode value) {
    return new UdfSpec(module, name, factoryArguments, value, returns, serializer, arguments);
  }

  public UdfSpec withReturns(DataType type) {
    return new UdfSpec(module, name, factoryArguments, mode, type, serializer, arguments);
  }

  public UdfSpec withSerializer(Serializer value) {
    return new UdfSpec(module, name, factoryArguments, mode, returns, value, arguments);
  }

  public UdfSpec withArguments(Stream<Given> all) {
    return new UdfSpec(module, name, factoryArguments, mode, returns, serializer, all.toList());
  }

  /** This function, with these columns before any other argument that is given by position. */
  public UdfSpec startingWith(List<String> columns) {
    Stream<Given> first = columns.stream().map(column -> new Given(column, null, null));
    return withArguments(Stream.concat(first, arguments.stream()));
  }

  /** This function on the workers of {@code other}. */
  public UdfSpec in(ModuleSpec other) {
    return new UdfSpec(other, name, factoryArguments, mode, returns, serializer, arguments);
  }

  @Override
  public String toString() {
    return name;
  }
}
