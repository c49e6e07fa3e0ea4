package dev.udfbridge.engine.group;

import java.util.List;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * A stream of groups, ascending by key: NULLs first, NaN last, text by its UTF-8 bytes. Within a
 * group, rows keep the order of the input.
 */
public interface GroupSource extends AutoCloseable {
  List<Field> schema();

  /** The next groups, which the caller closes, or null at the end. */
  @Nullable Groups next();

  /** Releases what this source holds, and its input. A second close does nothing. */
  @Override
  void close();
}
