package dev.udfbridge.engine.call;

import dev.udfbridge.Mode;
import dev.udfbridge.Serializer;
import dev.udfbridge.core.schema.ArrowFields;
import dev.udfbridge.core.schema.ColumnNames;
import dev.udfbridge.core.value.BatchWriter;
import dev.udfbridge.core.value.JavaRows;
import dev.udfbridge.core.value.RowReader;
import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.engine.Engine;
import dev.udfbridge.engine.function.Description;
import dev.udfbridge.engine.function.UdfSpec;
import dev.udfbridge.engine.run.OpenTask;
import dev.udfbridge.engine.run.OpenTask.Patience;
import dev.udfbridge.error.BridgeException;
import dev.udfbridge.error.CancelledException;
import dev.udfbridge.error.FunctionException;
import dev.udfbridge.error.SetupException;
import dev.udfbridge.error.Site;
import dev.udfbridge.error.ValueException;
import dev.udfbridge.types.DataType;
import java.lang.reflect.Type;
import java.util.AbstractList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** A function fitted to its Java types: turns inputs into results through a task. Thread-safe. */
final class TypedPlan {
  /** Slices of a list that are with the worker at once. Together they make one batch. */
  private static final int IN_FLIGHT = 2;

  final CallPlan plan;

  private final BufferAllocator allocator;
  private final Shape.Part[] parts;
  private final BatchWriter writer;
  private final @Nullable RowReader<Object> reader;

  TypedPlan(Engine engine, UdfSpec udf, Description description, Shape shape) {
    String zone = engine.settings.zone();
    boolean byName = shape.isByName(udf, description);
    List<Shape.Part> all = byName ? shape.byName() : shape.byPosition();
    List<Field> fields =
        all.stream().map(p -> ArrowFields.of(p.name(), JavaRows.typeOf(p.type()), zone)).toList();
    UdfSpec settled =
        settle(byName ? udf : udf.startingWith(ColumnNames.of(fields)), description, shape);
    plan = CallPlan.of(engine, settled, description, fields, true);
    allocator = engine.allocator;
    parts = Arrays.stream(plan.columns()).mapToObj(all::get).toArray(Shape.Part[]::new);
    List<Type> types = Arrays.stream(parts).map(Shape.Part::type).toList();
    writer = JavaRows.writer(types, ArrowFields.typeOf(plan.arguments()), zone);
    reader = isVoid(shape) ? null : JavaRows.valueReader(plan.function().returns(), shape.result());
  }

  /** Pickle is the default here, as Arrow's fixed cost for a batch exceeds a whole round trip. */
  private static UdfSpec settle(UdfSpec udf, Description description, Shape shape) {
    UdfSpec typed = udf;
    if (udf.returns() == null && description.returns() == null) {
      typed =
          udf.withReturns(isVoid(shape) ? DataType.Simple.VOID : JavaRows.typeOf(shape.result()));
    }
    boolean open = udf.serializer() == null && description.serializer() == null;
    return open && description.mode() == Mode.ROW ? typed.withSerializer(Serializer.PICKLE) : typed;
  }

  private static boolean isVoid(Shape shape) {
    return shape.result() == void.class || shape.result() == Void.class;
  }

  /**
   * For each input its result, or its {@link BridgeException}.
   *
   * @param first the number that errors give to the first input
   */
  Object[] run(Object[] inputs, long first, OpenTask task, Patience patience, boolean repeats) {
    Results results = new Results(inputs.length, first);
    Attempt attempt = new Attempt(plan, task, patience, repeats, allocator);
    int step = plan.guarded() ? Math.max(1, plan.task().limit().rows() / IN_FLIGHT) : inputs.length;
    while (results.done < inputs.length) {
      try {
        if (inputs.length - results.done > step) {
          overlap(inputs, step, attempt, results);
        }
        if (results.done < inputs.length) {
          Object[] some = slice(inputs, results.done, step);
          results.sent = results.done + some.length;
          send(some, first + results.done, attempt, results);
        }
      } catch (BridgeException fatal) {
        boolean local = !(fatal instanceof CancelledException || fatal instanceof SetupException);
        int end = local && results.sent > results.done ? results.sent : inputs.length;
        results.failed(first + results.done, end - results.done, fatal);
      }
    }
    return results.values;
  }

  /**
   * Keeps the worker busy while we convert values, until the end or a slice that needs more care.
   * Only for a guarded plan, where no row's error can take the next slice with it.
   */
  private void overlap(Object[] inputs, int step, Attempt attempt, Results results) {
    results.sent = results.done;
    attempt.task().open(attempt.patience());
    boolean plain = true;
    do {
      while (plain
          && results.sent < inputs.length
          && results.sent - results.done < IN_FLIGHT * step) {
        Object[] some = slice(inputs, results.sent, step);
        plain = sendAhead(some, results.offset + results.sent, attempt.task());
        results.sent += plain ? some.length : 0;
      }
      if (results.done < results.sent) {
        try (Batch answers = attempt.task().receive(attempt.patience())) {
          results.answered(results.offset + results.done, answers);
        }
      }
    } while (results.done < results.sent || (plain && results.sent < inputs.length));
  }

  private boolean sendAhead(Object[] inputs, long first, OpenTask task) {
    try (Batch arguments = writer.write(new Rows(inputs), allocator)) {
      boolean fits = arguments.bytes() <= plan.task().limit().bytes();
      if (fits) {
        task.send(arguments, first);
      }
      return fits;
    } catch (BridgeException | OpenTask.Unsent leftForSend) {
      return false;
    }
  }

  private static Object[] slice(Object[] inputs, int from, int most) {
    return most >= inputs.length && from == 0
        ? inputs
        : Arrays.copyOfRange(inputs, from, from + Math.min(most, inputs.length - from));
  }

  private void send(Object[] inputs, long first, Attempt attempt, Results results) {
    Batch arguments;
    try {
      arguments = writer.write(new Rows(inputs), allocator);
    } catch (ValueException misfit) {
      int half = inputs.length / 2;
      if (half == 0) {
        results.failed(first, 1, plan.at(first, misfit));
      } else {
        send(Arrays.copyOfRange(inputs, 0, half), first, attempt, results);
        send(Arrays.copyOfRange(inputs, half, inputs.length), first + half, attempt, results);
      }
      return;
    }
    try (arguments) {
      attempt.run(arguments, first, results);
    }
  }

  /** A single call's error, without the row that it had in a batch that its caller never saw. */
  BridgeException alone(BridgeException error) {
    if (error.site().map(Site::rows).orElse(0L) != 1) {
      return error;
    } else if (error instanceof FunctionException raised) {
      return new FunctionException(plan.site(), raised.pythonType(), raised.traceback());
    }
    return error instanceof ValueException e ? new ValueException(plan.site(), e.problem()) : error;
  }

  /** The inputs as rows of arguments. The writer is done with each before it asks for the next. */
  private final class Rows extends AbstractList<Object[]> {
    private final Object[] inputs;
    private final @Nullable Object[] row = new Object[parts.length];

    Rows(Object[] inputs) {
      this.inputs = inputs;
    }

    @Override
    public Object[] get(int index) {
      for (int i = 0; i < parts.length; i++) {
        row[i] = parts[i].value().apply(inputs[index]);
      }
      return row;
    }

    @Override
    public int size() {
      return inputs.length;
    }
  }

  private final class Results implements Attempt.Sink {
    private final Object[] values;
    private final long offset;
    private int sent;
    private int done;

    Results(int count, long offset) {
      this.values = new Object[count];
      this.offset = offset;
    }

    @Override
    public void answered(long first, Batch results) {
      int start = done;
      Map<Integer, BridgeException> errors = Attempt.errorsIn(plan, results, first);
      if (reader != null) {
        try (Batch column = results.select(0)) {
          IntFunction<Object> rows = reader.bind(column);
          for (int i = 0; i < results.rows(); i++) {
            values[start + i] = read(rows, i, first + i);
          }
        }
      }
      errors.forEach((index, error) -> values[start + index] = error);
      done += results.rows();
    }

    private Object read(IntFunction<Object> rows, int index, long row) {
      try {
        return rows.apply(index);
      } catch (ValueException misfit) {
        return plan.at(row, misfit);
      }
    }

    @Override
    public void failed(long first, int rows, BridgeException error) {
      done = (int) (first - offset) + rows;
      Arrays.fill(values, done - rows, done, error);
    }
  }
}
