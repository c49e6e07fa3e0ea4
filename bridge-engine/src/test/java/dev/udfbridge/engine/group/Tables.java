package dev.udfbridge.engine.group;

import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.core.vector.BatchSource;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.sql.Timestamp;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.VariableWidthFieldVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.util.Text;

/** The model: rows as lists of plain values, Spark's order on them, and their way into vectors. */
final class Tables {
  static final ArrowType BIGINT = new ArrowType.Int(64, true);

  private static final List<ArrowType> LEAVES =
      List.of(
          BIGINT,
          ArrowType.Bool.INSTANCE,
          ArrowType.Null.INSTANCE,
          new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE),
          new ArrowType.Decimal(38, 0, 128),
          new ArrowType.Timestamp(TimeUnit.NANOSECOND, "UTC"),
          ArrowType.Utf8.INSTANCE,
          ArrowType.LargeUtf8.INSTANCE,
          ArrowType.Utf8View.INSTANCE);
  private static final double[] REALS = {
    0.0,
    -0.0,
    Double.NaN,
    Double.longBitsToDouble(-1),
    1.5,
    -1.5,
    Double.MIN_VALUE,
    Double.POSITIVE_INFINITY,
    Double.NEGATIVE_INFINITY
  };
  private static final String[] SYLLABLES = {
    "\0", "\1", "\2", "a", "é", "\uFFFD", "😀", "a long one"
  };

  private Tables() {}

  static Field randomField(String name, int depth, Random random) {
    if (depth == 0 || random.nextInt(3) > 0) {
      return Field.nullable(name, LEAVES.get(random.nextInt(LEAVES.size())));
    }
    Field first = randomField("a", depth - 1, random);
    return random.nextBoolean()
        ? new Field(name, FieldType.nullable(ArrowType.List.INSTANCE), List.of(first))
        : new Field(
            name,
            FieldType.nullable(ArrowType.Struct.INSTANCE),
            List.of(first, randomField("b", depth - 1, random)));
  }

  static Object randomValue(Field field, Random random) {
    if (random.nextInt(8) == 0) {
      return null;
    }
    long number = random.nextLong() >> random.nextInt(64);
    return switch (field.getType().getTypeID()) {
      case Null -> null;
      case Bool -> random.nextBoolean();
      case Int, Timestamp -> number;
      case FloatingPoint -> REALS[random.nextInt(REALS.length)];
      case Decimal -> new BigDecimal(BigInteger.valueOf(number).shiftLeft(random.nextInt(60)));
      case List ->
          Stream.generate(() -> randomValue(field.getChildren().get(0), random))
              .limit(random.nextInt(3))
              .toList();
      case Struct -> field.getChildren().stream().map(child -> randomValue(child, random)).toList();
      default ->
          random
              .ints(random.nextInt(5), 0, SYLLABLES.length)
              .mapToObj(i -> SYLLABLES[i])
              .collect(Collectors.joining());
    };
  }

  static int compare(Object left, Object right) {
    if (left == null || right == null) {
      return Boolean.compare(left != null, right != null);
    } else if (left instanceof List<?> a && right instanceof List<?> b) {
      return Arrays.compare(a.toArray(), b.toArray(), Tables::compare);
    } else if (left instanceof Double a && right instanceof Double b) {
      return a == 0 && b == 0 ? 0 : Double.compare(a, b);
    } else if (left instanceof String a && right instanceof String b) {
      return Arrays.compare(a.codePoints().toArray(), b.codePoints().toArray());
    } else if (left instanceof Boolean a && right instanceof Boolean b) {
      return a.compareTo(b);
    }
    return new BigDecimal(left.toString()).compareTo(new BigDecimal(right.toString()));
  }

  static List<List<Object>> rows(Batch batch) {
    return IntStream.range(0, batch.rows()).mapToObj(row -> row(batch, row)).toList();
  }

  private static List<Object> row(Batch batch, int row) {
    return batch.vectors().stream()
        .map(each -> plain(each.getField(), each.getObject(row)))
        .toList();
  }

  /** What Arrow read, in the model's classes. */
  private static Object plain(Field field, Object value) {
    if (value instanceof Map<?, ?> struct) {
      return field.getChildren().stream()
          .map(each -> plain(each, struct.get(each.getName())))
          .toList();
    } else if (value instanceof List<?> items) {
      return items.stream().map(item -> plain(field.getChildren().get(0), item)).toList();
    }
    return value instanceof Text ? value.toString() : value;
  }

  static Batch batch(List<Field> schema, List<List<Object>> rows, BufferAllocator allocator) {
    List<FieldVector> vectors = new ArrayList<>();
    for (Field field : schema) {
      FieldVector vector = field.createVector(allocator);
      vector.setInitialCapacity(rows.size() + 1);
      vector.allocateNew();
      for (int row = 0; row < rows.size(); row++) {
        write(vector, row, rows.get(row).get(vectors.size()));
      }
      vector.setValueCount(rows.size());
      vectors.add(vector);
    }
    return Batch.of(vectors, rows.size());
  }

  private static void write(FieldVector vector, int row, Object value) {
    if (value == null) {
      return;
    } else if (vector instanceof ListVector list) {
      int at = list.startNewValue(row);
      for (Object element : (List<?>) value) {
        write(list.getDataVector(), at++, element);
      }
      list.endValue(row, ((List<?>) value).size());
    } else if (vector instanceof StructVector struct) {
      struct.setIndexDefined(row);
      for (int i = 0; i < struct.size(); i++) {
        write(struct.getChildrenFromFields().get(i), row, ((List<?>) value).get(i));
      }
    } else if (vector instanceof VariableWidthFieldVector text) {
      // A view vector's setSafe does not always grow it.
      while (row >= text.getValueCapacity()) {
        text.reAlloc();
      }
      text.setSafe(row, ((String) value).getBytes(StandardCharsets.UTF_8));
    } else if (vector instanceof BaseIntVector integers) {
      integers.setWithPossibleTruncate(row, (Long) value);
    } else if (vector instanceof TimeStampVector stamps) {
      stamps.setSafe(row, (Long) value);
    } else if (vector instanceof Float8Vector reals) {
      reals.setSafe(row, (Double) value);
    } else if (vector instanceof DecimalVector decimals) {
      decimals.setSafe(row, (BigDecimal) value);
    } else {
      ((BitVector) vector).setSafe(row, (Boolean) value ? 1 : 0);
    }
  }

  /** A source that makes each batch when it is asked for, and ends at the first null. */
  static BatchSource source(List<Field> schema, Supplier<Batch> batches) {
    return BatchSource.of(schema, batches, () -> {});
  }

  /** The rows in batches of random sizes, some of them empty. */
  static BatchSource source(
      List<Field> schema, List<List<Object>> rows, Random random, BufferAllocator allocator) {
    Deque<List<Object>> left = new ArrayDeque<>(rows);
    return source(
        schema,
        () -> {
          int size = Math.min(left.size(), random.nextInt(4) * random.nextInt(40));
          return left.isEmpty()
              ? null
              : batch(schema, Stream.generate(left::pop).limit(size).toList(), allocator);
        });
  }
}
