package dev.udfbridge.duckdb;

import dev.udfbridge.Bridge;
import dev.udfbridge.PythonModule;
import dev.udfbridge.error.BridgeException;
import dev.udfbridge.error.SetupException;
import java.io.IOException;
import java.sql.PreparedStatement;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.util.AutoCloseables;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.duckdb.DuckDBResultSet;
import org.jspecify.annotations.Nullable;

/**
 * A private database for one query of the user's.
 *
 * <p>The query always runs to its end before its first row is read. When a streamed query fails
 * early the driver loses the reason, and running it again to find out would repeat its effects.
 */
final class SqlSession implements AutoCloseable {
  /** Prepares the session and runs its query. */
  interface Work {
    ArrowReader run(SqlSession session) throws IOException, SQLException;
  }

  private static final String RESULT = "udf_bridge_result";
  private static final int BATCH_ROWS = 16_384;

  private final BufferAllocator allocator;
  private final Database database;
  private final Deque<AutoCloseable> owned;
  private final AtomicReference<@Nullable BridgeException> tableFailure = new AtomicReference<>();
  private @Nullable SqlFunctions functions;

  private SqlSession(BufferAllocator allocator, Database database, Deque<AutoCloseable> owned) {
    this.allocator = allocator;
    this.database = database;
    this.owned = owned;
  }

  /** Closing the result closes the session and {@code inputs}; so does a failure. */
  static ArrowReader run(
      BufferAllocator allocator, Collection<? extends AutoCloseable> inputs, Work work) {
    Deque<AutoCloseable> owned = new ArrayDeque<>(inputs);
    SqlSession session = null;
    try {
      session = new SqlSession(allocator, Database.open(), owned);
      session.database.run("SET jdbc_stream_results = false");
      return new RelayReader(work.run(session), session, failure -> {}, allocator);
    } catch (IOException | SQLException | RuntimeException e) {
      AutoCloseables.close(e, session == null ? AutoCloseables.all(owned) : session);
      if (e instanceof BridgeException known) {
        throw known;
      }
      throw session == null ? badQuery(e) : session.explain(e);
    }
  }

  private BridgeException explain(Exception failure) {
    BridgeException ofTable = tableFailure.get();
    if (ofTable != null) {
      return ofTable;
    }
    return functions == null ? badQuery(failure) : functions.explain(failure);
  }

  static SetupException badQuery(Exception failure) {
    return new SetupException(
        "The query failed: %s\nCorrect it; the dialect is DuckDB's."
            .formatted(failure.getMessage()),
        failure);
  }

  void setZone(String timeZone) throws SQLException {
    ZoneId zone = Zones.parse(timeZone);
    // DuckDB's ICU knows a fixed offset only in the form GMT+09:00.
    boolean fixed = zone.normalized() instanceof ZoneOffset;
    String offset = zone.normalized().equals(ZoneOffset.UTC) ? "UTC" : "GMT" + zone.normalized();
    database.run("SET TimeZone = " + Sql.text(fixed ? offset : zone.getId()));
  }

  /** Borrows the rows until this session is closed. */
  void addTable(String name, ArrowReader rows) {
    ArrowArrayStream stream = ArrowArrayStream.allocateNew(allocator);
    owned.push(stream);
    // DuckDB flattens what a reader throws into text, so the exception is kept here.
    RelayReader watched =
        new RelayReader(
            rows, null, failure -> tableFailure.compareAndSet(null, failure), allocator);
    Data.exportArrayStream(allocator, watched, stream);
    owned.push(() -> releaseIfUnread(stream));
    database.connection().registerArrowStream(name, stream);
  }

  private static void releaseIfUnread(ArrowArrayStream stream) {
    if (stream.snapshot().release != 0) {
      stream.release();
    }
  }

  void addFunctions(Bridge bridge, List<PythonModule> modules) {
    functions = SqlFunctions.on(database.connection(), bridge);
    owned.push(functions);
    modules.forEach(functions::registerAll);
  }

  /** Runs the statements. The result of a lone SELECT goes into a table, which can spill. */
  ArrowReader spilling(String sql) throws SQLException {
    String selects = "system.main.json_serialize_sql(" + Sql.text(sql) + ")";
    String count = "SELECT system.main.json_array_length(" + selects + ", 'statements')";
    if (database.list(count, row -> row.getInt(1)).get(0) != 1) {
      return inMemory(sql);
    }
    String columns = columnsOf(sql);
    String fill = "CREATE TEMP TABLE %s AS FROM system.main.query(%s); SELECT 1";
    try (Statement statement = database.connection().createStatement()) {
      database.execute(statement, fill.formatted(RESULT, Sql.text(sql))).close();
    }
    database.run("SET jdbc_stream_results = true");
    return QueryReader.open(
        database, "SELECT " + columns + " FROM " + RESULT, BATCH_ROWS, allocator);
  }

  /** A table renames the second column of one name, so the query's own names are put back. */
  private String columnsOf(String sql) throws SQLException {
    try (PreparedStatement prepared = database.connection().prepareStatement(sql)) {
      ResultSetMetaData columns = prepared.getMetaData();
      StringJoiner names = new StringJoiner(", ");
      for (int i = 1; i <= columns.getColumnCount(); i++) {
        names.add("#" + i + " AS " + Sql.name(columns.getColumnName(i)));
      }
      return names.toString();
    }
  }

  /** Runs the query, and keeps all of its result in memory. */
  ArrowReader inMemory(String sql) throws SQLException {
    // The connection closes its statements.
    Statement statement = database.connection().createStatement();
    DuckDBResultSet result = (DuckDBResultSet) database.execute(statement, sql);
    return (ArrowReader) result.arrowExportStream(allocator, BATCH_ROWS);
  }

  @Override
  public void close() throws Exception {
    // The database goes first, since it may hold batches of the tables.
    AutoCloseables.close(database, AutoCloseables.all(owned));
  }
}
