package dev.udfbridge.duckdb;

import dev.udfbridge.error.SetupException;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * Writes Parquet through DuckDB.
 *
 * <p>DuckDB pulls rows from threads of its own, keeps batches for as long as it likes, and flattens
 * exceptions into text. So it never sees the caller's reader: it reads a {@link Handover}. It also
 * starts while the first rows are made.
 */
final class ParquetOutput {
  private ParquetOutput() {}

  static void write(Rows rows, Path file) throws IOException {
    Schema schema = Fields.messageSchema(rows.reader());
    String target = target(schema, file);
    Schema stored = new Schema(schema.getFields().stream().map(ParquetOutput::stored).toList());
    Handover.run(rows, stored, (batches, allocator) -> copy(batches, target, allocator));
  }

  /** The file and options of a COPY statement. */
  static String target(Schema schema, Path file) {
    Optional<String> repeated =
        Fields.repeatedName(schema.getFields(), name -> name.toLowerCase(Locale.ROOT));
    if (repeated.isPresent()) {
      throw new SetupException(
          "Parquet output cannot hold two columns named %s, in any letter case. Rename one, or write .arrow or .csv."
              .formatted(repeated.get()));
    }
    // Arrow's readers find in this entry what Parquet has no type for: durations and time zones.
    Schema hints = new Schema(schema.getFields().stream().map(ParquetOutput::hint).toList());
    String arrowSchema = Base64.getEncoder().encodeToString(hints.serializeAsMessage());
    return "%s (FORMAT parquet, USE_TMP_FILE false, KV_METADATA {'ARROW:schema': %s})"
        .formatted(Sql.text(file.toAbsolutePath().toString()), Sql.text(arrowSchema));
  }

  // pyarrow fails on a NULL in a list that it is told has a fixed size.
  private static Field hint(Field field) {
    boolean fixed = field.getType() instanceof ArrowType.FixedSizeList;
    List<Field> children = field.getChildren().stream().map(ParquetOutput::hint).toList();
    // Its metadata goes too: an extension type, such as a tensor, would demand the fixed size.
    return fixed
        ? new Field(field.getName(), FieldType.nullable(ArrowType.List.INSTANCE), children)
        : Fields.with(field, field.getType(), children);
  }

  // As an INTERVAL, DuckDB would cut a duration to milliseconds and refuse a negative one.
  private static Field stored(Field field) {
    ArrowType type = field.getType();
    boolean hollow = type instanceof ArrowType.Struct && field.getChildren().isEmpty();
    if (field.getName().isEmpty() || hollow || !isStorable(type)) {
      throw new SetupException(
          "Parquet output cannot hold the column <%s> exactly. Choose an --output that ends in .arrow."
              .formatted(field));
    }
    List<Field> children = field.getChildren().stream().map(ParquetOutput::stored).toList();
    return Fields.with(
        field, type instanceof ArrowType.Duration ? new ArrowType.Int(64, true) : type, children);
  }

  private static boolean isStorable(ArrowType type) {
    return switch (type.getTypeID()) {
      case Interval, Union -> false;
      case Decimal ->
          ((ArrowType.Decimal) type).getBitWidth() <= 128
              && ((ArrowType.Decimal) type).getScale() >= 0;
      case FloatingPoint ->
          ((ArrowType.FloatingPoint) type).getPrecision() != FloatingPointPrecision.HALF;
      default -> true;
    };
  }

  private static void copy(ArrowReader batches, String target, BufferAllocator allocator)
      throws IOException, SQLException {
    try (ArrowArrayStream stream = ArrowArrayStream.allocateNew(allocator)) {
      Data.exportArrayStream(allocator, batches, stream);
      try (Database database = Database.open()) {
        database.boundOperators();
        database.connection().registerArrowStream("result", stream);
        String columns = String.join(", ", database.list("DESCRIBE result", ParquetOutput::column));
        database.run("COPY (SELECT %s FROM result) TO %s".formatted(columns, target));
      } finally {
        if (stream.snapshot().release != 0) {
          stream.release();
        }
      }
    }
  }

  // DuckDB writes a NULL fixed-size list in a way that pyarrow cannot read, so they become lists.
  private static String column(ResultSet described) throws SQLException {
    String name = Sql.name(described.getString("column_name"));
    String type = described.getString("column_type");
    String plain = type.replaceAll("(\"[^\"]*\")|(?<=\\[)\\d+(?=])", "$1");
    return plain.equals(type) ? name : "%s::%s AS %s".formatted(name, plain, name);
  }
}
