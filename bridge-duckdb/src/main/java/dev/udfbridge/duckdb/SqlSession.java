package dev.udfbridge.duckdb;

import dev.udfbridge.Bridge;
import dev.udfbridge.PythonModule;
import dev.udfbridge.error.BridgeException;
import dev.udfbridge.error.SetupException;
import dev.udfbridge.error.StorageException;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.PreparedStatement;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.util.AutoCloseables;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;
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
  interface Work<T> {
    T run(SqlSession session) throws IOException, SQLException;
  }

  private record Column(String name, String type) {}

  /** The types that DuckDB writes to Parquet just as it would after a trip through Arrow. */
  private static final Pattern PLAIN =
      Pattern.compile(
          "BOOLEAN|(TINY|SMALL|BIG)INT|INTEGER|FLOAT|DOUBLE|DECIMAL\\(\\d+,\\d+\\)|VARCHAR|BLOB"
              + "|DATE|TIMESTAMP( WITH TIME ZONE)?");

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

  /** The caller closes the session, which closes {@code inputs}. A failure closes both. */
  static <T> T open(
      BufferAllocator allocator, Collection<? extends AutoCloseable> inputs, Work<T> work) {
    Deque<AutoCloseable> owned = new ArrayDeque<>(inputs);
    SqlSession session = null;
    try {
      session = new SqlSession(allocator, Database.open(), owned);
      session.database.run("SET jdbc_stream_results = false");
      session.database.boundOperators();
      return work.run(session);
    } catch (IOException | SQLException | RuntimeException e) {
      AutoCloseables.close(e, session == null ? AutoCloseables.all(owned) : session);
      if (e instanceof BridgeException known) {
        throw known;
      }
      throw session == null ? badQuery(e) : session.explain(e);
    }
  }

  /** These rows, as a reader whose closing closes this session too. */
  ArrowReader closedWith(ArrowReader rows) {
    return checked(rows, this);
  }

  private ArrowReader checked(ArrowReader rows, AutoCloseable owner) {
    return new RelayReader(rows, owner, Inexact::refuseWrapped, failure -> {}, allocator);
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
            rows,
            null,
            column -> {},
            failure -> tableFailure.compareAndSet(null, failure),
            allocator);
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
    return isSelect(sql) ? throughTable(sql, columnsOf(sql)) : inMemory(sql);
  }

  /** Runs the statements, and drops the result. */
  void discard(String sql) throws IOException, SQLException {
    if (isSelect(sql)) {
      complete("EXPLAIN ANALYZE FROM " + asTable(sql));
    } else {
      inMemory(sql).close();
    }
  }

  /** Runs the statements, and writes the result as {@link DataFiles#write} does. */
  void write(String sql, Path output, String timeZone) throws IOException, SQLException {
    List<Column> columns = isSelect(sql) ? columnsOf(sql) : null;
    if (columns != null
        && Format.of(output).equals(Optional.of(Format.PARQUET))
        && columns.stream().allMatch(column -> PLAIN.matcher(column.type).matches())) {
      copy(sql, columns, output);
      return;
    }
    try (ArrowReader rows =
        checked(columns == null ? inMemory(sql) : throughTable(sql, columns), () -> {})) {
      DataFiles.write(rows, output, timeZone);
    }
  }

  /**
   * The query writes the file itself, which spares its rows a table and two trips through Arrow.
   */
  private void copy(String sql, List<Column> columns, Path output)
      throws IOException, SQLException {
    Schema schema;
    try (ArrowReader nulls = inMemory(select(columns, i -> "NULL::" + columns.get(i).type))) {
      schema = Fields.messageSchema(nulls);
    }
    String rows = selectFrom(columns, asTable(sql));
    OutputFile.replace(
        output,
        draft -> {
          try {
            complete("COPY (%s) TO %s".formatted(rows, ParquetOutput.target(schema, draft)));
          } catch (SQLException e) {
            if (String.valueOf(e.getMessage()).contains(draft.getFileName().toString())) {
              throw new IOException(e.getMessage(), e);
            }
            throw explain(e);
          }
        });
  }

  private boolean isSelect(String sql) throws SQLException {
    String selects = "system.main.json_serialize_sql(" + Sql.text(sql) + ")";
    String count = "SELECT system.main.json_array_length(" + selects + ", 'statements')";
    return database.list(count, row -> row.getInt(1)).get(0) == 1;
  }

  private ArrowReader throughTable(String sql, List<Column> columns) throws SQLException {
    complete("CREATE TEMP TABLE %s AS FROM %s".formatted(RESULT, asTable(sql)));
    database.run("SET jdbc_stream_results = true");
    return QueryReader.open(database, selectFrom(columns, RESULT), BATCH_ROWS, allocator);
  }

  /** Runs a statement to its end, or until an interrupt. */
  private void complete(String command) throws SQLException {
    try (Statement statement = database.connection().createStatement()) {
      database.execute(statement, command + "; SELECT 1").close();
    }
  }

  private List<Column> columnsOf(String sql) throws SQLException {
    try (PreparedStatement prepared = database.connection().prepareStatement(sql)) {
      return exactColumns(prepared.getMetaData());
    }
  }

  private static List<Column> exactColumns(ResultSetMetaData found) throws SQLException {
    List<Column> columns = new ArrayList<>();
    for (int i = 1; i <= found.getColumnCount(); i++) {
      Column column = new Column(found.getColumnName(i), found.getColumnTypeName(i));
      Inexact.refuseType(column.name, column.type);
      columns.add(column);
    }
    return columns;
  }

  private static String asTable(String sql) {
    return "system.main.query(" + Sql.text(sql) + ")";
  }

  /** A table renames the second column of one name, so the query's own names are put back. */
  private static String selectFrom(List<Column> columns, String table) {
    return select(columns, i -> "#" + (i + 1)) + " FROM " + table;
  }

  private static String select(List<Column> columns, IntFunction<String> value) {
    return IntStream.range(0, columns.size())
        .mapToObj(i -> value.apply(i) + " AS " + Sql.name(columns.get(i).name))
        .collect(Collectors.joining(", ", "SELECT ", ""));
  }

  /** Runs the query, and keeps all of its result in memory. */
  ArrowReader inMemory(String sql) throws SQLException {
    // The connection closes its statements.
    Statement statement = database.connection().createStatement();
    try {
      DuckDBResultSet result = (DuckDBResultSet) database.execute(statement, sql);
      var unused = exactColumns(result.getMetaData());
      return (ArrowReader) result.arrowExportStream(allocator, BATCH_ROWS);
    } catch (SQLException e) {
      // The driver says this once it has run a statement that gives no rows, such as COPY.
      if (String.valueOf(e.getMessage()).startsWith("executeQuery() can only be used")) {
        return inMemory("SELECT true AS success");
      }
      throw e;
    }
  }

  @Override
  public void close() {
    try {
      // The database goes first, since it may hold batches of the tables.
      AutoCloseables.close(database, AutoCloseables.all(owned));
    } catch (Exception e) {
      throw new StorageException("Cannot release the query's database: " + e.getMessage(), e);
    }
  }
}
