package dev.udfbridge.duckdb;

import dev.udfbridge.core.schema.ColumnNames;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/** Reads Parquet through DuckDB. */
final class ParquetInput {
  private ParquetInput() {}

  static List<Query> queries(
      List<Path> files, Database database, ReadOptions options, BufferAllocator allocator) {
    Map<Path, ParquetFooter> footers = new LinkedHashMap<>();
    files.forEach(file -> footers.put(file, footer(file, database)));
    List<Path> unsure =
        footers.entrySet().stream()
            .filter(footer -> footer.getValue().hasInt96())
            .map(Map.Entry::getKey)
            .toList();
    String int96 = Int96.needsNanos(unsure, database, allocator) ? "timestamp_ns" : "timestamp";
    Columns columns = new Columns();
    Map<Integer, ArrowType> widest = new HashMap<>();
    List<List<Field>> schemas = new ArrayList<>();
    for (var footer : footers.entrySet()) {
      Path file = footer.getKey();
      List<Field> read = fields(file, int96, database, allocator);
      List<Field> fields = footer.getValue().restore(read, options.zone().getId());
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
      queries.add(query(files.get(queries.size()), int96, fields, types));
    }
    return queries;
  }

  static long countRows(List<Path> files, Database database) throws SQLException {
    List<String> paths = files.stream().map(Sql::file).toList();
    String query = "SELECT sum(num_rows)::BIGINT FROM parquet_file_metadata(" + paths + ")";
    return database.list(query, row -> row.getLong(1)).get(0);
  }

  private static ParquetFooter footer(Path file, Database database) {
    try {
      return ParquetFooter.read(file, database);
    } catch (IOException | SQLException e) {
      throw Failures.unreadable(file, e);
    }
  }

  private static List<Field> fields(
      Path file, String int96, Database database, BufferAllocator allocator) {
    try {
      return database.fieldsOf(from(file, int96), allocator);
    } catch (IOException | SQLException e) {
      throw Failures.unreadable(file, e);
    }
  }

  /** A query for all of a file, with its INT96 timestamps in this form. */
  static String from(Path file, String int96) {
    return "FROM read_parquet(%s, hive_partitioning = false, int96_as = '%s')"
        .formatted(Sql.file(file), int96);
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

  private static Query query(Path file, String int96, List<Field> own, List<ArrowType> widest) {
    List<Field> fields = new ArrayList<>();
    List<String> values = new ArrayList<>();
    for (Field field : own) {
      ArrowType type = widest.get(fields.size());
      boolean widens = isNumber(field.getType()) && isNumber(type) && !type.equals(field.getType());
      String value = "#" + (fields.size() + 1);
      values.add((widens ? widened(value, field, type) : value) + " AS v" + fields.size());
      fields.add(widens ? Fields.with(field, type, List.of()) : field);
    }
    return new Query(file, fields, "SELECT " + String.join(", ", values) + " " + from(file, int96));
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
