package dev.udfbridge.types;

import dev.udfbridge.error.SetupException;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Collectors;

/** A type that can cross to Python and back. {@code toString} gives its Spark DDL. */
public sealed interface DataType extends Serializable {
  /** How deep arrays, maps and structs may nest. */
  int MAX_DEPTH = 30;

  /**
   * Parses Spark's DDL: one type such as {@code array<string>}, or columns such as {@code a int, b
   * string}, which give a struct.
   *
   * @throws SetupException if the text is no type, naming the position and what was expected
   */
  static DataType parse(String ddl) {
    return DdlParser.parse(ddl);
  }

  /** The types that have no parameters. */
  enum Simple implements DataType {
    BOOLEAN("boolean"),
    TINYINT("tinyint"),
    SMALLINT("smallint"),
    INT("int"),
    BIGINT("bigint"),
    FLOAT("float"),
    DOUBLE("double"),
    STRING("string"),
    BINARY("binary"),
    DATE("date"),
    TIME("time"),
    TIMESTAMP("timestamp"),
    TIMESTAMP_NTZ("timestamp_ntz"),
    INTERVAL("interval day to second"),
    VOID("void");

    private final String ddl;

    Simple(String ddl) {
      this.ddl = ddl;
    }

    @Override
    public String toString() {
      return ddl;
    }
  }

  /** A decimal of up to 38 digits, {@code scale} of them after the point. */
  record Decimal(int precision, int scale) implements DataType {
    public static final int MAX_PRECISION = 38;

    public Decimal {
      if (precision < 1 || precision > MAX_PRECISION || scale < 0 || scale > precision) {
        throw new SetupException(
            "decimal(%d,%d) is no type: the precision runs from 1 to %d, the scale from 0 to the precision."
                .formatted(precision, scale, MAX_PRECISION));
      }
    }

    @Override
    public String toString() {
      return "decimal(" + precision + "," + scale + ")";
    }
  }

  /** A list of elements, any of which may be NULL. */
  record ArrayOf(DataType element) implements DataType {
    @Override
    public String toString() {
      return "array<" + element + ">";
    }
  }

  /** A map whose keys are never NULL. */
  record MapOf(DataType key, DataType value) implements DataType {
    public MapOf {
      if (key == Simple.VOID) {
        throw new SetupException(
            "A map's keys are never NULL, so they cannot be of the type void.");
      }
    }

    @Override
    public String toString() {
      return "map<" + key + "," + value + ">";
    }
  }

  /** Named fields; also the columns of a table. */
  record Struct(List<Member> members) implements DataType {
    public Struct {
      members = List.copyOf(members);
    }

    public List<String> names() {
      return members.stream().map(Member::name).toList();
    }

    @Override
    public String toString() {
      return members.stream()
          .map(Member::toString)
          .collect(Collectors.joining(",", "struct<", ">"));
    }
  }

  /** One field of a struct. */
  record Member(String name, DataType type) implements Serializable {
    @Override
    public String toString() {
      boolean plain = name.matches("[A-Za-z_][A-Za-z0-9_]*");
      return (plain ? name : "`" + name.replace("`", "``") + "`") + ":" + type;
    }
  }
}
