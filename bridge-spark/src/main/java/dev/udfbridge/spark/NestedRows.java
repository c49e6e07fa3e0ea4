package dev.udfbridge.spark;

import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.Objects;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;

/** Takes a {@link Partitions#nested} partition apart. Each table is read before the next. */
final class NestedRows {
  private final Iterator<InternalRow> rows;
  private @Nullable InternalRow ahead;

  NestedRows(Iterator<InternalRow> rows) {
    this.rows = rows;
  }

  Iterator<InternalRow> table(int table, int width) {
    return new Iterator<>() {
      @Override
      public boolean hasNext() {
        if (ahead == null && rows.hasNext()) {
          ahead = rows.next();
        }
        return ahead != null && !ahead.isNullAt(table);
      }

      @Override
      public InternalRow next() {
        if (!hasNext()) {
          throw new NoSuchElementException();
        }
        InternalRow row = Objects.requireNonNull(ahead).getStruct(table, width);
        ahead = null;
        return row;
      }
    };
  }
}
