package dev.udfbridge.duckdb;

import static java.util.Map.entry;
import static java.util.stream.Collectors.joining;

import dev.udfbridge.error.SetupException;
import dev.udfbridge.types.DataType;
import dev.udfbridge.types.DataType.Member;
import dev.udfbridge.types.DataType.Simple;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Maps DuckDB's names for types, as {@code typeof} gives them, to our types and back. */
final class SqlType {
  private static final Map<String, DataType> PLAIN =
      Map.ofEntries(
          entry("\"NULL\"", Simple.VOID),
          entry("BOOLEAN", Simple.BOOLEAN),
          entry("TINYINT", Simple.TINYINT),
          entry("SMALLINT", Simple.SMALLINT),
          entry("UTINYINT", Simple.SMALLINT),
          entry("INTEGER", Simple.INT),
          entry("USMALLINT", Simple.INT),
          entry("BIGINT", Simple.BIGINT),
          entry("UINTEGER", Simple.BIGINT),
          // This is what DuckDB's sum of integers gives, where Spark's gives a bigint.
          entry("HUGEINT", Simple.BIGINT),
          entry("UBIGINT", new DataType.Decimal(20, 0)),
          entry("FLOAT", Simple.FLOAT),
          entry("DOUBLE", Simple.DOUBLE),
          entry("VARCHAR", Simple.STRING),
          entry("UUID", Simple.STRING),
          entry("BLOB", Simple.BINARY),
          entry("DATE", Simple.DATE),
          entry("TIME", Simple.TIME),
          entry("TIME_NS", Simple.TIME),
          entry("TIMESTAMP", Simple.TIMESTAMP_NTZ),
          entry("TIMESTAMP_S", Simple.TIMESTAMP_NTZ),
          entry("TIMESTAMP_MS", Simple.TIMESTAMP_NTZ),
          entry("TIMESTAMP_NS", Simple.TIMESTAMP_NTZ),
          entry("TIMESTAMP WITH TIME ZONE", Simple.TIMESTAMP),
          entry("INTERVAL", Simple.INTERVAL));

  private static final Pattern NAME = Pattern.compile("\"NULL\"|\\w+(?: WITH TIME ZONE)?");
  private static final Pattern MEMBER = Pattern.compile("(?:\"((?:[^\"]++|\"\")*+)\"|([^ ]+)) ");
  private static final Pattern DIGITS = Pattern.compile("\\((\\d+),(\\d+)\\)");
  private static final Pattern LABELS = Pattern.compile("\\((?:'[^']*+'|, )*+\\)");
  private static final Pattern LIST = Pattern.compile("\\[\\d*]");
  private static final Pattern OPEN = Pattern.compile("\\(");
  private static final Pattern COMMA = Pattern.compile(", ");
  private static final Pattern CLOSE = Pattern.compile("\\)");

  private final String text;
  private int position;

  private SqlType(String text) {
    this.text = text;
  }

  /**
   * The type in which an argument crosses.
   *
   * @throws SetupException if there is none
   */
  static DataType parse(String name) {
    // JSON is text to a function. Inside a list or struct it could not be told from its container.
    return name.equals("JSON") ? Simple.STRING : new SqlType(name).type(0);
  }

  /**
   * The name of the type that holds a result.
   *
   * @throws SetupException if there is none
   */
  static String nameOf(DataType type) {
    return nameOf(type, "BLOB");
  }

  /** As {@link #nameOf(DataType)}, with {@code binary} for the name of that type. */
  static String nameOf(DataType type, String binary) {
    if (type instanceof DataType.Decimal decimal) {
      return "DECIMAL(" + decimal.precision() + "," + decimal.scale() + ")";
    } else if (type instanceof DataType.ArrayOf array) {
      return nameOf(array.element(), binary) + "[]";
    } else if (type instanceof DataType.MapOf map) {
      return "MAP(%s, %s)".formatted(nameOf(key(map.key()), binary), nameOf(map.value(), binary));
    } else if (type instanceof DataType.Struct struct) {
      return struct.members().stream()
          .map(member -> Sql.name(member.name()) + " " + nameOf(member.type(), binary))
          .collect(joining(", ", "STRUCT(", ")"));
    }
    return switch ((Simple) type) {
      case BOOLEAN, TINYINT, SMALLINT, INT, BIGINT, FLOAT, DOUBLE, DATE, TIME, INTERVAL ->
          ((Simple) type).name();
      case STRING -> "VARCHAR";
      case BINARY -> binary;
      case TIMESTAMP -> "TIMESTAMPTZ";
      case TIMESTAMP_NTZ -> "TIMESTAMP";
      case VOID -> "INT";
    };
  }

  static boolean isNested(DataType type) {
    return !(type instanceof Simple || type instanceof DataType.Decimal);
  }

  private static DataType key(DataType type) {
    if (isNested(type)) {
      throw new SetupException(
          "A map with keys of the type %s cannot cross in SQL. Use a list of its entries."
              .formatted(type));
    }
    return type == Simple.VOID ? Simple.INT : type;
  }

  private DataType type(int depth) {
    DataType type = element(depth);
    while (skip(LIST)) {
      type = new DataType.ArrayOf(type);
    }
    return type;
  }

  private DataType element(int depth) {
    if (depth > DataType.MAX_DEPTH) {
      throw new SetupException(
          "An argument nests more than %d levels deep. Flatten it.".formatted(DataType.MAX_DEPTH));
    }
    String name = take(NAME).group();
    switch (name) {
      case "DECIMAL" -> {
        Matcher digits = take(DIGITS);
        return new DataType.Decimal(
            Integer.parseInt(digits.group(1)), Integer.parseInt(digits.group(2)));
      }
      case "ENUM" -> {
        take(LABELS);
        return Simple.STRING;
      }
      case "MAP" -> {
        List<Member> pair = members(false, depth);
        return new DataType.MapOf(key(pair.get(0).type()), pair.get(1).type());
      }
      case "STRUCT", "TUPLE" -> {
        return new DataType.Struct(members(name.equals("STRUCT"), depth));
      }
      default -> {
        DataType plain = PLAIN.get(name);
        if (plain == null) {
          throw refusal();
        }
        return plain;
      }
    }
  }

  /** Those without names are called col1, col2 and so on, as in Spark. */
  private List<Member> members(boolean named, int depth) {
    List<Member> members = new ArrayList<>();
    take(OPEN);
    do {
      String name = named ? memberName() : "col" + (members.size() + 1);
      members.add(new Member(name, type(depth + 1)));
    } while (skip(COMMA));
    take(CLOSE);
    return members;
  }

  private String memberName() {
    Matcher name = take(MEMBER);
    return name.group(1) == null ? name.group(2) : name.group(1).replace("\"\"", "\"");
  }

  private boolean skip(Pattern token) {
    Matcher matcher = token.matcher(text).region(position, text.length());
    boolean found = matcher.lookingAt();
    position = found ? matcher.end() : position;
    return found;
  }

  private Matcher take(Pattern token) {
    Matcher matcher = token.matcher(text).region(position, text.length());
    if (!matcher.lookingAt()) {
      throw refusal();
    }
    position = matcher.end();
    return matcher;
  }

  private SetupException refusal() {
    return new SetupException(
        "An argument of the type %s cannot cross to Python. Cast it in the query, as to VARCHAR."
            .formatted(text));
  }
}
