package dev.udfbridge.engine.run;

import dev.udfbridge.core.schema.ArrowFields;
import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.core.vector.BatchLimit;
import dev.udfbridge.core.vector.BatchSource;
import dev.udfbridge.core.vector.Rebatcher;
import dev.udfbridge.engine.run.EvalType.Trait;
import dev.udfbridge.error.ValueException;
import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;

/** Input that is not grouped: a parcel is a batch. */
final class BatchFeed implements Feed {
  private final Rebatcher input;
  private final Outbound outbound;
  private final SendBuffers buffers = new SendBuffers();
  private final Loans loans = new Loans();
  private final Shelf shelf;
  private final Task task;
  private final Job job;
  private long row;

  /** Takes ownership of {@code input}, whose {@code columns} cross. */
  BatchFeed(BatchSource input, long firstRow, int[] columns, Task task, Job job) {
    this.input =
        new Rebatcher(
            input,
            task.limit(),
            columns,
            job.flow().argumentBytes(task.type(), ArrowFields.select(input.schema(), columns)),
            job.allocator());
    this.outbound = new Outbound(input.schema(), columns, task, job);
    this.shelf = new Shelf(input.schema(), job);
    this.row = firstRow;
    this.task = task;
    this.job = job;
  }

  @Override
  public void begin(ByteBuf out) {
    outbound.encoder().begin(out);
  }

  @Override
  public @Nullable Parcel next() {
    if (task.type().isPickled()) {
      BatchLimit limit = task.limit();
      input.limit(limit.withRows(job.flow().pickledRows(row, job.workers(), limit.rows())));
    }
    try (Batch batch = input.next()) {
      if (batch == null) {
        return null;
      }
      long start = System.nanoTime();
      Parcel parcel = pack(batch);
      row += batch.rows();
      job.meter().javaEncodeNanos += System.nanoTime() - start;
      return parcel;
    }
  }

  private Parcel pack(Batch batch) {
    try (Batch arguments = outbound.arguments(batch)) {
      ByteBuf lent = loans.lend(arguments, outbound.encoder());
      ByteBuf bytes = lent == null ? buffers.take(arguments.bytes()) : lent;
      try {
        if (lent == null) {
          outbound.encoder().write(arguments, bytes);
        }
        Shelf.Item held = task.type().has(Trait.UNMATCHED) ? null : shelf.put(batch);
        return new Parcel(bytes.retain(), row, batch.rows(), held, null, false);
      } finally {
        bytes.release();
      }
    } catch (ValueException e) {
      boolean known = e.row() >= 0;
      throw new ValueException(
          task.site(-1).atRows(known ? row + e.row() : row, known ? 1 : batch.rows()), e.problem());
    }
  }

  @Override
  public void end(ByteBuf out) {
    outbound.encoder().end(out);
  }

  @Override
  public void close() {
    try (input;
        shelf;
        buffers) {
      loans.close();
    }
  }
}
