package dev.udfbridge.duckdb;

import dev.udfbridge.BatchFunction;
import dev.udfbridge.Bridge;
import dev.udfbridge.PythonModule;
import dev.udfbridge.error.CancelledException;
import dev.udfbridge.error.SetupException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;

/**
 * Runs DuckDB's SQL on a private database, and writes users' text into SQL so that it stays text.
 */
public final class Sql {
  private Sql() {}

  /**
   * Runs a query over named streams, to its end. Rows keep their input order unless the query
   * groups, joins or sorts them. The caller closes the result.
   *
   * @param tables closed by this call, or with its result. The query can scan each once. DuckDB
   *     reads them from threads of its own and keeps their batches, so a reader must load each
   *     batch into fresh buffers, as Arrow's own readers do
   * @throws SetupException if the query is wrong or fails on a value
   */
  public static ArrowReader query(
      String sql, Map<String, ArrowReader> tables, String timeZone, BufferAllocator allocator) {
    return SqlSession.open(
        allocator,
        tables.values(),
        session -> {
          session.setZone(timeZone);
          for (var table : tables.entrySet()) {
            session.addTable(table.getKey(), table.getValue());
          }
          return session.closedWith(session.inMemory(sql));
        });
  }

  /**
   * Runs statements that name files as DuckDB does, and may call the modules' functions as {@link
   * SqlFunctions#registerAll} offers them. The caller closes the result, which is the last one's.
   *
   * @throws dev.udfbridge.error.BridgeException a function's own failure, or a {@link
   *     SetupException} if the query is wrong
   */
  public static ArrowReader query(
      String sql, Bridge bridge, List<PythonModule> modules, String timeZone) {
    return withFunctions(
        bridge, modules, timeZone, session -> session.closedWith(session.spilling(sql)));
  }

  /**
   * As {@link #query(String, Bridge, List, String)} followed by {@link DataFiles#write}, but
   * faster.
   *
   * @param output null computes every row and keeps none
   */
  public static void write(
      String sql,
      Bridge bridge,
      List<PythonModule> modules,
      String timeZone,
      @Nullable Path output) {
    withFunctions(
            bridge,
            modules,
            timeZone,
            session -> {
              if (output == null) {
                session.discard(sql);
              } else {
                session.write(sql, output, timeZone);
              }
              return session;
            })
        .close();
  }

  private static <T> T withFunctions(
      Bridge bridge, List<PythonModule> modules, String timeZone, SqlSession.Work<T> work) {
    // Python loads the modules while DuckDB starts.
    FutureTask<Void> loading =
        new FutureTask<>(
            () -> modules.forEach(each -> BatchFunction.functionsIn(bridge, each)), null);
    Database.start(loading);
    return SqlSession.open(
        bridge.allocator(),
        List.of(),
        session -> {
          session.setZone(timeZone);
          await(loading);
          session.addFunctions(bridge, modules);
          return work.run(session);
        });
  }

  private static void await(FutureTask<Void> loading) {
    try {
      loading.get();
    } catch (InterruptedException e) {
      loading.cancel(true);
      Thread.currentThread().interrupt();
      throw new CancelledException("Interrupted while the functions loaded.", e);
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
    }
  }

  /** A table's or column's name, quoted. */
  public static String name(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  static String text(String value) {
    String quoted = "'" + value.replace("'", "''") + "'";
    return value.contains("\0") ? "(" + quoted.replace("\0", "' || chr(0) || '") + ")" : quoted;
  }

  static String texts(Collection<String> values) {
    return values.stream().map(Sql::text).collect(Collectors.joining(", ", "[", "]"));
  }

  static String limit(long rows) {
    // DuckDB refuses a limit of 2^62 or more.
    return rows < 1L << 62 ? " LIMIT " + rows : "";
  }

  /** Whether all of the text in {@code expression} matches. */
  static String matches(String expression, String pattern) {
    return "regexp_full_match(%s, %s)".formatted(expression, text(pattern));
  }

  /** Exactly this file to read: DuckDB would take a path for a glob, a URL or a home folder. */
  static String file(Path file) {
    return text(file.toAbsolutePath().toString().replaceAll("[*?\\[]", "[$0]"));
  }
}
