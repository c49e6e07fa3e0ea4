package dev.udfbridge.engine.step;

import dev.udfbridge.Mode;
import dev.udfbridge.Transfer;
import dev.udfbridge.core.schema.ArrowFields;
import dev.udfbridge.core.schema.ColumnNames;
import dev.udfbridge.engine.Engine;
import dev.udfbridge.engine.call.CallPlan;
import dev.udfbridge.engine.call.Sieve;
import dev.udfbridge.engine.function.Bound;
import dev.udfbridge.engine.function.Commands.Call;
import dev.udfbridge.engine.function.Description;
import dev.udfbridge.engine.function.UdfSpec;
import dev.udfbridge.engine.function.Wire;
import dev.udfbridge.engine.plan.Node;
import dev.udfbridge.engine.plan.Operators;
import dev.udfbridge.engine.run.EvalType;
import dev.udfbridge.engine.run.EvalType.Trait;
import dev.udfbridge.engine.run.Task;
import dev.udfbridge.error.SetupException;
import dev.udfbridge.types.DataType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * Turns a pipeline's steps into a plan, one after another. Functions that add columns wait here, so
 * that adjacent ones can share a crossing.
 */
public final class Planner {
  private final Engine engine;
  private final List<Transfer> transfers = new ArrayList<>();
  private Node node;

  // The waiting functions. Slots are the node's columns, then those functions' results.
  private final List<Bound> waiting = new ArrayList<>();
  private final List<String> slots = new ArrayList<>();
  private final List<Integer> visible = new ArrayList<>();

  public Planner(Engine engine, Node source) {
    this.engine = engine;
    this.node = source;
    continueWith(source);
  }

  /** The plan so far. */
  public Node plan() {
    Node crossed = waiting.isEmpty() ? node : cross(waiting);
    continueWith(
        Operators.project(crossed, visible.stream().mapToInt(Integer::intValue).toArray()));
    return node;
  }

  /** What the crossings so far send, in their order. */
  public List<Transfer> transfers() {
    plan();
    return List.copyOf(transfers);
  }

  /** The task of the next crossing, which has a wire for each of its inputs. */
  Task task(List<Call> calls, List<Wire> wires, Map<String, String> conf) {
    Task task =
        engine.catalog.commands.running(calls, wires.stream().map(Wire::type).toList(), conf);
    note(task, wires.stream().map(Wire::columns));
    return task;
  }

  private void note(Task task, Stream<int[]> columns) {
    transfers.add(
        new Transfer(
            columns.map(sent -> IntStream.of(sent).boxed().toList()).toList(),
            task.type().container() == EvalType.Container.PANDAS));
  }

  public void continueWith(Node next) {
    node = next;
    waiting.clear();
    slots.clear();
    slots.addAll(next.names());
    visible.clear();
    IntStream.range(0, slots.size()).forEach(visible::add);
  }

  /** The result replaces a column of its name, in that column's place. */
  public void addColumn(String name, UdfSpec udf) {
    int replaced = ColumnNames.find(names(), name);
    int slot = call(name, udf, "withColumn");
    if (replaced < 0) {
      visible.add(slot);
    } else {
      visible.set(replaced, slot);
    }
  }

  /** As {@link #addColumn}, but {@code rejects} borrows each batch of the rows that fail. */
  public void addColumnOrReject(String name, UdfSpec udf, Consumer<VectorSchemaRoot> rejects) {
    Node input = plan();
    CallPlan call = CallPlan.of(engine, udf, engine.catalog.describe(udf), input.schema(), true);
    note(call.task(), Stream.of(call.columns()));
    continueWith(replacingNamesakes(Sieve.node(call, input, name, rejects), input.schema().size()));
  }

  public void filter(UdfSpec udf) {
    boolean untyped = udf.returns() == null && engine.catalog.describe(udf).returns() == null;
    int slot = call(udf.name(), untyped ? udf.withReturns(DataType.Simple.BOOLEAN) : udf, "filter");
    DataType returns = waiting.get(waiting.size() - 1).returns();
    if (returns != DataType.Simple.BOOLEAN) {
      throw new SetupException(
          "%s returns %s, but a filter needs boolean. Declare it so.".formatted(udf, returns));
    }
    visible.add(slot);
    continueWith(Operators.filter(plan()));
  }

  public void select(List<String> columns) {
    List<String> names = names();
    List<Integer> chosen =
        columns.stream().map(name -> visible.get(ColumnNames.require(names, name))).toList();
    visible.clear();
    visible.addAll(chosen);
  }

  public void drop(List<String> columns) {
    List<String> names = names();
    columns.stream()
        .map(name -> ColumnNames.require(names, name))
        .distinct()
        .sorted(Comparator.reverseOrder())
        .forEach(index -> visible.remove((int) index));
  }

  /** A map or table function, which has a crossing of its own. */
  public void transform(UdfSpec udf, Mode mode) {
    Node input = plan();
    Bound function = Bound.of(udf, describeAs(udf, mode), input.names(), List.of());
    Node output = cross(List.of(function));
    int kept = function.type().has(Trait.LATERAL) ? input.schema().size() : 0;
    continueWith(replacingNamesakes(output, kept));
  }

  /** Describes a function for a step that has one mode, which needs no decorator or hint. */
  Description describeAs(UdfSpec udf, Mode mode) {
    if (udf.mode() != null && udf.mode() != mode) {
      throw new SetupException(
          "%s is set to %s mode, but this step runs %s functions."
              .formatted(udf, udf.mode(), mode));
    }
    return engine.catalog.describe(udf.withMode(mode));
  }

  /** Each column from {@code firstResult} on takes the place of an earlier one of its name. */
  static Node replacingNamesakes(Node node, int firstResult) {
    List<String> names = node.names();
    List<Integer> columns = new ArrayList<>(IntStream.range(0, firstResult).boxed().toList());
    for (int result = firstResult; result < names.size(); result++) {
      int replaced = ColumnNames.find(names.subList(0, firstResult), names.get(result));
      if (replaced < 0 || columns.get(replaced) >= firstResult) {
        columns.add(result);
      } else {
        columns.set(replaced, result);
      }
    }
    return Operators.project(node, columns.stream().mapToInt(Integer::intValue).toArray());
  }

  private List<String> names() {
    return visible.stream().map(slots::get).toList();
  }

  /** Adds a waiting function, and gives the slot of its result. */
  private int call(String name, UdfSpec udf, String step) {
    Description description = engine.catalog.describe(udf);
    if (!description.answersEachRow()) {
      throw new SetupException(
          "%s is a %s function, but %s takes row, scalar and iterator functions. Use its own step, or set its mode."
              .formatted(udf, description.mode(), step));
    }
    Bound function = Bound.of(udf, description, names(), List.of());
    if (!waiting.isEmpty() && !canJoin(function)) {
      plan();
    }
    waiting.add(function.withColumns(visible::get));
    slots.add(name);
    return slots.size() - 1;
  }

  /** Only our worker can hand one function's result to the next and also send it back. */
  private boolean canJoin(Bound function) {
    boolean dependent =
        function.columns().stream().anyMatch(c -> visible.get(c.index()) >= node.schema().size());
    return waiting.get(0).canShareWith(function) && !(dependent && engine.settings.stock());
  }

  private Node cross(List<Bound> functions) {
    Wire wire = new Wire(node.schema(), functions);
    List<Call> calls = new ArrayList<>();
    List<String> shown = new ArrayList<>();
    for (Bound function : functions) {
      int slot = node.schema().size() + calls.size();
      String result = slot < slots.size() ? slots.get(slot) : function.name();
      calls.add(new Call(function, wire.arguments(function), result));
      shown.add(Wire.show(function, slots, result));
    }
    Task task = task(calls, List.of(wire), Map.of());
    List<Field> schema =
        task.type().has(Trait.UNMATCHED)
            ? task.results()
            : ArrowFields.concat(node.schema(), task.results());
    return new Node(
        task.type().node(),
        shown + ", eval type " + task.type().code() + ", sends " + wire,
        schema,
        List.of(node),
        (inputs, job) ->
            engine.recovery.ofBatches(inputs.get(0), wire.columns(), schema, task, job));
  }
}
