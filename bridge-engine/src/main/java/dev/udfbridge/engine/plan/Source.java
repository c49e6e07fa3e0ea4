package dev.udfbridge.engine.plan;

import dev.udfbridge.core.schema.ColumnNames;
import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.core.vector.BatchSource;
import dev.udfbridge.engine.run.Job;
import dev.udfbridge.engine.run.Meter;
import dev.udfbridge.error.CancelledException;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** Where a pipeline's rows come from. */
public final class Source {
  private final List<Field> schema;
  private final Supplier<BatchSource> opener;
  private final Runnable release;

  private Source(List<Field> schema, Supplier<BatchSource> opener, Runnable release) {
    this.schema = schema;
    this.opener = opener;
    this.release = release;
  }

  /** A source that each run opens anew. */
  public static Source repeatable(Supplier<BatchSource> opener, List<Field> schema) {
    return new Source(schema, opener, () -> {});
  }

  /** A source for one run, whose end closes {@code batches} and then runs {@code onClose}. */
  public static Source once(BatchSource batches, Runnable onClose) {
    AtomicBoolean used = new AtomicBoolean();
    Supplier<BatchSource> opener =
        () -> {
          if (used.getAndSet(true)) {
            throw new IllegalStateException(
                "This pipeline's source can be read only once. Keep its rows with toTable().");
          }
          return batches;
        };
    Runnable release =
        () -> {
          used.set(true);
          try (batches) {
            onClose.run();
          }
        };
    return new Source(batches.schema(), opener, release);
  }

  /** Closes a source that can run only once, for a run that failed before it could read. */
  public void abandon() {
    release.run();
  }

  public Node scan() {
    String detail = ColumnNames.of(schema).toString();
    return new Node("Scan", detail, schema, List.of(), (none, job) -> new Scan(opener.get(), job));
  }

  private final class Scan implements BatchSource {
    private final BatchSource batches;
    private final Job job;

    Scan(BatchSource batches, Job job) {
      this.batches = batches;
      this.job = job;
    }

    @Override
    public List<Field> schema() {
      return schema;
    }

    @Override
    public @Nullable Batch next() {
      String why = job.whyCancelled();
      if (why != null) {
        throw new CancelledException("The job stopped reading its input: " + why);
      }
      Meter meter = job.meter();
      long start = System.nanoTime();
      meter.firstRead = meter.firstRead == 0 ? start : meter.firstRead;
      Batch batch = batches.next();
      meter.sourceNanos += System.nanoTime() - start;
      meter.rowsIn += batch == null ? 0 : batch.rows();
      return batch;
    }

    @Override
    public void close() {
      try (batches) {
        release.run();
      }
    }
  }
}
