package dev.udfbridge.engine.run;

import dev.udfbridge.arrow.SpillFile;
import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.core.vector.Gather;
import java.util.List;
import java.util.Objects;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * Holds input rows until their results arrive. A function may read far ahead before it answers, so
 * past the budget they go to disk.
 */
final class Shelf implements AutoCloseable {
  private final List<Field> schema;
  private final Job job;
  private long bytesInMemory;
  private @Nullable SpillFile file;
  private int itemsInFile;

  Shelf(List<Field> schema, Job job) {
    this.schema = schema;
    this.job = job;
  }

  List<Field> schema() {
    return schema;
  }

  /** Borrows {@code batch}. */
  Item put(Batch batch) {
    long bytes = batch.bytes();
    if (bytesInMemory == 0 || bytesInMemory + bytes <= job.spill().budgetBytes()) {
      bytesInMemory += bytes;
      return new Item(batch.share(), batch.rows(), bytes, -1);
    }
    if (file == null) {
      file = new SpillFile(job.spill().folder(), schema, job.allocator());
    }
    long position = file.write(batch);
    job.meter().shelvedBytes += bytes;
    itemsInFile++;
    return new Item(null, batch.rows(), 0, position);
  }

  @Override
  public void close() {
    if (file != null) {
      file.close();
      file = null;
    }
  }

  /** One batch on the shelf. */
  final class Item implements AutoCloseable {
    private final int rows;
    private final long bytes;
    private final long position;
    private @Nullable Batch batch;
    private int taken;
    private boolean closed;

    private Item(@Nullable Batch batch, int rows, long bytes, long position) {
      this.batch = batch;
      this.rows = rows;
      this.bytes = bytes;
      this.position = position;
    }

    /** Lends the rows until this item is closed. */
    Batch batch() {
      if (batch == null) {
        batch = Objects.requireNonNull(file).read(position);
      }
      return batch;
    }

    /** How many rows have not been taken. */
    int remaining() {
      return rows - taken;
    }

    /** Passes over some rows without taking them. */
    void skip(int count) {
      taken += count;
    }

    /** The next rows, which the caller closes. */
    Batch take(int count) {
      Batch next = Gather.slice(schema, batch(), taken, count, job.allocator());
      taken += count;
      return next;
    }

    @Override
    public void close() {
      if (closed) {
        return;
      }
      closed = true;
      bytesInMemory -= bytes;
      if (batch != null) {
        batch.close();
      }
      if (position >= 0 && --itemsInFile == 0) {
        Shelf.this.close(); // The disk is given back as soon as nothing on it is needed.
      }
    }
  }
}
