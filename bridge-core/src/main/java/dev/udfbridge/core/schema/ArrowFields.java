package dev.udfbridge.core.schema;

import dev.udfbridge.error.SetupException;
import dev.udfbridge.types.DataType;
import dev.udfbridge.types.DataType.Member;
import dev.udfbridge.types.DataType.Simple;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;

/**
 * Maps types to Arrow fields and back. Each type has one <em>canonical</em> Arrow form, the one
 * that Spark uses; many Arrow forms map to one type.
 */
public final class ArrowFields {
  private ArrowFields() {}

  /** The canonical field for a type, with its timestamps labelled by {@code zone}. */
  public static Field of(String name, DataType type, String zone) {
    if (type instanceof DataType.Decimal decimal) {
      return Field.nullable(name, new ArrowType.Decimal(decimal.precision(), decimal.scale(), 128));
    } else if (type instanceof DataType.ArrayOf array) {
      return nested(name, ArrowType.List.INSTANCE, List.of(of("element", array.element(), zone)));
    } else if (type instanceof DataType.MapOf map) {
      List<Field> pair =
          List.of(required(of("key", map.key(), zone)), of("value", map.value(), zone));
      Field entries = required(nested("entries", ArrowType.Struct.INSTANCE, pair));
      return nested(name, new ArrowType.Map(false), List.of(entries));
    } else if (type instanceof DataType.Struct struct) {
      return nested(name, ArrowType.Struct.INSTANCE, of(struct, zone));
    }
    return Field.nullable(name, arrowType((Simple) type, zone));
  }

  /** The canonical fields for a table's columns. */
  public static List<Field> of(DataType.Struct columns, String zone) {
    return columns.members().stream().map(m -> of(m.name(), m.type(), zone)).toList();
  }

  /**
   * The type that holds every value of an Arrow field.
   *
   * @throws SetupException if there is none, or if it nests too deep
   */
  public static DataType typeOf(Field field) {
    return typeOf(field, field.getName(), 0);
  }

  /** The struct of the types of these columns. */
  public static DataType.Struct typeOf(List<Field> columns) {
    return new DataType.Struct(
        columns.stream().map(field -> new Member(field.getName(), typeOf(field))).toList());
  }

  /** The fields at these positions, in this order. */
  public static List<Field> select(List<Field> fields, int[] positions) {
    return Arrays.stream(positions).mapToObj(fields::get).toList();
  }

  /** The columns of {@code left}, then those of {@code right}. */
  public static List<Field> concat(List<Field> left, List<Field> right) {
    return Stream.concat(left.stream(), right.stream()).toList();
  }

  /** The field under another name. */
  public static Field renamed(Field field, String name) {
    return new Field(name, field.getFieldType(), field.getChildren());
  }

  private static ArrowType arrowType(Simple type, String zone) {
    return switch (type) {
      case BOOLEAN -> ArrowType.Bool.INSTANCE;
      case TINYINT -> new ArrowType.Int(8, true);
      case SMALLINT -> new ArrowType.Int(16, true);
      case INT -> new ArrowType.Int(32, true);
      case BIGINT -> new ArrowType.Int(64, true);
      case FLOAT -> new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE);
      case DOUBLE -> new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE);
      case STRING -> ArrowType.Utf8.INSTANCE;
      case BINARY -> ArrowType.Binary.INSTANCE;
      case DATE -> new ArrowType.Date(DateUnit.DAY);
      case TIME -> new ArrowType.Time(TimeUnit.NANOSECOND, 64);
      case TIMESTAMP -> new ArrowType.Timestamp(TimeUnit.MICROSECOND, zone);
      case TIMESTAMP_NTZ -> new ArrowType.Timestamp(TimeUnit.MICROSECOND, null);
      case INTERVAL -> new ArrowType.Duration(TimeUnit.MICROSECOND);
      case VOID -> ArrowType.Null.INSTANCE;
    };
  }

  private static DataType typeOf(Field field, String column, int depth) {
    if (depth > DataType.MAX_DEPTH) {
      throw new SetupException(
          "Column %s nests more than %d levels deep.".formatted(column, DataType.MAX_DEPTH));
    }
    ArrowType type = field.getType();
    List<Field> children = field.getChildren();
    return switch (type.getTypeID()) {
      case Null -> Simple.VOID;
      case Bool -> Simple.BOOLEAN;
      case Int -> integer((ArrowType.Int) type);
      case FloatingPoint ->
          ((ArrowType.FloatingPoint) type).getPrecision() == FloatingPointPrecision.DOUBLE
              ? Simple.DOUBLE
              : Simple.FLOAT;
      case Decimal ->
          new DataType.Decimal(
              ((ArrowType.Decimal) type).getPrecision(), ((ArrowType.Decimal) type).getScale());
      case Utf8, LargeUtf8, Utf8View -> Simple.STRING;
      case Binary, LargeBinary, BinaryView, FixedSizeBinary -> Simple.BINARY;
      case Date -> Simple.DATE;
      case Time -> Simple.TIME;
      case Timestamp ->
          ((ArrowType.Timestamp) type).getTimezone() == null
              ? Simple.TIMESTAMP_NTZ
              : Simple.TIMESTAMP;
      case Duration, Interval -> Simple.INTERVAL;
      case List, LargeList, FixedSizeList, ListView, LargeListView ->
          new DataType.ArrayOf(typeOf(children.get(0), column, depth + 1));
      case Map -> {
        List<Field> pair = children.get(0).getChildren();
        yield new DataType.MapOf(
            typeOf(pair.get(0), column, depth + 1), typeOf(pair.get(1), column, depth + 1));
      }
      case Struct ->
          new DataType.Struct(
              children.stream()
                  .map(child -> new Member(child.getName(), typeOf(child, column, depth + 1)))
                  .toList());
      default ->
          throw new SetupException(
              "Column %s holds the Arrow type %s, which cannot cross to Python. Cast it first, or leave it out of the arguments."
                  .formatted(column, type));
    };
  }

  private static DataType integer(ArrowType.Int type) {
    return switch (type.getIsSigned() ? type.getBitWidth() : 2 * type.getBitWidth()) {
      case 8 -> Simple.TINYINT;
      case 16 -> Simple.SMALLINT;
      case 32 -> Simple.INT;
      case 64 -> Simple.BIGINT;
      default -> new DataType.Decimal(20, 0);
    };
  }

  private static Field nested(String name, ArrowType type, List<Field> children) {
    return new Field(name, FieldType.nullable(type), children);
  }

  private static Field required(Field field) {
    return new Field(field.getName(), FieldType.notNullable(field.getType()), field.getChildren());
  }
}
