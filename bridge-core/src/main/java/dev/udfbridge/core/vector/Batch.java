package dev.udfbridge.core.vector;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.arrow.vector.FieldVector;

/**
 * Rows held as Arrow vectors that nobody changes.
 *
 * <p>Batches share their vectors, so choosing or joining columns copies nothing. Each method that
 * returns a batch returns a new hold on them, which the caller closes; a vector is released with
 * its last hold. A column's name is in the schema of its {@link BatchSource}, not in its vector.
 */
public final class Batch implements AutoCloseable {
  private record Shared(FieldVector vector, AtomicInteger holds) {}

  private final Shared[] columns;
  private final int rows;
  private boolean closed;

  private Batch(Shared[] columns, int rows) {
    this.columns = columns;
    this.rows = rows;
    for (Shared column : columns) {
      column.holds.incrementAndGet();
    }
  }

  /** Takes ownership of {@code vectors}, each of which holds {@code rows} values. */
  public static Batch of(List<? extends FieldVector> vectors, int rows) {
    Shared[] columns = new Shared[vectors.size()];
    for (int i = 0; i < columns.length; i++) {
      columns[i] = new Shared(vectors.get(i), new AtomicInteger());
    }
    return new Batch(columns, rows);
  }

  public int rows() {
    return rows;
  }

  public int width() {
    return columns.length;
  }

  /** Lends a column until this batch is closed. */
  public FieldVector vector(int column) {
    return columns[column].vector;
  }

  /** Lends all columns until this batch is closed. */
  public List<FieldVector> vectors() {
    List<FieldVector> vectors = new ArrayList<>(columns.length);
    for (Shared column : columns) {
      vectors.add(column.vector);
    }
    return vectors;
  }

  /** The size of the values. */
  public long bytes() {
    long bytes = 0;
    for (Shared column : columns) {
      bytes += bytes(column.vector);
    }
    return bytes;
  }

  // Arrow's own getBufferSize is an int, and overflows on large vectors.
  private static long bytes(FieldVector vector) {
    long bytes = 0;
    for (var buffer : vector.getFieldBuffers()) {
      bytes += buffer.readableBytes();
    }
    for (FieldVector child : vector.getChildrenFromFields()) {
      bytes += bytes(child);
    }
    return bytes;
  }

  /** Another hold on the same columns. */
  public Batch share() {
    return new Batch(columns, rows);
  }

  /** These columns, in this order; one may be named twice. */
  public Batch select(int... indexes) {
    Shared[] chosen = new Shared[indexes.length];
    for (int i = 0; i < indexes.length; i++) {
      chosen[i] = columns[indexes[i]];
    }
    return new Batch(chosen, rows);
  }

  /** The first {@code width} columns. */
  public Batch leftmost(int width) {
    return new Batch(Arrays.copyOf(columns, width), rows);
  }

  /** This batch's columns, then those of {@code right}, which has as many rows. */
  public Batch beside(Batch right) {
    if (right.rows != rows) {
      throw new IllegalArgumentException(rows + " rows beside " + right.rows);
    }
    Shared[] both = Arrays.copyOf(columns, columns.length + right.columns.length);
    System.arraycopy(right.columns, 0, both, columns.length, right.columns.length);
    return new Batch(both, rows);
  }

  /** Gives up this hold. A second close does nothing. */
  @Override
  public void close() {
    if (!closed) {
      closed = true;
      for (Shared column : columns) {
        if (column.holds.decrementAndGet() == 0) {
          column.vector.close();
        }
      }
    }
  }
}
