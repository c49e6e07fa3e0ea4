package dev.udfbridge.duckdb;

import dev.udfbridge.error.SetupException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.channels.Pipe;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.Statement;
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
    String statement = copyStatement(schema, file);
    Schema stored = new Schema(schema.getFields().stream().map(ParquetOutput::stored).toList());
    Pipe pipe = Pipe.open();
    CompletableFuture<Void> copy =
        CompletableFuture.runAsync(() -> copy(pipe, stored, statement), ParquetOutput::startThread);
    try (Pipe.SinkChannel sink = pipe.sink();
        ArrowStreamWriter writer = new QuietWriter(rows, sink)) {
      while (rows.next()) {
        writer.writeBatch();
      }
      writer.end();
    } catch (IOException brokenPipe) {
      await(copy);
      throw brokenPipe;
    } finally {
      // However this ends, DuckDB must have let go of the file before it is removed.
      copy.exceptionally(reportedElsewhere -> null).join();
    }
    await(copy);
  }

  private static void await(CompletableFuture<Void> copy) throws IOException {
    try {
      copy.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof SetupException setup) {
        throw setup;
      }
      throw new IOException(e.getCause() == null ? null : e.getCause().getMessage(), e);
    }
    if (Thread.currentThread().isInterrupted()) {
      throw new InterruptedIOException();
    }
  }

  private static void startThread(Runnable task) {
    Thread thread = new Thread(task, "udf-bridge-parquet");
    thread.setDaemon(true);
    thread.start();
  }

  private static String copyStatement(Schema schema, Path file) {
    Optional<String> repeated =
        Fields.repeatedName(schema.getFields(), name -> name.toLowerCase(Locale.ROOT));
    if (repeated.isPresent()) {
      throw new SetupException(
          "Parquet output cannot hold two columns named %s, in any letter case. Rename one, or write .arrow or .csv."
              .formatted(repeated.get()));
    }
    // Arrow's readers find in this entry what Parquet has no type for: durations and time zones.
    String arrowSchema = Base64.getEncoder().encodeToString(schema.serializeAsMessage());
    return "COPY (FROM result) TO %s (FORMAT parquet, USE_TMP_FILE false, ROW_GROUP_SIZE 122880, KV_METADATA {'ARROW:schema': %s})"
        .formatted(Sql.text(file.toAbsolutePath().toString()), Sql.text(arrowSchema));
  }

  // As an INTERVAL, DuckDB would cut a duration to milliseconds and refuse a negative one.
  private static Field stored(Field field) {
    ArrowType type = field.getType();
    if (field.getName().isEmpty() || !isStorable(type)) {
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
      case Decimal -> ((ArrowType.Decimal) type).getBitWidth() <= 128;
      case FloatingPoint ->
          ((ArrowType.FloatingPoint) type).getPrecision() != FloatingPointPrecision.HALF;
      default -> true;
    };
  }

  private static void copy(Pipe pipe, Schema stored, String copyStatement) {
    try (Pipe.SourceChannel source = pipe.source();
        BufferAllocator allocator = new RootAllocator();
        ArrowArrayStream stream = ArrowArrayStream.allocateNew(allocator)) {
      Data.exportArrayStream(allocator, reader(source, stored, allocator), stream);
      try (Database database = Database.open();
          Statement statement = database.connection().createStatement()) {
        database.connection().registerArrowStream("result", stream);
        statement.execute(copyStatement);
      } finally {
        if (stream.snapshot().release != 0) {
          stream.release();
        }
      }
    } catch (IOException | SQLException e) {
      throw new CompletionException(e);
    }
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

  /** Frees its copies of the dictionaries on close, even when the pipe is broken. */
  private static final class QuietWriter extends ArrowStreamWriter {
    QuietWriter(Rows rows, Pipe.SinkChannel sink) {
      super(rows.batch(), rows.reader(), sink);
    }
  }
}
