package dev.udfbridge.core.value;

import dev.udfbridge.core.schema.ArrowFields;
import dev.udfbridge.error.ValueException;
import dev.udfbridge.types.DataType;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** The columns of a table that Java values are written to. Any thread may use it. */
final class Columns {
  private final DataType.Struct struct;
  private final List<Field> fields;

  Columns(DataType.Struct struct, String zone) {
    this.struct = struct;
    fields = ArrowFields.of(struct, zone);
  }

  List<Field> fields() {
    return fields;
  }

  List<CellWriter> newWriters() {
    List<CellWriter> writers = new ArrayList<>(fields.size());
    for (int i = 0; i < fields.size(); i++) {
      DataType.Member member = struct.members().get(i);
      writers.add(Cells.writer(fields.get(i), member.type(), member.name(), Wording.JAVA));
    }
    return writers;
  }

  /** Writes rows that hold a value of each of these Java types, in the order of the columns. */
  RowEncoder<List<?>> byPosition(List<JavaType> javaTypes) {
    Encoders.Encoder[] encoders = new Encoders.Encoder[fields.size()];
    for (int i = 0; i < encoders.length; i++) {
      DataType.Member member = struct.members().get(i);
      encoders[i] = Encoders.of(javaTypes.get(i), member.type(), member.name());
    }
    return (row, writers) -> {
      if (row == null || row.size() != encoders.length) {
        throw new ValueException(
            "The row %s, but the columns are %s. Give one value for each."
                .formatted(
                    row == null ? "is null" : "has " + Wording.items(row.size()), struct.names()));
      }
      for (int i = 0; i < encoders.length; i++) {
        encoders[i].write(row.get(i), writers.get(i));
      }
    };
  }

  /** Adds one value to the writer of each column. */
  @FunctionalInterface
  interface RowEncoder<T> {
    void write(@Nullable T row, List<CellWriter> writers);

    /** As {@link #write}, and a misfit is said to be at {@code number}. */
    default void writeAt(long number, @Nullable T row, List<CellWriter> writers) {
      try {
        write(row, writers);
      } catch (ValueException e) {
        throw new ValueException(number, e.problem());
      }
    }
  }
}
