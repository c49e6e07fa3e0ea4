package dev.udfbridge.duckdb;

import dev.udfbridge.BatchFunction;
import dev.udfbridge.Bridge;
import dev.udfbridge.Mode;
import dev.udfbridge.PythonModule;
import dev.udfbridge.Signature;
import dev.udfbridge.Udf;
import dev.udfbridge.error.BridgeException;
import dev.udfbridge.error.SetupException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Python functions that the queries of one DuckDB connection can call, in any expression. DuckDB
 * hands them up to 2,048 rows at a time, from all of its threads.
 *
 * <pre>{@code
 * try (SqlFunctions functions = SqlFunctions.on(connection, bridge)) {
 *   functions.registerAll(PythonModule.file(Path.of("text.py")));
 *   try (ResultSet rows = statement.executeQuery("SELECT mask_email(email) FROM people")) {
 *     ...
 *   } catch (SQLException e) {
 *     throw functions.explain(e);
 *   }
 * }
 * }</pre>
 *
 * <p>Use it from one thread at a time, and between queries.
 */
public final class SqlFunctions implements AutoCloseable {
  private static final List<Mode> CALLABLE = List.of(Mode.ROW, Mode.SCALAR, Mode.ITERATOR);
  private static final Pattern UNKNOWN =
      Pattern.compile("Function with name \"?(.+?)\"? does not exist");

  private final Connection connection;
  private final Bridge bridge;
  private final @Nullable SqlVectors whole;
  private final SqlCalls calls = new SqlCalls();
  private final Map<String, SqlFunction> functions = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Map<String, String> refused = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  /** Without {@code whole}, values are copied one by one. */
  SqlFunctions(Connection connection, Bridge bridge, @Nullable SqlVectors whole) {
    this.connection = connection;
    this.bridge = bridge;
    this.whole = whole;
  }

  /** Borrows both until the caller closes the result. */
  public static SqlFunctions on(Connection connection, Bridge bridge) {
    return new SqlFunctions(connection, bridge, SqlVectors.OF_DRIVER);
  }

  /**
   * Registers a row, scalar or iterator function. It hides a built-in function of that name.
   *
   * @throws SetupException if it does not load, a query could not call it, or the name is taken
   */
  public SqlFunctions register(String name, Udf udf) {
    Signature signature = callable(name, udf);
    requireFree(name);
    add(name, udf, signature);
    return this;
  }

  /**
   * Registers, under its own name, each of a module's functions that a query can call. The others
   * are {@link #refused}.
   *
   * @throws SetupException if the module does not load, or one of its names is taken
   */
  public SqlFunctions registerAll(PythonModule module) {
    for (Udf udf : BatchFunction.functionsIn(bridge, module)) {
      String name = udf.name();
      if (unlessRefused(name, () -> callable(name, udf))) {
        // Passing over a second function of one name would let a query call the wrong one.
        requireFree(name);
        unlessRefused(name, () -> add(name, udf, BatchFunction.signatureOf(bridge, udf)));
      }
    }
    return this;
  }

  private boolean unlessRefused(String name, Runnable step) {
    try {
      step.run();
      return true;
    } catch (SetupException e) {
      refused.put(name, String.valueOf(e.getMessage()));
      return false;
    }
  }

  private Signature callable(String name, Udf udf) {
    Signature signature = BatchFunction.signatureOf(bridge, udf);
    if (!CALLABLE.contains(signature.mode())) {
      throw refusal(
          name,
          "it runs in %s mode, and a query can call only row, scalar and iterator functions. Run it with udf-bridge run, or in a Pipeline."
              .formatted(signature.mode()));
    } else if (signature.returns().isEmpty()) {
      throw refusal(
          name, "its return type is unknown. Give it a hint such as -> str, or @udf(\"string\").");
    }
    return signature;
  }

  private void requireFree(String name) {
    if (functions.containsKey(name)) {
      throw refusal(name, "another function has that name, as SQL ignores case. Rename one.");
    }
  }

  private void add(String name, Udf udf, Signature signature) {
    SqlFunction function = new SqlFunction(bridge, udf, signature, calls, whole);
    try {
      function.register(connection, name);
    } catch (SQLException | SetupException e) {
      throw refusal(name, "DuckDB cannot register it. " + e.getMessage());
    }
    functions.put(name, function);
    refused.remove(name);
  }

  private static SetupException refusal(String name, String reason) {
    return new SetupException("A query cannot call " + name + ": " + reason);
  }

  /** The names that queries can call. */
  public Set<String> names() {
    return Collections.unmodifiableSet(functions.keySet());
  }

  /** Why {@link #registerAll} passed over each function that it did. */
  public Map<String, String> refused() {
    return Collections.unmodifiableMap(refused);
  }

  /**
   * What lies behind an exception from a query on this connection: a function's own failure, as
   * {@code run} would throw it, or else a {@link SetupException} about the query.
   */
  public BridgeException explain(Exception thrown) {
    return calls.behind(thrown).orElseGet(() -> explainQuery(thrown));
  }

  private SetupException explainQuery(Exception thrown) {
    Matcher unknown = UNKNOWN.matcher(String.valueOf(thrown.getMessage()));
    Optional<String> name = unknown.find() ? Optional.of(unknown.group(1)) : Optional.empty();
    return name.map(refused::get)
        .map(reason -> new SetupException(reason, thrown))
        .orElseGet(() -> SqlSession.badQuery(thrown));
  }

  /** Removes the functions from the connection, and gives their workers back to the bridge. */
  @Override
  public void close() throws SQLException {
    functions.values().forEach(SqlFunction::close);
    try {
      if (!connection.isClosed()) {
        for (String name : functions.keySet()) {
          try (Statement statement = connection.createStatement()) {
            statement.execute("DROP MACRO IF EXISTS temp.main." + Sql.name(name));
          }
        }
      }
    } finally {
      functions.clear();
    }
  }
}
