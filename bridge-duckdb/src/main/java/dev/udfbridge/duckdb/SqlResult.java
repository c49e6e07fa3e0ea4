package dev.udfbridge.duckdb;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.udfbridge.core.value.CellReader;
import dev.udfbridge.core.value.Cells;
import dev.udfbridge.types.DataType;
import dev.udfbridge.types.DataType.Simple;
import java.io.IOException;
import org.apache.arrow.vector.FieldVector;
import org.duckdb.DuckDBColumnType;
import org.duckdb.DuckDBWritableVector;
import org.jspecify.annotations.Nullable;

/** A function's results, on their way to DuckDB in one of the lanes of {@link SqlArgument}. */
record SqlResult(DataType type) {
  DuckDBColumnType lane() {
    if (!(type instanceof Simple simple)) {
      return DuckDBColumnType.VARCHAR;
    }
    return switch (simple) {
      case BOOLEAN, TINYINT, SMALLINT, INT, BIGINT, DATE, TIMESTAMP, TIMESTAMP_NTZ, VOID ->
          DuckDBColumnType.BIGINT;
      case FLOAT, DOUBLE -> DuckDBColumnType.DOUBLE;
      case STRING, BINARY, TIME, INTERVAL -> DuckDBColumnType.VARCHAR;
    };
  }

  /** The SQL that gives the values in the lane their type. */
  String sql(String lane) {
    if (type == Simple.DATE) {
      return "DATE '1970-01-01' + " + lane + "::INTEGER";
    } else if (type == Simple.TIMESTAMP) {
      return "system.main.make_timestamptz(" + lane + ")";
    } else if (type == Simple.TIMESTAMP_NTZ) {
      return "system.main.make_timestamp(" + lane + ")";
    }
    // Straight from JSON, a BLOB would hold the escapes and not the bytes that they stand for.
    String parse = SqlType.isNested(type) ? "::JSON::" + SqlType.nameOf(type, "VARCHAR") : "";
    return lane + parse + "::" + SqlType.nameOf(type);
  }

  void write(FieldVector results, DuckDBWritableVector out, @Nullable SqlVectors whole)
      throws IOException {
    if (whole != null && whole.writeNumbers(results, type, out)) {
      return;
    }
    CellReader column = Cells.reader(results, type);
    int rows = (int) out.rowCount();
    switch (lane()) {
      case BIGINT -> writeIntegers(column, rows, out);
      case DOUBLE -> writeReals(column, rows, out);
      default -> writeTexts(column, rows, out);
    }
  }

  private void writeIntegers(CellReader column, int rows, DuckDBWritableVector out) {
    for (int row = 0; row < rows; row++) {
      if (column.isNull(row)) {
        out.setNull(row);
      } else if (type == Simple.BOOLEAN) {
        out.setLong(row, column.getBoolean(row) ? 1 : 0);
      } else {
        out.setLong(row, column.getLong(row));
      }
    }
  }

  private static void writeReals(CellReader column, int rows, DuckDBWritableVector out) {
    for (int row = 0; row < rows; row++) {
      if (column.isNull(row)) {
        out.setNull(row);
      } else {
        out.setDouble(row, column.getDouble(row));
      }
    }
  }

  private void writeTexts(CellReader column, int rows, DuckDBWritableVector out)
      throws IOException {
    byte[][] texts = new byte[rows][];
    for (int row = 0; row < rows; row++) {
      if (!column.isNull(row)) {
        texts[row] = text(column, row);
      }
    }
    out.setStringUtf8Batch(0, texts);
  }

  private byte[] text(CellReader column, int row) throws IOException {
    if (type == Simple.STRING) {
      byte[] bytes = new byte[column.end(row) - column.start(row)];
      column.copyBytes(column.start(row), bytes, 0, bytes.length);
      return bytes;
    }
    String text =
        SqlType.isNested(type)
            ? SqlJson.write(column, row)
            : SqlLiterals.format(column.getValue(row), type);
    return text.getBytes(UTF_8);
  }
}
