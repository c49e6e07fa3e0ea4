package dev.udfbridge.duckdb;

import dev.udfbridge.core.process.Janitor;
import dev.udfbridge.error.CancelledException;
import dev.udfbridge.error.SetupException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;
import org.jspecify.annotations.Nullable;

/** A private in-memory DuckDB that downloads nothing and spills only into a folder of its own. */
final class Database implements AutoCloseable {
  /** Makes a value of the row that a result set stands on. */
  interface RowMapper<T> {
    T map(ResultSet row) throws SQLException;
  }

  private static final long STACK_BYTES = 64 << 20;
  private static final long OPERATOR_MIB_PER_CORE = 512;

  private final DuckDBConnection connection;
  private final Path scratch;
  private final @Nullable Janitor janitor;

  private Database(DuckDBConnection connection, Path scratch, @Nullable Janitor janitor) {
    this.connection = connection;
    this.scratch = scratch;
    this.janitor = janitor;
  }

  /** The caller closes the database. */
  static Database open() throws IOException {
    Path scratch = Files.createTempDirectory("udf-bridge-duckdb-");
    Janitor janitor = Janitor.watch(scratch);
    try {
      // Not through DriverManager, which would load every other driver on the class path.
      var connection = new DuckDBDriver().connect("jdbc:duckdb:", settings(scratch));
      NativeCopies.unlink();
      return new Database((DuckDBConnection) connection, scratch, janitor);
    } catch (SQLException | LinkageError e) {
      janitor.close();
      throw new SetupException(
          "DuckDB did not start: %s. Point java.io.tmpdir at a folder with free space that allows programs, or use .arrow files."
              .formatted(e.getCause() == null ? e : e.getCause()),
          e);
    }
  }

  private static Properties settings(Path scratch) {
    Properties settings = new Properties();
    settings.setProperty("autoinstall_known_extensions", "false");
    settings.setProperty("autoload_known_extensions", "false");
    settings.setProperty("temp_directory", scratch.resolve("spill").toString());
    // Files are streamed, so caching their bytes would only make memory grow with their size.
    settings.setProperty("enable_external_file_cache", "false");
    settings.setProperty(DuckDBDriver.JDBC_STREAM_RESULTS, "true");
    return settings;
  }

  /** The same database, for queries beside this one's. The caller closes it first. */
  Database connectAgain() throws SQLException {
    return new Database(connection.duplicate(), scratch, null);
  }

  /** Lends the connection until this database is closed. */
  DuckDBConnection connection() {
    return connection;
  }

  /** A private folder that is removed with this database. */
  Path scratch() {
    return scratch;
  }

  /** Runs a statement that has no result. */
  void run(String command) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(command);
    }
  }

  /** For queries that only scan: optimising one takes seconds on a table of 1,000 columns. */
  void stopOptimising() throws SQLException {
    run("PRAGMA disable_optimizer");
  }

  /**
   * Makes large sorts and joins spill. It also bounds the rows that wait for their place in a
   * Parquet file, which DuckDB lets pile up to a quarter of this limit, or else of nearly all
   * memory. Unlike {@code memory_limit}, it fails no query that needs more.
   */
  void boundOperators() throws SQLException {
    long mib = OPERATOR_MIB_PER_CORE * Runtime.getRuntime().availableProcessors();
    run("SET operator_memory_limit = '" + mib + "MiB'");
  }

  /** Runs a query whose result is small. */
  <T> List<T> list(String query, RowMapper<T> mapper) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet rows = execute(statement, query)) {
      List<T> values = new ArrayList<>();
      while (rows.next()) {
        values.add(mapper.map(rows));
      }
      return values;
    }
  }

  /** The columns that a query would give. */
  List<Field> fieldsOf(String query, BufferAllocator allocator) throws IOException, SQLException {
    try (ArrowReader none = QueryReader.open(this, query + " LIMIT 0", 1, allocator)) {
      return Fields.messageSchema(none).getFields();
    }
  }

  /**
   * Runs a query as far as its first rows, and a second time if it fails there. An interrupt
   * cancels it.
   */
  ResultSet execute(Statement statement, String query) throws SQLException {
    FutureTask<ResultSet> task = new FutureTask<>(() -> executeOrExplain(statement, query));
    start(task);
    try {
      return task.get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof SQLException failure ? failure : new SQLException(e);
    } catch (InterruptedException e) {
      try {
        // A cancellation that comes before the query has started is lost, so it is repeated.
        while (!task.isDone()) {
          statement.cancel();
          LockSupport.parkNanos(1_000_000);
        }
      } finally {
        Thread.currentThread().interrupt();
      }
      throw new CancelledException("Interrupted while reading the input.", e);
    }
  }

  private ResultSet executeOrExplain(Statement statement, String query) throws SQLException {
    try {
      return statement.executeQuery(query);
    } catch (SQLException e) {
      // When a streamed query fails in its first rows, the driver loses the reason. A statement
      // that streams nothing fails as early, and keeps it.
      if (String.valueOf(e.getMessage()).endsWith("Invalid result set")) {
        run("SET VARIABLE probe = (SELECT max(hash(r)) FROM (" + query + ") AS r)");
      }
      throw e;
    }
  }

  /**
   * Runs work that calls DuckDB on a thread of its own. DuckDB heeds no interrupt, and its planner
   * needs more stack than Java's threads have: a native overflow would end the JVM.
   */
  static void start(Runnable work) {
    thread(work).start();
  }

  static Thread thread(Runnable work) {
    Thread thread = new Thread(null, work, "udf-bridge-duckdb", STACK_BYTES);
    thread.setDaemon(true);
    return thread;
  }

  @Override
  public void close() throws SQLException {
    try (janitor) {
      connection.close();
    }
  }
}
