package dev.udfbridge.spark;

import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.function.MapPartitionsFunction;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoder;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.analysis.GetColumnByOrdinal;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.encoders.AgnosticEncoder;
import org.apache.spark.sql.catalyst.encoders.ExpressionEncoder;
import org.apache.spark.sql.catalyst.encoders.RowEncoder;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.objects.StaticInvoke;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.classic.ExpressionUtils;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.AbstractDataType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.ObjectType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.ArrowUtils;
import org.apache.spark.sql.vectorized.ColumnarBatchRow;
import org.apache.spark.util.Utils;
import scala.Option;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/**
 * What the adapter needs of Spark beyond its stable API, {@link RowBatches}'s writer aside.
 *
 * <p>Spark gives Arrow batches only to Python, and its {@code Row} turns each value into a Java
 * object, which takes time and changes some old dates and malformed text. So {@code mapPartitions}
 * gets encoders that hand over Spark's own rows as they are.
 */
final class Catalyst {
  private static final String ROW = "row";

  private Catalyst() {}

  /** Spark has finished with each row that {@code task} gives before it asks for another. */
  static Dataset<Row> mapPartitions(
      Dataset<Row> rows,
      MapPartitionsFunction<InternalRow, ColumnarBatchRow> task,
      StructType result) {
    // The two classes differ on purpose. Between steps of one class Spark hands the objects on
    // unread, whatever has been done to the columns.
    Dataset<Row> packed = Partitions.numbered(rows).select(functions.struct("*").as(ROW));
    StructType struct = numbered(result);
    // Where Spark sees only some fields of an encoder's struct being used, it renumbers them, and
    // counts on the encoder to do the same. Ours cannot, so the struct is first used whole.
    Column whole = ExpressionUtils.column(relabel(UnresolvedAttribute.quoted(ROW), struct));
    Dataset<Row> results =
        packed
            .as(encoder(InternalRow.class, packed.schema().apply(0).dataType()))
            .mapPartitions(task, encoder(ColumnarBatchRow.class, struct))
            .select(whole.as(ROW));
    StructField[] fields = result.fields();
    return results.select(
        IntStream.range(0, fields.length)
            .mapToObj(
                i ->
                    functions
                        .col(ROW)
                        .getField(Partitions.name(i))
                        .as(fields[i].name(), fields[i].metadata()))
            .toArray(Column[]::new));
  }

  static Schema arrowSchema(StructType columns, ZoneId zone) {
    return ArrowUtils.toArrowSchema(columns, zone.getId(), true, false, false);
  }

  static DataType sparkType(Field field) {
    return ArrowUtils.fromArrowField(field);
  }

  /** Whether the type holds text that Spark compares by anything other than its bytes. */
  static boolean isCollated(DataType type) {
    return type.existsRecursively(
        part -> part instanceof StringType text && !text.supportsBinaryOrdering());
  }

  /** Spark takes more spellings than {@link ZoneId#of}. */
  static ZoneId zone(String name) {
    return DateTimeUtils.getZoneId(name);
  }

  /** One of the folders that Spark itself spills to. */
  static Path scratchFolder() {
    return Path.of(Utils.getLocalDir(SparkEnv.get().conf()));
  }

  private static StructType numbered(StructType columns) {
    StructType numbered = new StructType();
    for (StructField field : columns.fields()) {
      numbered = numbered.add(Partitions.name(numbered.size()), field.dataType());
    }
    return numbered;
  }

  /** For a table whose one column, {@link #ROW}, is a struct: that struct is the object. */
  @SuppressWarnings("unchecked") // Spark takes the class from the expressions.
  private static <T extends InternalRow> Encoder<T> encoder(Class<T> type, DataType struct) {
    ObjectType object = new ObjectType(type);
    Expression name = Literal.create(ROW, DataTypes.StringType);
    Expression toColumn = relabel(new BoundReference(0, object, false), struct);
    Expression toObject = relabel(new GetColumnByOrdinal(0, struct), object);
    AgnosticEncoder<?> shape = RowEncoder.encoderFor(new StructType().add(ROW, struct, false));
    return new ExpressionEncoder<>(
        (AgnosticEncoder<T>) shape, new CreateNamedStruct(seq(List.of(name, toColumn))), toObject);
  }

  /** The same object under another type: to Spark's generated code, a struct is an InternalRow. */
  private static Expression relabel(Expression value, DataType type) {
    Seq<AbstractDataType> anyTypes = seq(List.of());
    return new StaticInvoke(
        Objects.class,
        type,
        "requireNonNull",
        seq(List.of(value)),
        anyTypes,
        false,
        false,
        true,
        Option.empty());
  }

  private static <T> Seq<T> seq(List<T> items) {
    return CollectionConverters.asScala(items).toList();
  }
}
