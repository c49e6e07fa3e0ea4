package dev.udfbridge.engine.step;

import dev.udfbridge.error.InputException;
import dev.udfbridge.error.SetupException;
import dev.udfbridge.types.DataType;
import dev.udfbridge.types.DataType.Simple;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/**
 * A result set as rows of Java values. Arrow's own adapter would cut timestamps to milliseconds.
 */
public final class JdbcRows implements Iterator<List<?>> {
  /** For a database that gives a number no precision. A value that does not fit is an error. */
  private static final DataType ANY_DECIMAL = new DataType.Decimal(38, 18);

  private interface Getter {
    @Nullable Object get(ResultSet rows, int column) throws SQLException;
  }

  private record Kind(DataType type, Getter getter) {}

  private final ResultSet rows;
  private final List<DataType.Member> members = new ArrayList<>();
  private final List<Getter> getters = new ArrayList<>();
  private boolean onUnreadRow;
  private boolean ended;

  /** Takes ownership of {@code rows}. */
  public JdbcRows(ResultSet rows) {
    this.rows = rows;
    try {
      ResultSetMetaData columns = rows.getMetaData();
      for (int i = 1; i <= columns.getColumnCount(); i++) {
        Kind kind = kind(columns, i);
        members.add(new DataType.Member(columns.getColumnLabel(i), kind.type));
        getters.add(kind.getter);
      }
    } catch (SQLException | SetupException e) {
      close();
      throw e instanceof SetupException known ? known : failure(e);
    }
  }

  public DataType.Struct columns() {
    return new DataType.Struct(members);
  }

  private static Kind kind(ResultSetMetaData columns, int i) throws SQLException {
    String name = String.valueOf(columns.getColumnTypeName(i)).toLowerCase(Locale.ROOT);
    if (List.of("uuid", "json", "jsonb").contains(name) || name.startsWith("enum")) {
      return new Kind(Simple.STRING, ResultSet::getString);
    }
    // PostgreSQL's driver reports a timestamp with a zone as one without.
    int type =
        name.equals("timestamptz") ? Types.TIMESTAMP_WITH_TIMEZONE : columns.getColumnType(i);
    return switch (type) {
      case Types.BOOLEAN -> new Kind(Simple.BOOLEAN, ResultSet::getBoolean);
      case Types.BIT -> new Kind(Simple.BOOLEAN, ResultSet::getObject);
      case Types.TINYINT, Types.SMALLINT -> new Kind(Simple.INT, ResultSet::getInt);
      case Types.INTEGER ->
          new Kind(columns.isSigned(i) ? Simple.INT : Simple.BIGINT, ResultSet::getLong);
      case Types.BIGINT ->
          columns.isSigned(i)
              ? new Kind(Simple.BIGINT, ResultSet::getLong)
              : new Kind(new DataType.Decimal(20, 0), ResultSet::getBigDecimal);
      case Types.REAL -> new Kind(Simple.FLOAT, ResultSet::getFloat);
      case Types.FLOAT, Types.DOUBLE -> new Kind(Simple.DOUBLE, ResultSet::getDouble);
      case Types.DECIMAL, Types.NUMERIC ->
          new Kind(decimal(columns.getPrecision(i), columns.getScale(i)), ResultSet::getBigDecimal);
      case Types.CHAR,
          Types.VARCHAR,
          Types.LONGVARCHAR,
          Types.CLOB,
          Types.NCHAR,
          Types.NVARCHAR,
          Types.LONGNVARCHAR,
          Types.NCLOB ->
          new Kind(Simple.STRING, ResultSet::getString);
      case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB ->
          new Kind(Simple.BINARY, ResultSet::getBytes);
      case Types.DATE -> as(Simple.DATE, LocalDate.class);
      case Types.TIME -> as(Simple.TIME, LocalTime.class);
      case Types.TIMESTAMP -> as(Simple.TIMESTAMP_NTZ, LocalDateTime.class);
      case Types.TIMESTAMP_WITH_TIMEZONE -> as(Simple.TIMESTAMP, OffsetDateTime.class);
      case Types.NULL -> new Kind(Simple.VOID, ResultSet::getObject);
      default ->
          throw new SetupException(
              "Column %s has the SQL type %s, which cannot cross. Cast it in the query, or leave it out."
                  .formatted(columns.getColumnLabel(i), name));
    };
  }

  private static Kind as(DataType type, Class<?> javaType) {
    return new Kind(type, (rows, column) -> rows.getObject(column, javaType));
  }

  private static DataType decimal(int precision, int scale) {
    boolean stated = precision > 0 && precision <= 38 && scale >= 0 && scale <= precision;
    return stated ? new DataType.Decimal(precision, scale) : ANY_DECIMAL;
  }

  @Override
  public boolean hasNext() {
    try {
      onUnreadRow = onUnreadRow || (!ended && rows.next());
      ended = !onUnreadRow;
      return onUnreadRow;
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  @Override
  public List<?> next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    onUnreadRow = false;
    @Nullable Object[] values = new Object[getters.size()];
    try {
      for (int i = 0; i < values.length; i++) {
        Object value = getters.get(i).get(rows, i + 1);
        values[i] = rows.wasNull() ? null : value;
      }
    } catch (SQLException e) {
      throw failure(e);
    }
    return Arrays.asList(values);
  }

  public void close() {
    try {
      rows.close();
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  private static InputException failure(Exception e) {
    return new InputException(
        "Cannot read the result set: " + e.getMessage() + ". Check the query and its connection.",
        e);
  }
}
