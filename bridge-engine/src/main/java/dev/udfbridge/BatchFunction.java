package dev.udfbridge;

import dev.udfbridge.core.schema.ArrowFields;
import dev.udfbridge.core.vector.Allocators;
import dev.udfbridge.core.vector.ArrowSources;
import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.core.vector.BatchLimit;
import dev.udfbridge.core.vector.BatchSource;
import dev.udfbridge.core.vector.Normalizer;
import dev.udfbridge.core.vector.Rebatcher;
import dev.udfbridge.engine.Engine;
import dev.udfbridge.engine.call.CallPlan;
import dev.udfbridge.engine.call.Calls;
import dev.udfbridge.engine.function.Description;
import dev.udfbridge.engine.function.UdfSpec;
import dev.udfbridge.engine.run.Batches;
import dev.udfbridge.engine.run.OpenTask;
import dev.udfbridge.error.CancelledException;
import dev.udfbridge.error.SetupException;
import dev.udfbridge.types.DataType;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * A row, scalar or iterator function over Arrow batches, for engines that bring their own.
 * Thread-safe: each call has one worker to itself, and callers beyond the bridge's number of
 * workers wait their turn. The function keeps its workers until it, or its bridge, is closed.
 */
public final class BatchFunction implements AutoCloseable {
  private final Calls calls;
  private final Engine engine;
  private final Calls.Claim claim;
  private final List<DataType> types;
  private final List<Field> canonical;
  private final CallPlan plan;
  private final Semaphore turns;
  private final Deque<OpenTask> idle = new ConcurrentLinkedDeque<>();
  private volatile boolean closed;

  BatchFunction(Calls calls, UdfSpec udf, List<DataType> types) {
    this.calls = calls;
    this.engine = calls.engine;
    this.types = List.copyOf(types);
    this.turns = new Semaphore(engine.settings.pool().workers(), true);
    DataType.Struct input = CallPlan.numbered(types);
    this.canonical = List.copyOf(ArrowFields.of(input, engine.settings.zone()));
    this.claim = calls.claim(udf.module());
    try {
      UdfSpec own = udf.in(claim.module).startingWith(input.names());
      Description description = engine.catalog.describe(udf.in(claim.module));
      plan = CallPlan.of(engine, own, description, canonical, false);
    } catch (RuntimeException e) {
      claim.close();
      throw e;
    }
    claim.onBridgeClose(this::close);
  }

  /**
   * The module's functions, as from {@link Bridge#functionsIn}. The worker that answers is one that
   * the module's next batch function will have, so Python starts only once for both.
   */
  public static List<Udf> functionsIn(Bridge bridge, PythonModule module) {
    try (Calls.Claim next = bridge.calls.claim(module.spec)) {
      return bridge.engine.catalog.namesIn(next.module).stream().map(module::udf).toList();
    }
  }

  /** As {@link Bridge#signatureOf}, from the worker that answers {@link #functionsIn}. */
  public static Signature signatureOf(Bridge bridge, Udf udf) {
    try (Calls.Claim next = bridge.calls.claim(udf.spec.module())) {
      return bridge.signatureOf(new Udf(udf.spec.in(next.module)));
    }
  }

  /** The columns that {@link #apply} takes as they are. Others of these types are converted. */
  public List<Field> arguments() {
    return canonical;
  }

  /** The one column of every result. */
  public Field result() {
    return plan.result();
  }

  /**
   * A result for each row. Borrows {@code arguments}, whose columns are taken by position; the
   * caller closes the result. Failures count rows from the start of this batch.
   */
  public VectorSchemaRoot apply(VectorSchemaRoot arguments) {
    // This hold is never given up, since the vectors stay the caller's.
    Batch borrowed = Batch.of(arguments.getFieldVectors(), arguments.getRowCount());
    boolean ready = arguments.getSchema().getFields().equals(canonical) && isOneBatch(borrowed);
    try {
      Batch results = ready ? call(borrowed, 0) : convertAndCall(arguments);
      return Batches.toRoot(plan.task().results(), results, engine.allocator);
    } catch (OutOfMemoryException e) {
      throw Allocators.overLimit(e);
    }
  }

  private boolean isOneBatch(Batch batch) {
    BatchLimit limit = plan.task().limit();
    return batch.rows() > 0
        && batch.rows() <= limit.rows()
        && batch.bytes() <= limit.bytes()
        && batch.vectors().stream().allMatch(vector -> vector.getValueCount() == batch.rows());
  }

  private Batch convertAndCall(VectorSchemaRoot arguments) {
    List<Field> fields = arguments.getSchema().getFields();
    check(fields);
    BufferAllocator memory = engine.allocator;
    Normalizer normalizer = new Normalizer(fields, engine.settings.zone(), memory);
    List<Batch> results = new ArrayList<>();
    BatchSource copy = ArrowSources.of(fields, List.of(arguments), memory);
    try (BatchSource rows = new Rebatcher(copy, plan.task().limit(), memory)) {
      long first = 0;
      for (Batch next; (next = rows.next()) != null; first += next.rows()) {
        try (Batch batch = next;
            Batch converted = plan.normalized(normalizer, batch, first)) {
          results.add(call(converted, first));
        }
      }
      return Batches.join(plan.task().results(), results, memory);
    } finally {
      results.forEach(Batch::close);
    }
  }

  private void check(List<Field> fields) {
    List<DataType> given = fields.stream().map(ArrowFields::typeOf).toList();
    if (!given.equals(types)) {
      throw new SetupException(
          "%s was prepared for the types %s, but this batch has %s. Cast it, or prepare another."
              .formatted(plan.function().name(), types, given));
    }
  }

  private Batch call(Batch arguments, long firstRow) {
    OpenTask task = take();
    try {
      return task.call(arguments, firstRow, OpenTask.Patience.ENDLESS);
    } catch (OpenTask.Unsent e) {
      throw e.misfit();
    } finally {
      idle.push(task);
      turns.release();
      if (closed) {
        close();
      }
    }
  }

  private OpenTask take() {
    if (closed) {
      throw new CancelledException(plan.function().name() + " has been closed.");
    }
    try {
      turns.acquire();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancelledException("The call's thread was interrupted.", e);
    }
    OpenTask task = idle.poll();
    return task == null ? calls.newTask(plan) : task;
  }

  /** Gives the workers back. Calls that have begun run to their end. */
  @Override
  public void close() {
    closed = true;
    for (OpenTask task; (task = idle.poll()) != null; ) {
      task.close();
    }
    claim.close();
  }
}
