package dev.udfbridge.duckdb;

import dev.udfbridge.core.value.CellWriter;
import dev.udfbridge.core.value.Cells;
import dev.udfbridge.types.DataType;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.types.pojo.Field;
import org.duckdb.DuckDBColumnType;
import org.duckdb.DuckDBDataChunkReader;
import org.duckdb.DuckDBReadableVector;
import org.jspecify.annotations.Nullable;

/**
 * One argument of a call, on its way from DuckDB.
 *
 * <p>A Python function takes any types, but DuckDB's Java functions take only fixed and flat ones.
 * So each argument travels in one of three <em>lanes</em>, an integer, a double or a text, and the
 * name of its type travels beside it.
 */
final class SqlArgument {
  static final List<DuckDBColumnType> LANES =
      List.of(DuckDBColumnType.BIGINT, DuckDBColumnType.DOUBLE, DuckDBColumnType.VARCHAR);

  private static final Set<String> INTEGERS =
      Set.of(
          "BOOLEAN",
          "TINYINT",
          "SMALLINT",
          "INTEGER",
          "BIGINT",
          "UTINYINT",
          "USMALLINT",
          "UINTEGER");
  private static final Set<String> MOMENTS =
      Set.of("DATE", "TIMESTAMP", "TIMESTAMP WITH TIME ZONE");
  private static final Set<String> REALS = Set.of("FLOAT", "DOUBLE");

  /** Stands for an infinite date or timestamp, of which DuckDB's count would be NULL. */
  private static final long INFINITE = Long.MAX_VALUE;

  // The casts must bind for every type, whichever branch is taken. The user's functions may hide
  // DuckDB's own, so those are named in full. As a VARIANT an instant is written in UTC; in the
  // session's zone the seconds of an old offset would be lost. DuckDB folds nothing inside a
  // lambda, so this runs for each chunk: there one comparison is far cheaper than IN or OR, and a
  // lane of zeros cheaper than one of NULLs.
  private static final String SPREAD =
      """
      CASE WHEN $integer THEN TRY_CAST($value AS BIGINT)
        WHEN $timeless THEN 0
        WHEN $value IS NULL THEN NULL
        ELSE coalesce(CASE $type
          WHEN 'DATE' THEN CASE WHEN system.main.isfinite(TRY_CAST($value AS DATE))
            THEN TRY_CAST($value AS DATE) - DATE '1970-01-01' END
          WHEN 'TIMESTAMP' THEN system.main.epoch_us(TRY_CAST($value AS TIMESTAMP))
          ELSE system.main.epoch_us(TRY_CAST($value AS TIMESTAMPTZ)) END, $infinite) END,
      CASE WHEN $real THEN TRY_CAST($value AS DOUBLE) ELSE 0 END,
      CASE WHEN $number THEN ''
        WHEN $nested
          THEN system.main.to_json(
            system.main.replace_type($value, NULL::TIMESTAMPTZ, NULL::VARIANT))::VARCHAR
        ELSE $value::VARCHAR END"""
          .replace("$integer", isType(true, INTEGERS))
          .replace("$timeless", isType(false, MOMENTS))
          .replace("$real", isType(true, REALS))
          .replace("$number", isType(true, INTEGERS, MOMENTS, REALS))
          .replace("$nested", isType(true, Set.of("(?s)(STRUCT|TUPLE|MAP).*|.*]")))
          .replace("$type", "system.main.typeof($value)")
          .replace("$infinite", Long.toString(INFINITE));

  private final String sqlType;
  private final DataType type;
  private final int firstLane;

  /** Its lanes start at {@code firstLane} in a chunk. */
  SqlArgument(String sqlType, int firstLane) {
    this.sqlType = sqlType;
    this.type = SqlType.parse(sqlType);
    this.firstLane = firstLane;
  }

  /** The SQL for the three lanes of a variable. */
  static String lanes(String variable) {
    return SPREAD.replace("$value", variable);
  }

  private static String isType(boolean wanted, Set<?>... patterns) {
    String any =
        Arrays.stream(patterns)
            .flatMap(Set::stream)
            .map(Object::toString)
            .sorted()
            .collect(Collectors.joining("|"));
    return "system.main.regexp_full_match($type, '%s') = %b".formatted(any, wanted);
  }

  DataType type() {
    return type;
  }

  /** Copies this argument's values out of a chunk. The caller closes the vector. */
  FieldVector read(
      DuckDBDataChunkReader chunk, Field field, @Nullable SqlVectors whole, BufferAllocator memory)
      throws IOException {
    FieldVector copy = whole == null ? null : readWhole(chunk, field, whole, memory);
    return copy == null ? readEach(chunk, field).finish(memory) : copy;
  }

  private @Nullable FieldVector readWhole(
      DuckDBDataChunkReader chunk, Field field, SqlVectors whole, BufferAllocator memory) {
    if (type == DataType.Simple.STRING) {
      return whole.readTexts(chunk.vector(firstLane + 2), field, memory);
    }
    return switch (sqlType) {
      case "BIGINT" -> whole.readNumbers(chunk.vector(firstLane), field, memory);
      case "DOUBLE" -> whole.readNumbers(chunk.vector(firstLane + 1), field, memory);
      default -> null;
    };
  }

  private CellWriter readEach(DuckDBDataChunkReader chunk, Field field) throws IOException {
    CellWriter column = Cells.writer(field);
    int rows = (int) chunk.rowCount();
    if (INTEGERS.contains(sqlType) || MOMENTS.contains(sqlType)) {
      readIntegers(chunk.vector(firstLane), rows, column);
    } else if (REALS.contains(sqlType)) {
      readReals(chunk.vector(firstLane + 1), rows, column);
    } else {
      readTexts(chunk.vector(firstLane + 2), rows, column);
    }
    return column;
  }

  private void readIntegers(DuckDBReadableVector lane, int rows, CellWriter column) {
    boolean moment = MOMENTS.contains(sqlType);
    for (int row = 0; row < rows; row++) {
      long value = lane.getLong(row, 0);
      if (value == 0 && lane.isNull(row)) {
        column.addNull();
      } else if (type == DataType.Simple.BOOLEAN) {
        column.add(value != 0);
      } else if (moment && value == INFINITE) {
        throw SqlLiterals.misfit("infinity", type);
      } else {
        column.addLong(value);
      }
    }
  }

  private static void readReals(DuckDBReadableVector lane, int rows, CellWriter column) {
    for (int row = 0; row < rows; row++) {
      double value = lane.getDouble(row, 0);
      if (value == 0 && lane.isNull(row)) {
        column.addNull();
      } else {
        column.addDouble(value);
      }
    }
  }

  private void readTexts(DuckDBReadableVector lane, int rows, CellWriter column)
      throws IOException {
    boolean nested = SqlType.isNested(type);
    for (int row = 0; row < rows; row++) {
      String text = lane.getString(row);
      if (text == null) {
        column.addNull();
      } else if (nested) {
        SqlJson.read(text, column);
      } else {
        column.add(SqlLiterals.parse(text, type));
      }
    }
  }
}
