package dev.udfbridge.engine.function;

import dev.udfbridge.core.schema.ColumnNames;
import dev.udfbridge.engine.function.Bound.Column;
import dev.udfbridge.engine.function.Description.Parameter;
import dev.udfbridge.engine.run.EvalType;
import dev.udfbridge.engine.run.EvalType.Container;
import dev.udfbridge.engine.run.EvalType.Trait;
import dev.udfbridge.error.SetupException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Chooses a function's columns: those that the caller named, else by its parameters' names. */
final class Arguments {
  private final UdfSpec udf;
  private final Description description;
  private final EvalType type;
  private final List<String> names;

  Arguments(UdfSpec udf, Description description, EvalType type, List<String> names) {
    this.udf = udf;
    this.description = description;
    this.type = type;
    this.names = names;
  }

  /** {@code keys} are the positions of the group's key columns. */
  List<Column> columns(List<Integer> keys) {
    boolean frames = description.takesFrames();
    boolean bundled = frames || type.has(Trait.PULLS);
    boolean named =
        udf.arguments().stream()
            .anyMatch(a -> a.column() != null || (a.keyword() == null && !bundled));
    List<Column> columns = named ? named() : frames ? allBut(List.of()) : inferred(keys, bundled);
    if (bundled && columns.stream().anyMatch(column -> column.keyword() != null)) {
      throw failure("takes its columns together, so none can have a keyword");
    }
    boolean byRow = type.isPickled() || type.container() == Container.ARROW_ROWS;
    if (columns.isEmpty() && !byRow) {
      throw failure("needs at least one column, to know how many rows there are");
    }
    if (named && !bundled) {
      checkCount();
    }
    return columns;
  }

  private List<Column> named() {
    return udf.arguments().stream()
        .filter(argument -> argument.column() != null)
        .sorted(Comparator.comparing(argument -> argument.keyword() != null))
        .map(
            a ->
                new Column(
                    ColumnNames.require(names, Objects.requireNonNull(a.column())), a.keyword()))
        .toList();
  }

  private List<Column> inferred(List<Integer> keys, boolean iterator) {
    List<Parameter> parameters = description.parameters();
    List<Column> all = allBut(keys);
    if (parameters == null
        || (!parameters.isEmpty() && parameters.get(0).kind().equals("varargs"))) {
      return all;
    }
    if (!iterator) {
      return byName(parameters);
    }
    int column = ColumnNames.find(names, parameters.get(0).name());
    if (column < 0 && all.size() != 1) {
      throw failure("takes an iterator, whose name does not say which of " + names + " it holds");
    }
    return column < 0 ? all : List.of(new Column(column, null));
  }

  /** A parameter with a default takes a column only if there is one of its name. */
  private List<Column> byName(List<Parameter> parameters) {
    List<Column> columns = new ArrayList<>();
    Set<String> given = keywords();
    List<String> known = parameters.stream().map(Parameter::name).toList();
    if (!known.containsAll(given)
        && parameters.stream().noneMatch(p -> p.kind().startsWith("var"))) {
      throw new SetupException(
          "%s takes (%s), which does not fit the constants %s. Check their names."
              .formatted(udf, String.join(", ", known), given));
    }
    boolean inOrder = true;
    for (Parameter parameter : parameters) {
      boolean wanted = !parameter.kind().startsWith("var") && !given.contains(parameter.name());
      int column = wanted ? ColumnNames.find(names, parameter.name()) : -1;
      if (column < 0 && wanted && !parameter.hasDefault()) {
        throw failure(
            "has the parameter %s, but the input has no column of that name; it has %s"
                .formatted(parameter.name(), String.join(", ", names)));
      }
      inOrder &= column >= 0 && parameter.kind().equals("positional");
      if (column >= 0) {
        columns.add(new Column(column, inOrder ? null : parameter.name()));
      }
    }
    return columns;
  }

  /** Refuses now what Python would refuse at the first row. */
  private void checkCount() {
    List<Parameter> parameters = description.parameters();
    if (parameters == null || parameters.stream().anyMatch(p -> p.kind().startsWith("var"))) {
      return;
    }
    long given = udf.arguments().stream().filter(argument -> argument.keyword() == null).count();
    long room = parameters.stream().filter(p -> p.kind().equals("positional")).count();
    List<Parameter> rest = parameters.subList((int) Math.min(given, room), parameters.size());
    Set<String> keywords = keywords();
    boolean missing = rest.stream().anyMatch(p -> !p.hasDefault() && !keywords.contains(p.name()));
    boolean unknown = !rest.stream().map(Parameter::name).toList().containsAll(keywords);
    if (given > room || missing || unknown) {
      throw failure(
          "takes (%s), which does not fit the %d arguments given by position%s"
              .formatted(
                  parameters.stream().map(Parameter::name).collect(Collectors.joining(", ")),
                  given,
                  keywords.isEmpty() ? "" : " and the keywords " + keywords));
    }
  }

  private Set<String> keywords() {
    return udf.arguments().stream()
        .map(argument -> argument.keyword())
        .filter(Objects::nonNull)
        .collect(Collectors.toSet());
  }

  private List<Column> allBut(List<Integer> keys) {
    return IntStream.range(0, names.size())
        .filter(index -> !keys.contains(index))
        .mapToObj(index -> new Column(index, null))
        .toList();
  }

  private SetupException failure(String problem) {
    return new SetupException(
        "%s (%s mode) %s. Name its columns with --args or Udf.on."
            .formatted(udf, description.mode(), problem));
  }
}
