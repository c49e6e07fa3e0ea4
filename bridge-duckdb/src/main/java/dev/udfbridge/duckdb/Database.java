package dev.udfbridge.duckdb;

import dev.udfbridge.core.process.Janitor;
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
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;

/** A private in-memory DuckDB that downloads nothing and spills only into a folder of its own. */
final class Database implements AutoCloseable {
  /** Makes a value of the row that a result set stands on. */
  interface RowMapper<T> {
    T map(ResultSet row) throws SQLException;
  }

  private final DuckDBConnection connection;
  private final Path scratch;
  private final Janitor janitor;

  private Database(DuckDBConnection connection, Path scratch, Janitor janitor) {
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

  /** Lends the connection until this database is closed. */
  DuckDBConnection connection() {
    return connection;
  }

  /** A private folder that is removed with this database. */
  Path scratch() {
    return scratch;
  }

  /** Runs a query whose result is small. */
  <T> List<T> list(String query, RowMapper<T> mapper) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(query)) {
      List<T> values = new ArrayList<>();
      while (rows.next()) {
        values.add(mapper.map(rows));
      }
      return values;
    }
  }

  @Override
  public void close() throws SQLException {
    try (janitor) {
      connection.close();
    }
  }
}
