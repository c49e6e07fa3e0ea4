package dev.udfbridge.duckdb;

import static java.util.stream.Collectors.joining;

import dev.udfbridge.BatchFunction;
import dev.udfbridge.Bridge;
import dev.udfbridge.Signature;
import dev.udfbridge.Udf;
import dev.udfbridge.core.value.JavaRows;
import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.error.CancelledException;
import dev.udfbridge.error.FunctionException;
import dev.udfbridge.error.SetupException;
import dev.udfbridge.error.Site;
import dev.udfbridge.error.ValueException;
import dev.udfbridge.types.DataType;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;
import org.duckdb.DuckDBColumnType;
import org.duckdb.DuckDBDataChunkReader;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBScalarFunctionBuilder;
import org.duckdb.DuckDBWritableVector;
import org.jspecify.annotations.Nullable;

/**
 * One Python function on a connection: a temporary macro of its name, which spreads the arguments
 * into lanes, over a vectorised Java function, which sends each chunk to a worker.
 */
final class SqlFunction implements AutoCloseable {
  /** How many arguments a query may pass for {@code *args}. */
  private static final int MAX_EXTRA_ARGUMENTS = 16;

  private static final String SEPARATOR = "\0";

  /** The function, settled for one list of argument types. */
  private record Form(List<SqlArgument> arguments, BatchFunction function) {}

  private final Bridge bridge;
  private final Udf udf;
  private final Signature signature;
  private final SqlResult result;
  private final SqlCalls calls;
  private final @Nullable SqlVectors whole;
  // Java functions belong to the whole database and cannot be dropped, so each gets a new name.
  private final String prefix = "udf_bridge_" + UUID.randomUUID().toString().replace("-", "") + "_";
  private final Map<String, Form> forms = new HashMap<>();
  private final Map<List<DataType>, BatchFunction> functions = new HashMap<>();
  private boolean closed;

  SqlFunction(
      Bridge bridge, Udf udf, Signature signature, SqlCalls calls, @Nullable SqlVectors whole) {
    this.bridge = bridge;
    this.udf = udf;
    this.signature = signature;
    this.result = new SqlResult(signature.returns().orElseThrow());
    this.calls = calls;
    this.whole = whole;
  }

  void register(Connection connection, String name) throws SQLException {
    List<String> parameters = parameters();
    StringJoiner overloads = new StringJoiner(", ");
    for (int count = signature.required(); count <= parameters.size(); count++) {
      overloads.add(overload(parameters.subList(0, count)));
      registerJavaFunction(connection, count);
    }
    try (Statement statement = connection.createStatement()) {
      statement.execute("CREATE OR REPLACE TEMP MACRO " + Sql.name(name) + overloads);
    }
  }

  private List<String> parameters() {
    List<String> names = new ArrayList<>();
    for (String name : signature.parameters()) {
      if (name.startsWith("*")) {
        IntStream.rangeClosed(1, MAX_EXTRA_ARGUMENTS).forEach(i -> names.add(name + i));
      } else {
        // SQL takes x and X for one name.
        names.add(names.stream().anyMatch(name::equalsIgnoreCase) ? name + names.size() : name);
      }
    }
    return names;
  }

  /** A macro repeats an argument wherever it uses it, but a lambda computes it only once. */
  private String overload(List<String> parameters) {
    String names = parameters.stream().map(Sql::name).collect(joining(", "));
    List<String> variables =
        IntStream.range(0, parameters.size()).mapToObj(i -> "udf_bridge_argument_" + i).toList();
    StringJoiner types =
        new StringJoiner(" || " + Sql.text(SEPARATOR) + " || ").setEmptyValue("''");
    StringBuilder lanes = new StringBuilder();
    for (String variable : variables) {
      types.add("system.main.typeof(" + variable + ")");
      lanes.append(", ").append(SqlArgument.lanes(variable));
    }
    String call = prefix + parameters.size() + "(" + types + lanes + ")";
    if (!parameters.isEmpty()) {
      call =
          "system.main.invoke(lambda %s: %s, %s)"
              .formatted(String.join(", ", variables), call, names);
    }
    return "(" + names + ") AS " + result.sql(call);
  }

  private void registerJavaFunction(Connection connection, int arguments) throws SQLException {
    try (DuckDBScalarFunctionBuilder builder = DuckDBFunctions.scalarFunction()) {
      builder.withName(prefix + arguments).withParameter(DuckDBColumnType.VARCHAR);
      for (int i = 0; i < arguments; i++) {
        builder.withParameters(SqlArgument.LANES.toArray(DuckDBColumnType[]::new));
      }
      builder
          .withReturnType(result.lane())
          .withVolatile()
          .withVectorizedFunction((chunk, out) -> calls.run(() -> apply(chunk, out)))
          .register(connection);
    }
  }

  private void apply(DuckDBDataChunkReader chunk, DuckDBWritableVector out) throws IOException {
    if (chunk.rowCount() == 0) {
      return;
    }
    Form form = form(chunk.vector(0).getString(0));
    try (Batch batch = read(form, chunk);
        VectorSchemaRoot results = call(form, batch)) {
      result.write(results.getVector(0), out, whole);
    } catch (ValueException e) {
      throw e.site().isPresent() ? e : new ValueException(site(), e.problem());
    }
  }

  private Batch read(Form form, DuckDBDataChunkReader chunk) throws IOException {
    List<FieldVector> columns = new ArrayList<>();
    try {
      for (SqlArgument argument : form.arguments) {
        Field field = form.function.arguments().get(columns.size());
        columns.add(argument.read(chunk, field, whole, bridge.allocator()));
      }
      return Batch.of(columns, (int) chunk.rowCount());
    } catch (IOException | RuntimeException e) {
      columns.forEach(FieldVector::close);
      throw e;
    }
  }

  /** A row's place in a chunk would tell the user nothing, so a failure shows its arguments. */
  private VectorSchemaRoot call(Form form, Batch batch) {
    try {
      return form.function.apply(
          new VectorSchemaRoot(form.function.arguments(), batch.vectors(), batch.rows()));
    } catch (FunctionException e) {
      String call = describeCall(form, batch, e.site().orElse(site()));
      throw new FunctionException(site(), e.pythonType(), call + "\n" + e.traceback());
    } catch (ValueException e) {
      String call = describeCall(form, batch, e.site().orElse(site()));
      throw new ValueException(site(), e.problem() + "\n" + call);
    }
  }

  private String describeCall(Form form, Batch batch, Site site) {
    if (site.rows() != 1) {
      return "The call was on a batch of " + batch.rows() + " rows.";
    }
    int row = (int) site.firstRow();
    return IntStream.range(0, batch.width())
        .mapToObj(i -> JavaRows.show(batch.vector(i), form.arguments.get(i).type(), row))
        .collect(joining(", ", "The call was " + udf.name() + "(", ")."));
  }

  private Site site() {
    return new Site(udf.name(), signature.mode().toString());
  }

  private synchronized Form form(String sqlTypes) {
    if (closed) {
      throw new CancelledException(udf.name() + " has been closed. Register it again.");
    }
    return forms.computeIfAbsent(sqlTypes, this::settle);
  }

  private Form settle(String sqlTypes) {
    List<SqlArgument> arguments = new ArrayList<>();
    try {
      for (String name : sqlTypes.isEmpty() ? new String[0] : sqlTypes.split(SEPARATOR, -1)) {
        arguments.add(new SqlArgument(name, 1 + arguments.size() * SqlArgument.LANES.size()));
      }
    } catch (SetupException e) {
      throw new SetupException("The query cannot call " + udf.name() + ". " + e.getMessage(), e);
    }
    return new Form(
        arguments,
        functions.computeIfAbsent(
            arguments.stream().map(SqlArgument::type).toList(),
            types -> bridge.batchFunction(udf, types)));
  }

  @Override
  public synchronized void close() {
    closed = true;
    functions.values().forEach(BatchFunction::close);
    functions.clear();
    forms.clear();
  }
}
