package dev.udfbridge.spark;

import java.io.Serializable;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.FieldVector;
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
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.expressions.codegen.JavaCode;
import org.apache.spark.sql.catalyst.expressions.objects.StaticInvoke;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.classic.ExpressionUtils;
import org.apache.spark.sql.execution.arrow.ArrowFieldWriter;
import org.apache.spark.sql.execution.arrow.ArrowWriter$;
import org.apache.spark.sql.types.AbstractDataType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.ObjectType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.ArrowUtils;
import org.apache.spark.sql.vectorized.ColumnarBatchRow;
import org.apache.spark.unsafe.types.UTF8String;
import org.apache.spark.util.Utils;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.collection.BufferedIterator;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/**
 * All that the adapter needs of Spark beyond its stable API.
 *
 * <p>Spark gives Arrow batches only to Python, and its {@code Row} turns each value into a Java
 * object, which takes time and changes some old dates and malformed text. So {@code mapPartitions}
 * gets encoders that hand over Spark's own rows as they are.
 */
final class Catalyst {
  static final String INPUT = "input";
  static final String RESULT = "result";

  private Catalyst() {}

  /**
   * Gives the task's columns in the struct {@link #RESULT}, and the rows that it packed in {@link
   * #INPUT}. Their fields are numbered.
   */
  static Dataset<Row> mapPartitions(Dataset<Row> rows, PartitionTask task) {
    StructType input = numbered(rows.schema());
    StructType output = new StructType().add(RESULT, numbered(task.result()), false);
    StructType parts = task.isPacked() ? output.add(INPUT, input, false) : output;
    // The two classes must differ. Between steps of one class Spark hands the objects on unread.
    MapPartitionsFunction<InternalRow, InternalRow[]> function =
        partition -> {
          var own = new Rows(CollectionConverters.asScala(partition).buffered(), input, Rows.ALL);
          return new Parts(task.run(own), task.isPacked() ? new UnsafeRow(input.size()) : null);
        };
    // Where Spark sees only some fields of an encoder's struct being used, it renumbers them, and
    // counts on the encoder to do the same. Ours cannot, so each struct is first used whole.
    return rows.as(reading(input))
        .mapPartitions(function, writing(parts))
        .select(Stream.of(parts.fields()).map(Catalyst::whole).toArray(Column[]::new));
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
      numbered = numbered.add(Partitions.name(numbered.size()), field.dataType(), field.nullable());
    }
    return numbered;
  }

  private static Encoder<InternalRow> reading(StructType columns) {
    Expression row = struct(columns, i -> new GetColumnByOrdinal(i, columns.apply(i).dataType()));
    return encoder(new StructType(), new CreateNamedStruct(seq(List.of())), new SameRow(row));
  }

  private static Encoder<InternalRow[]> writing(StructType parts) {
    ObjectType array = new ObjectType(InternalRow[].class);
    Expression all = new BoundReference(0, array, false);
    IntFunction<Expression> part =
        i ->
            call(
                Parts.class,
                "get",
                parts.apply(i).dataType(),
                all,
                Literal.create(i, DataTypes.IntegerType));
    return encoder(parts, struct(parts, part), new Literal(null, array));
  }

  @SuppressWarnings("unchecked") // Spark takes the class from the expressions.
  private static <T> Encoder<T> encoder(StructType shape, Expression toRow, Expression toObject) {
    AgnosticEncoder<?> untyped = RowEncoder.encoderFor(shape);
    return new ExpressionEncoder<>((AgnosticEncoder<T>) untyped, toRow, toObject);
  }

  private static Expression struct(StructType type, IntFunction<Expression> field) {
    List<Expression> children = new ArrayList<>();
    for (int i = 0; i < type.size(); i++) {
      children.addAll(
          List.of(Literal.create(type.apply(i).name(), DataTypes.StringType), field.apply(i)));
    }
    return new CreateNamedStruct(seq(children));
  }

  private static Column whole(StructField part) {
    Expression value = UnresolvedAttribute.quoted(part.name());
    return ExpressionUtils.column(call(Objects.class, "requireNonNull", part.dataType(), value))
        .as(part.name());
  }

  private static Expression call(Class<?> owner, String name, DataType type, Expression... with) {
    Seq<AbstractDataType> anyTypes = seq(List.of());
    return new StaticInvoke(
        owner, type, name, seq(List.of(with)), anyTypes, false, false, true, Option.empty());
  }

  private static <T> Seq<T> seq(List<T> items) {
    return CollectionConverters.asScala(items).toList();
  }

  /** A cursor over a partition. What it shows of a row lasts until it moves on. */
  static final class Rows {
    private static final int ALL = -1;

    private final BufferedIterator<InternalRow> rest;
    private final StructType columns;
    private final int width;
    private final int table;
    private @Nullable UnsafeProjection converter;
    private UnsafeRow row = new UnsafeRow();

    private Rows(BufferedIterator<InternalRow> rest, StructType columns, int table) {
      this.rest = rest;
      this.columns = columns;
      this.width = columns.size();
      this.table = table;
    }

    /** One table of a {@link Partitions#nested} partition. Each is read before the next. */
    Rows table(int position, StructType its) {
      return new Rows(rest, its, position);
    }

    boolean isEmpty() {
      return !rest.hasNext() || (table != ALL && rest.head().isNullAt(table));
    }

    boolean next() {
      if (isEmpty()) {
        return false;
      }
      InternalRow next = table == ALL ? rest.next() : rest.next().getStruct(table, width);
      row = next instanceof UnsafeRow same && same.numFields() == width ? same : convert(next);
      return true;
    }

    private UnsafeRow convert(InternalRow other) {
      converter = converter == null ? UnsafeProjection.create(columns) : converter;
      return converter.apply(other);
    }

    boolean isNull(int column) {
      return row.isNullAt(column);
    }

    int fourBytes(int column) {
      return row.getInt(column);
    }

    long eightBytes(int column) {
      return row.getLong(column);
    }

    @Nullable UTF8String text(int column) {
      return row.getUTF8String(column);
    }

    /** The row's own bytes, which are no text. */
    UTF8String whole() {
      return UTF8String.fromAddress(row.getBaseObject(), row.getBaseOffset(), size());
    }

    int size() {
      return row.getSizeInBytes();
    }

    /** Spark's own writer, which knows every type. */
    ColumnWriter writer(FieldVector vector, int column) {
      vector.allocateNew();
      ArrowFieldWriter writer = ArrowWriter$.MODULE$.createFieldWriter(vector);
      return new ColumnWriter() {
        @Override
        public void add(int index) {
          writer.write(row, column);
        }

        @Override
        public void finish(int count) {
          writer.finish();
        }
      };
    }
  }

  /** Each result beside the input row that it holds, if any. Public for Spark's generated code. */
  public static final class Parts implements Iterator<InternalRow[]> {
    private final Iterator<ColumnarBatchRow> results;
    private final @Nullable UnsafeRow input;
    private final InternalRow[] parts = new InternalRow[2];

    private Parts(Iterator<ColumnarBatchRow> results, @Nullable UnsafeRow input) {
      this.results = results;
      this.input = input;
      parts[1] = input;
    }

    public static InternalRow get(InternalRow[] parts, int index) {
      return parts[index];
    }

    @Override
    public boolean hasNext() {
      return results.hasNext();
    }

    @Override
    public InternalRow[] next() {
      ColumnarBatchRow result = results.next();
      parts[0] = result;
      if (input != null) {
        UTF8String bytes = result.getUTF8String(0);
        input.pointTo(bytes.getBaseObject(), bytes.getBaseOffset(), bytes.numBytes());
      }
      return parts;
    }
  }

  /**
   * A struct of all columns, as an object. Spark would box each value into a new row; where the row
   * at hand has just those columns, this gives that row.
   */
  public static final class SameRow extends Expression implements Serializable {
    private final Expression struct;

    public SameRow(Expression struct) {
      this.struct = struct;
    }

    @Override
    public ExprCode doGenCode(CodegenContext context, ExprCode unused) {
      return context.currentVars() == null && isInOrder()
          ? ExprCode.forNonNullValue(JavaCode.variable(context.INPUT_ROW(), InternalRow.class))
          : struct.genCode(context);
    }

    private boolean isInOrder() {
      return struct instanceof CreateNamedStruct all
          && IntStream.range(0, all.valExprs().size())
              .allMatch(
                  i -> all.valExprs().apply(i) instanceof BoundReference r && r.ordinal() == i);
    }

    @Override
    public Object eval(InternalRow row) {
      return struct.eval(row);
    }

    @Override
    public boolean nullable() {
      return false;
    }

    @Override
    public DataType dataType() {
      return new ObjectType(InternalRow.class);
    }

    @Override
    public Seq<Expression> children() {
      return seq(List.of(struct));
    }

    @Override
    public Expression withNewChildrenInternal(IndexedSeq<Expression> children) {
      return new SameRow(children.head());
    }

    @Override
    public int productArity() {
      return 1;
    }

    @Override
    public Object productElement(int index) {
      return struct;
    }

    @Override
    public boolean canEqual(Object other) {
      return other instanceof SameRow;
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof SameRow same && struct.equals(same.struct);
    }

    @Override
    public int hashCode() {
      return struct.hashCode();
    }
  }
}
