package dev.udfbridge.core.vector;

import java.util.List;
import java.util.function.Supplier;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** A stream of batches, pulled by one thread at a time. */
public interface BatchSource extends AutoCloseable {
  /**
   * A source whose batches come from {@code next}, and which runs {@code onClose} at each close.
   */
  static BatchSource of(List<Field> schema, Supplier<@Nullable Batch> next, Runnable onClose) {
    return new BatchSource() {
      @Override
      public List<Field> schema() {
        return schema;
      }

      @Override
      public @Nullable Batch next() {
        return next.get();
      }

      @Override
      public void close() {
        onClose.run();
      }
    };
  }

  /** The columns of every batch. None is dictionary-encoded. */
  List<Field> schema();

  /** The next batch, which the caller closes, or null at the end. A batch may be empty. */
  @Nullable Batch next();

  /** Makes a {@link #next} that is under way fail soon, where it can. Any thread may call this. */
  default void cancel() {}

  /**
   * Releases what this source holds, and the sources that it reads. A second close does nothing.
   */
  @Override
  void close();
}
