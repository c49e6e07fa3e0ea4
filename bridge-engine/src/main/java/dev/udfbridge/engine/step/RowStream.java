package dev.udfbridge.engine.step;

import dev.udfbridge.core.schema.ArrowFields;
import dev.udfbridge.core.schema.ColumnNames;
import dev.udfbridge.core.value.JavaRows;
import dev.udfbridge.core.value.RowReader;
import dev.udfbridge.core.vector.Allocators;
import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.core.vector.BatchSource;
import dev.udfbridge.core.vector.Normalizer;
import dev.udfbridge.error.ValueException;
import java.util.ArrayList;
import java.util.List;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** Reads batches as a lazy stream of Java objects. */
public final class RowStream<T> extends Spliterators.AbstractSpliterator<T> {
  /** Rows are made some at a time, since taking the lock costs as much as making a small one. */
  private static final int AHEAD = 128;

  private final BatchSource source;
  private final int[] columns;
  private final Normalizer normalizer;
  private final RowReader<T> reader;
  private @Nullable Batch batch;
  private @Nullable IntFunction<T> rows;
  private int index;
  private long before;
  private boolean converting;
  private volatile boolean closed;

  /** The rows made ahead. Only the reading thread uses these. */
  private final List<T> ready = new ArrayList<>(AHEAD);

  private int taken;

  private RowStream(BatchSource source, Class<T> type, String zone, BufferAllocator allocator) {
    super(Long.MAX_VALUE, Spliterator.ORDERED);
    this.source = source;
    this.columns = JavaRows.columnsFor(ColumnNames.of(source.schema()), type);
    List<Field> fields = ArrowFields.select(source.schema(), columns);
    this.normalizer = new Normalizer(fields, zone, allocator);
    this.reader = JavaRows.reader(ArrowFields.typeOf(fields), type);
  }

  /** Owns {@code source}, which the stream's end, failure or close closes. */
  public static <T> Stream<T> of(
      BatchSource source, Class<T> type, String zone, BufferAllocator allocator) {
    try {
      RowStream<T> rows = new RowStream<>(source, type, zone, allocator);
      return StreamSupport.stream(rows, false).onClose(rows::close);
    } catch (RuntimeException e) {
      source.close();
      throw e;
    }
  }

  @Override
  public boolean tryAdvance(Consumer<? super T> action) {
    if ((taken == ready.size() || closed) && !makeRows()) {
      return false;
    }
    action.accept(ready.get(taken++));
    return true;
  }

  private synchronized boolean makeRows() {
    ready.clear();
    taken = 0;
    try {
      while (batch == null || rows == null || index == batch.rows()) {
        if (!load()) {
          return false;
        }
      }
      for (int end = Math.min(batch.rows(), index + AHEAD); index < end; index++) {
        ready.add(rows.apply(index));
      }
    } catch (ValueException e) {
      // The rows before a misfit are passed on first; the next call meets it again.
      if (ready.isEmpty()) {
        close();
        boolean ours = e.site().isEmpty() && e.row() >= 0 && converting;
        throw ours ? new ValueException(before + e.row(), e.problem()) : e;
      }
    } catch (OutOfMemoryException e) {
      close();
      throw Allocators.overLimit(e);
    }
    return true;
  }

  private boolean load() {
    before += index;
    index = 0;
    release();
    converting = false;
    try (Batch next = source.next()) {
      converting = true;
      if (next != null) {
        try (Batch chosen = next.select(columns)) {
          batch = normalizer.apply(chosen);
        }
        rows = reader.bind(batch);
      }
      return next != null;
    }
  }

  private void release() {
    if (batch != null) {
      batch.close();
      batch = null;
    }
  }

  /** From another thread, this first makes the reading thread fail, and waits for it to leave. */
  private void close() {
    closed = true;
    source.cancel();
    synchronized (this) {
      release();
      source.close();
    }
  }
}
