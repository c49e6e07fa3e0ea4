package dev.udfbridge.engine.call;

import dev.udfbridge.core.schema.ColumnNames;
import dev.udfbridge.core.value.JavaRows;
import dev.udfbridge.engine.function.Description;
import dev.udfbridge.engine.function.UdfSpec;
import dev.udfbridge.error.ValueException;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The Java side of a typed function.
 *
 * @param parameters the types of its arguments
 * @param spread whether an input is an array of all the arguments, as a method's is, or the only
 *     one
 */
public record Shape(List<Type> parameters, Type result, boolean spread) {
  /** One column of the input: its Java type, and how to get its value from an input. */
  record Part(String name, Type type, Function<@Nullable Object, @Nullable Object> value) {}

  public static Shape of(Class<?> input, Class<?> output) {
    return new Shape(List.of(input), output, false);
  }

  /** Whether the input is a record whose components are the arguments. */
  boolean isByName(UdfSpec udf, Description description) {
    if (spread || !(parameters.get(0) instanceof Class<?> type) || !type.isRecord()) {
      return false;
    }
    List<Description.Parameter> all = description.parameters();
    if (all == null || udf.arguments().stream().anyMatch(argument -> argument.column() != null)) {
      return true;
    }
    List<String> required =
        all.stream()
            .filter(each -> each.kind().equals("positional") && !each.hasDefault())
            .map(Description.Parameter::name)
            .filter(
                name -> udf.arguments().stream().noneMatch(given -> name.equals(given.keyword())))
            .toList();
    long constants = udf.arguments().stream().filter(given -> given.keyword() == null).count();
    return constants == 0
        && (required.size() != 1 || ColumnNames.find(componentNames(), required.get(0)) >= 0);
  }

  List<Part> byPosition() {
    return IntStream.range(0, parameters.size())
        .mapToObj(
            i ->
                new Part(
                    "argument" + (i + 1),
                    parameters.get(i),
                    input -> spread ? ((Object[]) Objects.requireNonNull(input))[i] : input))
        .toList();
  }

  List<Part> byName() {
    return components().stream()
        .map(each -> new Part(each.column(), each.type(), input -> read(each, input)))
        .toList();
  }

  private List<String> componentNames() {
    return components().stream().map(JavaRows.Component::column).toList();
  }

  private List<JavaRows.Component> components() {
    return JavaRows.componentsOf((Class<?>) parameters.get(0));
  }

  private static @Nullable Object read(JavaRows.Component component, @Nullable Object record) {
    if (record == null) {
      throw new ValueException("The input record is null. Leave it out.");
    }
    try {
      return component.accessor().apply(record);
    } catch (RuntimeException e) {
      throw new ValueException(
          "The accessor of %s threw %s. Mend the record.".formatted(component.column(), e));
    }
  }
}
