package dev.udfbridge.core.value;

import dev.udfbridge.core.schema.ArrowFields;
import dev.udfbridge.core.vector.BatchLimit;
import dev.udfbridge.core.vector.BatchSource;
import dev.udfbridge.error.SetupException;
import dev.udfbridge.error.ValueException;
import dev.udfbridge.types.DataType;
import dev.udfbridge.types.DataType.Member;
import dev.udfbridge.types.Row;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.FieldVector;
import org.jspecify.annotations.Nullable;

/**
 * Converts between users' Java values and batches.
 *
 * <p>A pairing of types that no value could satisfy is a {@link SetupException}, before any row. A
 * value that would change is a {@link ValueException}. An OffsetDateTime or ZonedDateTime crosses
 * as its instant, and comes back in UTC.
 */
public final class JavaRows {
  private JavaRows() {}

  /** The type of a Java type's values. A record is a struct, with its names in snake_case. */
  public static DataType typeOf(Type javaType) {
    return Inference.ofType(JavaType.of(javaType), "", 0);
  }

  /**
   * A component of a record.
   *
   * @param column its name in snake_case
   * @param accessor takes a record that is not null
   */
  public record Component(String column, Type type, Function<Object, @Nullable Object> accessor) {}

  /** The components of a record class, in order. */
  public static List<Component> componentsOf(Class<?> record) {
    RecordComponent[] declared = record.getRecordComponents();
    List<Component> components = new ArrayList<>();
    for (RecordType.Component part : new RecordType(JavaType.of(record)).components()) {
      Type type = declared[components.size()].getGenericType();
      components.add(new Component(part.column(), type, part::of));
    }
    return components;
  }

  /** Turns {@code userId} and {@code userID} into {@code user_id}. */
  public static String snakeCase(String name) {
    return RecordType.snake(name);
  }

  /** The narrowest type of one value; void for null. */
  public static DataType typeOfValue(@Nullable Object value) {
    return Inference.ofValue(value, 0);
  }

  /**
   * A lazy source whose columns are a record's components, or for any other class one column called
   * {@code value}. What the iterator throws passes through; closing the source does not close it.
   */
  public static <T> BatchSource records(
      Iterator<? extends T> records,
      Class<T> type,
      BatchLimit limit,
      String zone,
      BufferAllocator allocator) {
    JavaType java = JavaType.of(type);
    DataType dataType = typeOf(type);
    if (dataType instanceof DataType.Struct struct) {
      return new IteratorSource<>(
          records, new Columns(struct, zone), components(java, struct), limit, allocator);
    }
    Encoders.Encoder encoder = Encoders.of(java, dataType, "value");
    Columns column = new Columns(new DataType.Struct(List.of(new Member("value", dataType))), zone);
    return new IteratorSource<T>(
        records, column, (value, out) -> encoder.write(value, out.get(0)), limit, allocator);
  }

  private static Columns.RowEncoder<Object> components(JavaType java, DataType.Struct struct) {
    Encoders.RecordFields fields = new Encoders.RecordFields(java, struct, "");
    return (record, writers) -> {
      if (record == null) {
        throw new ValueException("The %s is null. Leave it out of the input.".formatted(java));
      }
      fields.write(record, writers);
    };
  }

  /**
   * As {@link #records}, for lists of values in the order of the declared columns. A number fits
   * any type that holds it; a List, Row, record or Map fits a struct.
   */
  public static BatchSource rows(
      Iterator<? extends List<?>> rows,
      DataType.Struct columns,
      BatchLimit limit,
      String zone,
      BufferAllocator allocator) {
    Columns table = new Columns(columns, zone);
    List<JavaType> open = Collections.nCopies(columns.members().size(), JavaType.OBJECT);
    return new IteratorSource<List<?>>(rows, table, table.byPosition(open), limit, allocator);
  }

  /** A writer of rows that hold a value of each Java type, one for each column. */
  public static BatchWriter writer(List<Type> javaTypes, DataType.Struct columns, String zone) {
    if (javaTypes.size() != columns.members().size()) {
      throw new IllegalArgumentException(javaTypes + " for the columns " + columns);
    }
    return new BatchWriter(
        new Columns(columns, zone), javaTypes.stream().map(JavaType::of).toList());
  }

  /**
   * Reads whole rows: as a record by the names of its components, as a {@link Row}, or as a plain
   * value where there is one column.
   */
  public static <T> RowReader<T> reader(DataType.Struct columns, Class<T> type) {
    JavaType java = JavaType.of(type);
    if (type.isRecord() || type == Row.class) {
      List<DataType> types = columns.members().stream().map(Member::type).toList();
      return new RowReader<>(types, Decoders.struct(columns, java, ""));
    }
    Member only = columns.members().get(columnsFor(columns.names(), type)[0]);
    return oneColumn(only.type(), java, only.name());
  }

  /** The columns that {@link #reader} needs. */
  public static int[] columnsFor(List<String> names, Class<?> type) {
    if (type.isRecord()) {
      return new RecordType(JavaType.of(type)).match(names);
    } else if (type != Row.class && names.size() != 1) {
      throw JavaType.of(type)
          .cannot("hold the columns " + names, "", "Select one column, or use a record or Row.");
    }
    return IntStream.range(0, names.size()).toArray();
  }

  /** Reads one column as values of a Java type, such as a struct as a record. */
  public static <T> RowReader<T> valueReader(DataType column, Type javaType) {
    return oneColumn(column, JavaType.of(javaType), "");
  }

  private static <T> RowReader<T> oneColumn(DataType column, JavaType java, String name) {
    Decoders.Decoder decoder = Decoders.of(column, java, name);
    return new RowReader<>(List.of(column), (cells, index) -> decoder.read(cells.get(0), index));
  }

  /** One value in the raw form of {@link Cells}, checked as it would be in a column. */
  public static @Nullable Object toRaw(@Nullable Object value, DataType type) {
    CellWriter writer = Cells.writer(ArrowFields.of("value", type, "UTC"), type, "", Wording.JAVA);
    try (BufferAllocator allocator = new RootAllocator()) {
      Encoders.of(JavaType.OBJECT, type, "").write(value, writer);
      try (FieldVector vector = writer.finish(allocator)) {
        return Cells.reader(vector, type).get(0);
      }
    } catch (ValueException e) {
      throw new ValueException(e.problem());
    }
  }

  /** A cell as a short literal for a message, such as {@code 'york'}, {@code 42} or NULL. */
  public static String show(FieldVector canonical, DataType type, int row) {
    return Literals.of(Cells.reader(canonical, type), row);
  }
}
