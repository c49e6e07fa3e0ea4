package dev.udfbridge.core.vector;

import java.util.List;
import java.util.function.Function;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * Owns {@code input}. {@code change} borrows each of its batches and gives a new one, or null to
 * end early.
 */
public record MappedSource(
    BatchSource input, List<Field> schema, Function<Batch, @Nullable Batch> change)
    implements BatchSource {
  @Override
  public @Nullable Batch next() {
    try (Batch batch = input.next()) {
      return batch == null ? null : change.apply(batch);
    }
  }

  @Override
  public void close() {
    input.close();
  }
}
