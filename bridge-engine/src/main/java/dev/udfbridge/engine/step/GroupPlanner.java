package dev.udfbridge.engine.step;

import dev.udfbridge.Mode;
import dev.udfbridge.core.protocol.Init;
import dev.udfbridge.core.schema.ArrowFields;
import dev.udfbridge.core.schema.ColumnNames;
import dev.udfbridge.core.vector.BatchSource;
import dev.udfbridge.engine.Engine;
import dev.udfbridge.engine.function.Bound;
import dev.udfbridge.engine.function.Commands.Call;
import dev.udfbridge.engine.function.Description;
import dev.udfbridge.engine.function.UdfSpec;
import dev.udfbridge.engine.function.Wire;
import dev.udfbridge.engine.group.GroupSource;
import dev.udfbridge.engine.group.Grouping;
import dev.udfbridge.engine.plan.Node;
import dev.udfbridge.engine.plan.Operators;
import dev.udfbridge.engine.plan.Windows;
import dev.udfbridge.engine.run.Crossing.Holds;
import dev.udfbridge.engine.run.EvalType.Trait;
import dev.udfbridge.engine.run.GroupedInput;
import dev.udfbridge.engine.run.Job;
import dev.udfbridge.engine.run.Task;
import dev.udfbridge.error.SetupException;
import dev.udfbridge.types.DataType;
import dev.udfbridge.types.DataType.Simple;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;

/** Plans the steps that work on groups. */
public final class GroupPlanner {
  /** A function, and the name of its result. */
  public record Named(String name, UdfSpec udf) {}

  /** An input with its keys; {@code sorted} if the caller says that it is in their order. */
  public record Keyed(Node node, List<Integer> keys, boolean sorted) {
    public static Keyed of(Node node, List<String> keys, boolean sorted) {
      return new Keyed(node, positions(node, keys), sorted);
    }

    List<Field> keyFields() {
      return keys.stream().map(node.schema()::get).toList();
    }

    GroupSource groups(BatchSource rows, Grouping grouping) {
      return sorted ? grouping.sorted(rows, ints(keys)) : grouping.group(rows, ints(keys));
    }

    @Override
    public String toString() {
      return (sorted ? "sorted by " : "by ") + ColumnNames.of(keyFields());
    }
  }

  private static final Set<DataType> INTEGERS =
      Set.of(Simple.TINYINT, Simple.SMALLINT, Simple.INT, Simple.BIGINT);

  private final Engine engine;
  private final Planner planner;

  public GroupPlanner(Engine engine, Planner planner) {
    this.engine = engine;
    this.planner = planner;
  }

  /** A grouped map over one input, or a cogroup over two. */
  public Node frames(List<Keyed> inputs, UdfSpec udf) {
    Mode mode = inputs.size() == 1 ? Mode.GROUPED_MAP : Mode.COGROUPED_MAP;
    Description description = planner.describeAs(udf, mode);
    Keyed left = inputs.get(0);
    Bound function = Bound.of(udf, description, left.node.names(), left.keys);
    List<Wire> wires = new ArrayList<>();
    List<Init.Argument> layout = new ArrayList<>();
    for (Keyed input : inputs) {
      requireComparable(left, input);
      // Named columns are the first table's; the second's frame has all of its own.
      List<Integer> values =
          wires.isEmpty()
              ? function.columns().stream().map(Bound.Column::index).toList()
              : IntStream.range(0, input.node.schema().size()).boxed().toList();
      Wire wire = new Wire(input.node.schema(), List.of());
      wires.add(wire);
      Stream.concat(
              Stream.of(1 + input.keys.size() + values.size(), input.keys.size()),
              Stream.concat(input.keys.stream(), values.stream()).map(wire::add))
          .forEach(number -> layout.add(new Init.Argument(number, null)));
    }
    Task task = planner.task(List.of(new Call(function, layout, udf.name())), wires, Map.of());
    String shown = Wire.show(function, left.node.names(), udf.name());
    return grouped(inputs, wires, List.of(shown), Holds.NOTHING, task.results(), task);
  }

  public Node aggregates(Keyed input, List<Named> named) {
    List<Bound> functions = bind(input, named, Mode.GROUPED_AGG);
    Wire wire = new Wire(input.node.schema(), functions);
    Task task = planner.task(calls(functions, named, wire, List.of()), List.of(wire), Map.of());
    List<Field> schema = ArrowFields.concat(input.keyFields(), task.results());
    List<String> shown = show(functions, named, input);
    Node node = grouped(List.of(input), List.of(wire), shown, Holds.KEYS, schema, task);
    return Planner.replacingNamesakes(node, input.keys.size());
  }

  /** Numbers the rows, groups and orders them, calls Python, and sorts them back by number. */
  public Node windows(Keyed input, WindowSpec window, List<Named> named) {
    List<Bound> functions = bind(input, named, Mode.WINDOW);
    int width = input.node.schema().size();
    List<Field> numbered = ArrowFields.concat(input.node.schema(), List.of(Windows.ROW_NUMBER));
    List<Field> held = window.isBounded() ? ArrowFields.concat(numbered, Windows.BOUNDS) : numbered;
    Wire wire = new Wire(held, functions);
    List<Init.Argument> bounds =
        IntStream.range(numbered.size(), held.size())
            .mapToObj(column -> new Init.Argument(wire.add(column), null))
            .toList();
    List<String> kinds =
        Collections.nCopies(functions.size(), window.isBounded() ? "bounded" : "unbounded");
    Map<String, String> conf = Map.of("window_bound_types", String.join(",", kinds));
    Task task = planner.task(calls(functions, named, wire, bounds), List.of(wire), conf);
    List<Field> crossed = ArrowFields.concat(held, task.results());
    List<Integer> order = positions(input.node, window.order());
    Node.Operator operator =
        (sources, job) -> {
          BatchSource rows = Windows.numbered(sources.get(0), job.allocator());
          GroupSource groups = windowGroups(rows, input, order, job.grouping(task.limit()));
          if (window.isBounded()) {
            groups = Windows.framed(groups, window.from(), window.to(), job.allocator());
          }
          var sides = List.of(new GroupedInput(groups, ints(input.keys), wire.columns()));
          Grouping back = job.grouping(task.limit());
          BatchSource results = engine.recovery.ofGroups(sides, Holds.ROWS, crossed, task, job);
          boolean inOrder = order.isEmpty() && (input.sorted || input.keys.isEmpty());
          return inOrder ? results : back.sort(results, new int[] {width});
        };
    String detail = detail(show(functions, named, input), List.of(input), List.of(wire), task);
    Node node =
        new Node(
            task.type().node(), detail + ", " + window, crossed, List.of(input.node), operator);
    int[] kept =
        IntStream.concat(IntStream.range(0, width), IntStream.range(held.size(), crossed.size()))
            .toArray();
    return Planner.replacingNamesakes(Operators.project(node, kept), width);
  }

  private static GroupSource windowGroups(
      BatchSource rows, Keyed input, List<Integer> order, Grouping grouping) {
    if (order.isEmpty()) {
      return input.groups(rows, grouping);
    }
    List<Integer> sortKeys = Stream.concat(input.keys.stream(), order.stream()).toList();
    return grouping.sorted(grouping.sort(rows, ints(sortKeys)), ints(input.keys));
  }

  private Node grouped(
      List<Keyed> inputs,
      List<Wire> wires,
      List<String> shown,
      Holds holds,
      List<Field> schema,
      Task task) {
    return new Node(
        task.type().node(),
        detail(shown, inputs, wires, task),
        schema,
        inputs.stream().map(Keyed::node).toList(),
        (sources, job) ->
            engine.recovery.ofGroups(
                sides(inputs, wires, sources, task, job), holds, schema, task, job));
  }

  private static List<GroupedInput> sides(
      List<Keyed> inputs, List<Wire> wires, List<BatchSource> sources, Task task, Job job) {
    List<GroupedInput> sides = new ArrayList<>();
    for (int i = 0; i < inputs.size(); i++) {
      GroupSource groups = inputs.get(i).groups(sources.get(i), job.grouping(task.limit()));
      sides.add(new GroupedInput(groups, ints(inputs.get(i).keys), wires.get(i).columns()));
    }
    return sides;
  }

  private List<Bound> bind(Keyed input, List<Named> named, Mode mode) {
    List<Bound> functions = new ArrayList<>();
    for (Named each : named) {
      Bound function =
          Bound.of(each.udf, planner.describeAs(each.udf, mode), input.node.names(), input.keys);
      boolean alone = engine.settings.stock() && function.type().has(Trait.PULLS);
      if (!functions.isEmpty() && (alone || !functions.get(0).canShareWith(function))) {
        throw new SetupException(
            "%s and %s cannot run in one pass. Take both from one module and give them the same form: pandas or pyarrow, whole or iterator. The stock worker runs iterators one at a time."
                .formatted(functions.get(0).name(), function.name()));
      }
      functions.add(function);
    }
    return functions;
  }

  private static List<Call> calls(
      List<Bound> functions, List<Named> named, Wire wire, List<Init.Argument> first) {
    List<Call> calls = new ArrayList<>();
    for (Bound function : functions) {
      var arguments = Stream.concat(first.stream(), wire.arguments(function).stream()).toList();
      calls.add(new Call(function, arguments, named.get(calls.size()).name));
    }
    return calls;
  }

  private static List<String> show(List<Bound> functions, List<Named> named, Keyed input) {
    return IntStream.range(0, functions.size())
        .mapToObj(i -> Wire.show(functions.get(i), input.node.names(), named.get(i).name))
        .toList();
  }

  private static String detail(
      List<String> shown, List<Keyed> inputs, List<Wire> wires, Task task) {
    String sent = String.join(" and ", wires.stream().map(Wire::toString).toList());
    return "%s, %s, eval type %d, sends %s"
        .formatted(shown, inputs.get(0), task.type().code(), sent);
  }

  private static void requireComparable(Keyed left, Keyed right) {
    List<DataType> first = left.keyFields().stream().map(ArrowFields::typeOf).toList();
    List<DataType> second = right.keyFields().stream().map(ArrowFields::typeOf).toList();
    boolean same = first.size() == second.size();
    for (int i = 0; same && i < first.size(); i++) {
      same =
          first.get(i).equals(second.get(i))
              || INTEGERS.containsAll(List.of(first.get(i), second.get(i)));
    }
    if (!same) {
      throw new SetupException(
          "The keys of a cogroup must have the same types, but they are %s in the first table and %s in the second. Cast one of them."
              .formatted(first, second));
    }
  }

  private static List<Integer> positions(Node node, List<String> columns) {
    return columns.stream().map(name -> ColumnNames.require(node.names(), name)).toList();
  }

  private static int[] ints(List<Integer> numbers) {
    return numbers.stream().mapToInt(Integer::intValue).toArray();
  }
}
