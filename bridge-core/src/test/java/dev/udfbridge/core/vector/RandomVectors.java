package dev.udfbridge.core.vector;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BitVectorHelper;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.NullVector;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;

/**
 * Random vectors of every layout, as untidy as Arrow allows: offsets that do not start at zero,
 * elements that no row holds, and garbage under NULLs.
 */
final class RandomVectors {
  private static final List<ArrowType> LEAVES = leaves();

  private final Random random;
  private final BufferAllocator allocator;

  RandomVectors(Random random, BufferAllocator allocator) {
    this.random = random;
    this.allocator = allocator;
  }

  private static List<ArrowType> leaves() {
    List<ArrowType> types =
        new ArrayList<>(
            List.of(
                ArrowType.Null.INSTANCE,
                ArrowType.Bool.INSTANCE,
                ArrowType.Utf8.INSTANCE,
                ArrowType.LargeUtf8.INSTANCE,
                ArrowType.Utf8View.INSTANCE,
                ArrowType.Binary.INSTANCE,
                ArrowType.LargeBinary.INSTANCE,
                ArrowType.BinaryView.INSTANCE,
                new ArrowType.FixedSizeBinary(3),
                new ArrowType.Decimal(30, 2, 128),
                new ArrowType.Decimal(30, 2, 256),
                new ArrowType.Date(DateUnit.DAY),
                new ArrowType.Date(DateUnit.MILLISECOND)));
    for (int bits = 8; bits <= 64; bits *= 2) {
      types.addAll(List.of(new ArrowType.Int(bits, true), new ArrowType.Int(bits, false)));
    }
    for (FloatingPointPrecision precision : FloatingPointPrecision.values()) {
      types.add(new ArrowType.FloatingPoint(precision));
    }
    for (TimeUnit unit : TimeUnit.values()) {
      types.add(new ArrowType.Time(unit, Rows.nanosIn(unit) >= 1_000_000 ? 32 : 64));
      types.add(new ArrowType.Timestamp(unit, null));
      types.add(new ArrowType.Timestamp(unit, "Asia/Tokyo"));
      types.add(new ArrowType.Duration(unit));
    }
    return types;
  }

  List<Field> schema() {
    return IntStream.range(0, random.nextInt(4)).mapToObj(i -> field("c" + i, 3)).toList();
  }

  private Field field(String name, int depth) {
    if (depth == 0 || random.nextBoolean()) {
      // The first leaves have layouts of their own, and are worth more tries.
      return Field.nullable(
          name, LEAVES.get(random.nextInt(random.nextBoolean() ? 9 : LEAVES.size())));
    }
    Field item = field("item", depth - 1);
    return switch (random.nextInt(7)) {
      case 0 -> nested(name, ArrowType.List.INSTANCE, item);
      case 1 -> nested(name, ArrowType.LargeList.INSTANCE, item);
      case 2 -> nested(name, new ArrowType.FixedSizeList(1 + random.nextInt(3)), item);
      case 3 -> nested(name, ArrowType.ListView.INSTANCE, item);
      case 4 -> nested(name, ArrowType.LargeListView.INSTANCE, item);
      case 5 -> {
        List<Field> pair = List.of(Field.notNullable("k", ArrowType.LargeUtf8.INSTANCE), item);
        FieldType entries = FieldType.notNullable(ArrowType.Struct.INSTANCE);
        yield nested(name, new ArrowType.Map(false), new Field("pairs", entries, pair));
      }
      default -> nested(name, ArrowType.Struct.INSTANCE, item, field("other", depth - 1));
    };
  }

  static Field nested(String name, ArrowType type, Field... children) {
    return new Field(name, FieldType.nullable(type), List.of(children));
  }

  Batch batch(List<Field> schema, int rows) {
    List<FieldVector> vectors = new ArrayList<>();
    for (Field field : schema) {
      vectors.add(field.createVector(allocator));
      fill(field, vectors.get(vectors.size() - 1), rows);
    }
    return Batch.of(vectors, rows);
  }

  private void fill(Field field, FieldVector vector, int rows) {
    List<ArrowBuf> buffers = new ArrayList<>();
    ArrowBuf validity = garbage(rows / 8 + 1);
    if (!field.isNullable() || random.nextInt(3) == 0) {
      validity.setOne(0L, validity.capacity());
    }
    buffers.add(validity);
    int childRows = addBuffers(field.getType(), vector, rows, buffers);
    vector.loadFieldBuffers(
        new ArrowFieldNode(rows, 0), vector instanceof NullVector ? List.of() : buffers);
    buffers.forEach(ArrowBuf::close);
    for (int i = 0; i < field.getChildren().size(); i++) {
      fill(field.getChildren().get(i), vector.getChildrenFromFields().get(i), childRows);
    }
  }

  /** Adds the buffers after the validity bits, and returns the rows of each child. */
  private int addBuffers(ArrowType type, FieldVector vector, int rows, List<ArrowBuf> buffers) {
    int width = type.getTypeID().name().startsWith("Large") ? 8 : 4;
    switch (type.getTypeID()) {
      case Null, Struct -> {}
      case Bool -> buffers.add(garbage(rows / 8 + 1));
      case Utf8, LargeUtf8, Binary, LargeBinary ->
          buffers.add(garbage(addOffsets(rows, width, 40, buffers) + 1));
      case Utf8View, BinaryView -> addViews(rows, buffers);
      case List, LargeList, Map -> {
        return addOffsets(rows, width, 4, buffers) + random.nextInt(2);
      }
      case ListView, LargeListView -> {
        buffers.add(integers(rows, width, row -> random.nextInt(rows)));
        buffers.add(integers(rows, width, row -> random.nextInt(4)));
        return rows + 3;
      }
      case FixedSizeList -> {
        return rows * ((ArrowType.FixedSizeList) type).getListSize();
      }
      default ->
          buffers.add(
              fixed(type, ((BaseFixedWidthVector) vector).getTypeWidth(), rows, buffers.get(0)));
    }
    return rows;
  }

  private int addOffsets(int rows, int width, int longest, List<ArrowBuf> buffers) {
    int[] offsets = random.ints(rows + 1, 0, longest).toArray();
    Arrays.parallelPrefix(offsets, Integer::sum);
    buffers.add(integers(rows + 1, width, row -> offsets[row]));
    return offsets[rows];
  }

  private void addViews(int rows, List<ArrowBuf> buffers) {
    ArrowBuf views = garbage(16 * rows + 1);
    List<ArrowBuf> data = List.of(garbage(128), garbage(128));
    for (int row = 0; row < rows; row++) {
      int length = random.nextInt(30);
      if (BitVectorHelper.get(buffers.get(0), row) == 1) {
        views.setInt(16L * row, length);
        if (length > 12) {
          views.setInt(16L * row + 8, random.nextInt(2));
          views.setInt(16L * row + 12, random.nextInt(90));
        }
      }
    }
    buffers.add(views);
    buffers.addAll(data);
  }

  private ArrowBuf fixed(ArrowType type, int width, int rows, ArrowBuf validity) {
    ArrowBuf values = garbage(rows * width + 1);
    for (int row = 0; row < rows; row++) {
      Long value = constrained(type);
      for (int i = 0; value != null && BitVectorHelper.get(validity, row) == 1 && i < width; i++) {
        values.setByte((long) row * width + i, (int) (value >> Math.min(63, 8 * i)));
      }
    }
    return values;
  }

  /** A value that converts exactly, or null for a type in which any bytes do. */
  private Long constrained(ArrowType type) {
    long small = random.nextInt(160_000) - 80_000L;
    return switch (type.getTypeID()) {
      case Decimal -> random.nextLong();
      case Date -> ((ArrowType.Date) type).getUnit() == DateUnit.DAY ? small : small * 86_400_000;
      case Time ->
          Math.abs(small) * 1_000_000_000 / Rows.nanosIn(((ArrowType.Time) type).getUnit());
      case Timestamp, Duration -> small * 1_000;
      default -> null;
    };
  }

  private ArrowBuf integers(int count, int width, IntUnaryOperator value) {
    ArrowBuf buffer = garbage(count * width + 1);
    buffer.setZero(0, buffer.capacity());
    for (int i = 0; i < count; i++) {
      buffer.setInt((long) i * width, value.applyAsInt(i));
    }
    return buffer;
  }

  private ArrowBuf garbage(int size) {
    byte[] bytes = new byte[size];
    random.nextBytes(bytes);
    ArrowBuf buffer = allocator.buffer(size);
    buffer.setBytes(0, bytes);
    return buffer.writerIndex(size);
  }
}
