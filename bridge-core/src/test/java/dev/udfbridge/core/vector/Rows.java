package dev.udfbridge.core.vector;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FixedSizeBinaryVector;
import org.apache.arrow.vector.FloatingPointVector;
import org.apache.arrow.vector.UInt2Vector;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.arrow.vector.VariableWidthFieldVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.LargeListVector;
import org.apache.arrow.vector.complex.LargeListViewVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.ListViewVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/** The model: what a batch means, whatever its Arrow form, read through Arrow's own accessors. */
final class Rows {
  private Rows() {}

  static List<List<Object>> of(Batch batch) {
    batch.vectors().forEach(vector -> assertThat(vector.getValueCount()).isEqualTo(batch.rows()));
    return IntStream.range(0, batch.rows()).mapToObj(row -> members(batch.vectors(), row)).toList();
  }

  /** Reads the source to its end and closes it. */
  static List<List<Object>> drain(BatchSource source) {
    List<List<Object>> rows = new ArrayList<>();
    try (source) {
      for (Batch next = source.next(); next != null; next = source.next()) {
        try (Batch batch = next) {
          rows.addAll(of(batch));
        }
      }
    }
    return rows;
  }

  /** Owns the batches. */
  static BatchSource source(List<Field> schema, List<Batch> batches) {
    Deque<Batch> left = new ArrayDeque<>(batches);
    return BatchSource.of(schema, left::poll, () -> left.forEach(Batch::close));
  }

  static long nanosIn(TimeUnit unit) {
    return (long) Math.pow(1_000, 3 - unit.ordinal());
  }

  private static List<Object> members(List<FieldVector> vectors, int row) {
    return vectors.stream().map(vector -> value(vector, row)).toList();
  }

  private static Object value(FieldVector vector, int row) {
    if (vector.isNull(row)) {
      return null;
    } else if (vector instanceof StructVector) {
      return members(vector.getChildrenFromFields(), row);
    } else if (vector instanceof ListVector list) {
      return elements(list, list.getElementStartIndex(row), list.getElementEndIndex(row));
    } else if (vector instanceof LargeListVector list) {
      return elements(list, list.getElementStartIndex(row), list.getElementEndIndex(row));
    } else if (vector instanceof FixedSizeListVector list) {
      return elements(list, list.getElementStartIndex(row), list.getElementEndIndex(row));
    } else if (vector instanceof ListViewVector list) {
      long start = list.getOffsetBuffer().getInt(4L * row);
      return elements(list, start, start + list.getSizeBuffer().getInt(4L * row));
    } else if (vector instanceof LargeListViewVector list) {
      long start = list.getOffsetBuffer().getLong(8L * row);
      return elements(list, start, start + list.getSizeBuffer().getLong(8L * row));
    }
    return leaf(vector, row);
  }

  private static List<Object> elements(FieldVector list, long start, long end) {
    FieldVector child = list.getChildrenFromFields().get(0);
    return IntStream.range((int) start, (int) end).mapToObj(row -> value(child, row)).toList();
  }

  private static Object leaf(FieldVector vector, int row) {
    ArrowType type = vector.getField().getType();
    if (vector instanceof VariableWidthFieldVector bytes) {
      return HexFormat.of().formatHex(bytes.get(row));
    } else if (vector instanceof FixedSizeBinaryVector bytes) {
      return HexFormat.of().formatHex(bytes.get(row));
    } else if (vector instanceof UInt8Vector unsigned) {
      return unsigned.getObjectNoOverflow(row);
    } else if (vector instanceof UInt2Vector unsigned) {
      return BigInteger.valueOf(unsigned.get(row));
    } else if (vector instanceof BaseIntVector integers) {
      return BigInteger.valueOf(integers.getValueAsLong(row));
    } else if (vector instanceof FloatingPointVector reals) {
      return reals.getValueAsDouble(row);
    } else if (type instanceof ArrowType.Decimal) {
      return ((BigDecimal) vector.getObject(row)).unscaledValue();
    } else if (type instanceof ArrowType.Date date) {
      return ticks(vector, row) * (date.getUnit() == DateUnit.DAY ? 86_400_000 : 1);
    } else if (type instanceof ArrowType.Time time) {
      return Duration.ofNanos(nanosIn(time.getUnit())).multipliedBy(ticks(vector, row));
    } else if (type instanceof ArrowType.Timestamp stamp) {
      return Duration.ofNanos(nanosIn(stamp.getUnit())).multipliedBy(ticks(vector, row));
    }
    return vector.getObject(row);
  }

  private static long ticks(FieldVector vector, int row) {
    ArrowBuf data = vector.getDataBuffer();
    boolean wide = ((BaseFixedWidthVector) vector).getTypeWidth() == 8;
    return wide ? data.getLong(8L * row) : data.getInt(4L * row);
  }
}
