package dev.udfbridge.duckdb;

import dev.udfbridge.core.schema.ColumnNames;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/** Reads Parquet through DuckDB. */
final class ParquetInput {
  private ParquetInput() {}

  static List<Query> queries(
      List<Path> files, Database database, ReadOptions options, BufferAllocator allocator) {
    Columns columns = new Columns();
    Map<Integer, ArrowType> widest = new HashMap<>();
    List<List<Field>> schemas = new ArrayList<>();
    for (Path file : files) {
      List<Field> fields = fields(file, database, options, allocator);
      schemas.add(fields);
      int[] at = columns.add(ColumnNames.of(fields));
      for (int i = 0; i < at.length; i++) {
        widest.merge(at[i], fields.get(i).getType(), ParquetInput::wider);
      }
    }
    List<Query> queries = new ArrayList<>();
    for (List<Field> fields : schemas) {
      int[] at = columns.add(ColumnNames.of(fields));
      List<ArrowType> types = Arrays.stream(at).mapToObj(widest::get).toList();
      queries.add(query(files.get(queries.size()), fields, types));
    }
    return queries;
  }

  static long countRows(List<Path> files, Database database) throws SQLException {
    List<String> paths = files.stream().map(Sql::file).toList();
    String query = "SELECT sum(num_rows)::BIGINT FROM parquet_file_metadata(" + paths + ")";
    return database.list(query, row -> row.getLong(1)).get(0);
  }

  private static List<Field> fields(
      Path file, Database database, ReadOptions options, BufferAllocator allocator) {
    try {
      ParquetFooter footer = ParquetFooter.read(file, database);
      try (ArrowReader none = QueryReader.open(database, from(file) + " LIMIT 0", 1, allocator)) {
        return footer.restore(Fields.messageSchema(none).getFields(), options.zone().getId());
      }
    } catch (IOException | SQLException e) {
      throw Failures.unreadable(file, e);
    }
  }

  private static String from(Path file) {
    return "FROM read_parquet(%s, hive_partitioning = false)".formatted(Sql.file(file));
  }

  // pandas writes a column as integers in one file, and as doubles in one where it has a NULL.
  private static ArrowType wider(ArrowType a, ArrowType b) {
    if (a instanceof ArrowType.Null) {
      return b;
    } else if (a.equals(b) || !isNumber(a) || !isNumber(b)) {
      return a;
    }
    return a instanceof ArrowType.Int && b instanceof ArrowType.Int
        ? new ArrowType.Int(64, true)
        : new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE);
  }

  private static boolean isNumber(ArrowType type) {
    return type instanceof ArrowType.Int || type instanceof ArrowType.FloatingPoint;
  }

  private static Query query(Path file, List<Field> own, List<ArrowType> widest) {
    List<Field> fields = new ArrayList<>();
    List<String> values = new ArrayList<>();
    for (Field field : own) {
      ArrowType type = widest.get(fields.size());
      boolean widens = isNumber(field.getType()) && isNumber(type) && !type.equals(field.getType());
      String value = "#" + (fields.size() + 1);
      values.add((widens ? widened(value, field, type) : value) + " AS v" + fields.size());
      fields.add(widens ? Fields.with(field, type, List.of()) : field);
    }
    return new Query(file, fields, "SELECT " + String.join(", ", values) + " " + from(file));
  }

  private static String widened(String value, Field field, ArrowType type) {
    String cast = value + (type instanceof ArrowType.Int ? "::BIGINT" : "::DOUBLE");
    if (!(field.getType() instanceof ArrowType.Int)) {
      return cast;
    }
    String problem =
        "%scolumn %s holds an integer that its type in the other files cannot hold. Read the files apart."
            .formatted(Failures.OWN, field.getName());
    return "CASE WHEN try(%s)::HUGEINT IS NOT DISTINCT FROM %s THEN %s ELSE error(%s) END"
        .formatted(cast, value, cast, Sql.text(problem));
  }
}
