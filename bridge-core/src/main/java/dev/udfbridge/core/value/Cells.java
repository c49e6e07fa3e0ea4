package dev.udfbridge.core.value;

import dev.udfbridge.core.schema.ArrowFields;
import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.types.DataType;
import dev.udfbridge.types.DataType.Simple;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * Converts between canonical vectors and <em>raw</em> values, which are Spark's internal form.
 *
 * <table>
 *   <caption>Raw values; NULL is null</caption>
 *   <tr><td>boolean<td>Boolean
 *   <tr><td>tinyint, smallint, int, bigint<td>Byte, Short, Integer, Long
 *   <tr><td>float, double, decimal<td>Float, Double, BigDecimal
 *   <tr><td>string, binary<td>String, byte[]
 *   <tr><td>date<td>Integer: days since 1970
 *   <tr><td>time<td>Long: nanoseconds since midnight
 *   <tr><td>timestamp, timestamp_ntz, interval<td>Long: microseconds
 *   <tr><td>array, map, struct<td>List, Map in order, Object[]
 * </table>
 *
 * <p>A writer also takes a number of another class, if its type holds that number exactly.
 */
public final class Cells {
  private Cells() {}

  /** Reads a vector in the canonical layout of {@code type}, while that vector stays open. */
  public static CellReader reader(FieldVector vector, DataType type) {
    return new CellReader(vector, type);
  }

  /** Builds vectors of a canonical field from Java's values. */
  public static CellWriter writer(Field field) {
    return writer(field, ArrowFields.typeOf(field), field.getName(), Wording.JAVA);
  }

  /** As {@link #writer(Field)}; errors use {@code wording} and call the column {@code name}. */
  public static CellWriter writer(Field field, DataType type, String name, Wording wording) {
    return writer(new Slot(field, type, name, wording, null));
  }

  /** Finishes each writer, all of which hold {@code rows} values. The caller closes the batch. */
  public static Batch finish(List<CellWriter> columns, int rows, BufferAllocator allocator) {
    List<FieldVector> vectors = new ArrayList<>(columns.size());
    try {
      for (CellWriter column : columns) {
        vectors.add(column.finish(allocator));
      }
      return Batch.of(vectors, rows);
    } catch (RuntimeException | Error e) {
      vectors.forEach(FieldVector::close);
      throw e;
    }
  }

  static CellWriter writer(Slot slot) {
    DataType type = slot.type();
    if (type instanceof DataType.Decimal decimal) {
      return new NumberWriters.Decimals(slot, decimal);
    } else if (type instanceof DataType.ArrayOf array) {
      return new NestedWriters.Arrays(slot, array);
    } else if (type instanceof DataType.MapOf map) {
      return new NestedWriters.Maps(slot, map);
    } else if (type instanceof DataType.Struct struct) {
      return new NestedWriters.Structs(slot, struct);
    }
    return switch ((Simple) type) {
      case TINYINT, SMALLINT, INT, BIGINT, DATE, TIME, TIMESTAMP, TIMESTAMP_NTZ, INTERVAL ->
          new NumberWriters.Integers(slot);
      case FLOAT, DOUBLE -> new NumberWriters.Reals(slot);
      case BOOLEAN -> new PlainWriters.Booleans(slot);
      case STRING, BINARY -> new PlainWriters.Strings(slot);
      case VOID -> new PlainWriters.Voids(slot);
    };
  }

  /** The bytes that one value takes, or 0 for a type that is not a plain number in its vector. */
  static int width(DataType type) {
    if (!(type instanceof Simple simple)) {
      return 0;
    }
    return switch (simple) {
      case TINYINT -> 1;
      case SMALLINT -> 2;
      case INT, DATE, FLOAT -> 4;
      case BIGINT, DOUBLE, TIME, TIMESTAMP, TIMESTAMP_NTZ, INTERVAL -> 8;
      case BOOLEAN, STRING, BINARY, VOID -> 0;
    };
  }
}
