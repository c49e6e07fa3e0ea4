package dev.udfbridge.duckdb;

import dev.udfbridge.error.SetupException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * Writes Parquet through DuckDB.
 *
 * <p>DuckDB pulls rows from threads of its own, keeps batches for as long as it likes, and flattens
 * exceptions into text. So it never sees the caller's reader: the caller's thread writes an Arrow
 * stream into a pipe, and DuckDB reads the other end. It also starts while the first rows are made.
 */
final class ParquetOutput {
  private ParquetOutput() {}

  static void write(Rows rows, Path file) throws IOException {
    Schema schema = Fields.messageSchema(rows.reader());
    String target = target(schema, file);
    Schema stored = new Schema(schema.getFields().stream().map(ParquetOutput::stored).toList());
    Pipe pipe = Pipe.open();
    CompletableFuture<Void> copy =
        CompletableFuture.runAsync(() -> copy(pipe, stored, target), Database::start);
    try (Feed feed = new Feed(pipe.sink());
        ArrowStreamWriter writer = new ArrowStreamWriter(rows.batch(), rows.reader(), feed)) {
      while (feed.isOpen() && rows.next()) {
        writer.writeBatch();
      }
    } finally {
      // However this ends, DuckDB must have let go of the file before it is removed.
      copy.exceptionally(reportedBelow -> null).join();
    }
    check(copy);
  }

  private static void check(CompletableFuture<Void> copy) throws IOException {
    if (Thread.currentThread().isInterrupted()) {
      throw new InterruptedIOException();
    }
    try {
      copy.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof SetupException setup) {
        throw setup;
      }
      throw new IOException(e.getMessage(), e.getCause());
    }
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

  private static void copy(Pipe pipe, Schema stored, String target) {
    try (Pipe.SourceChannel source = pipe.source();
        BufferAllocator allocator = new RootAllocator();
        ArrowArrayStream stream = ArrowArrayStream.allocateNew(allocator)) {
      Data.exportArrayStream(allocator, reader(source, stored, allocator), stream);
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
    } catch (IOException | SQLException e) {
      throw new CompletionException(e);
    }
  }

  // DuckDB writes a NULL fixed-size list in a way that pyarrow cannot read, so they become lists.
  private static String column(ResultSet described) throws SQLException {
    String name = Sql.name(described.getString("column_name"));
    String type = described.getString("column_type");
    String plain = type.replaceAll("(\"[^\"]*\")|(?<=\\[)\\d+(?=])", "$1");
    return plain.equals(type) ? name : "%s::%s AS %s".formatted(name, plain, name);
  }

  private static ArrowReader reader(
      Pipe.SourceChannel source, Schema stored, BufferAllocator allocator) {
    return new ArrowStreamReader(source, allocator) {
      @Override
      protected Schema readSchema() throws IOException {
        super.readSchema();
        return stored;
      }
    };
  }

  /**
   * The pipe's writing end. It breaks when DuckDB fails or the caller is interrupted, and those are
   * reported instead; Arrow's writer would leak its dictionaries if its channel threw on close.
   */
  private record Feed(Pipe.SinkChannel sink) implements WritableByteChannel {
    @Override
    public int write(ByteBuffer bytes) throws IOException {
      try {
        return sink.write(bytes);
      } catch (IOException broken) {
        sink.close();
        int dropped = bytes.remaining();
        bytes.position(bytes.limit());
        return dropped;
      }
    }

    @Override
    public boolean isOpen() {
      return sink.isOpen();
    }

    @Override
    public void close() throws IOException {
      sink.close();
    }
  }
}
