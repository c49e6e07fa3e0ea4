package dev.udfbridge.types;

import static java.util.Map.entry;

import dev.udfbridge.error.SetupException;
import dev.udfbridge.types.DataType.Member;
import dev.udfbridge.types.DataType.Simple;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads Spark's DDL for types, by recursive descent. */
final class DdlParser {
  private static final int MAX_LENGTH = 1 << 20;
  private static final Pattern TOKEN =
      Pattern.compile(
          "\\s*+([\\p{L}\\p{N}_]++|`(?:[^`]++|``)*+`|'(?:[^'\\\\]++|\\\\.)*+'|\\S|\\z)");
  private static final Set<String> INTERVAL_UNITS = Set.of("day", "hour", "minute", "second");
  private static final Map<String, Simple> NAMES =
      Map.ofEntries(
          entry("boolean", Simple.BOOLEAN),
          entry("tinyint", Simple.TINYINT),
          entry("byte", Simple.TINYINT),
          entry("smallint", Simple.SMALLINT),
          entry("short", Simple.SMALLINT),
          entry("int", Simple.INT),
          entry("integer", Simple.INT),
          entry("bigint", Simple.BIGINT),
          entry("long", Simple.BIGINT),
          entry("float", Simple.FLOAT),
          entry("real", Simple.FLOAT),
          entry("double", Simple.DOUBLE),
          entry("string", Simple.STRING),
          entry("binary", Simple.BINARY),
          entry("date", Simple.DATE),
          entry("timestamp", Simple.TIMESTAMP),
          entry("timestamp_ltz", Simple.TIMESTAMP),
          entry("timestamp_ntz", Simple.TIMESTAMP_NTZ),
          entry("void", Simple.VOID));

  private final String text;
  private final Matcher tokens;
  private String token = "";
  private int start;
  private int end;

  private DdlParser(String text) {
    this.text = text;
    this.tokens = TOKEN.matcher(text);
    advance();
  }

  static DataType parse(String ddl) {
    if (ddl.length() > MAX_LENGTH) {
      throw new SetupException("A type may be at most " + MAX_LENGTH + " characters long.");
    }
    DdlParser parser = new DdlParser(ddl);
    DataType type = parser.startsWithColumn() ? parser.members(0) : parser.type(0);
    if (!parser.token.isEmpty()) {
      throw parser.expected("the end");
    }
    return type;
  }

  /** A column's name is followed by a colon or by a word; of the types, only an interval is. */
  private boolean startsWithColumn() {
    DdlParser ahead = new DdlParser(text);
    boolean interval = ahead.accept("interval");
    if (!interval) {
      ahead.advance();
    }
    String next = ahead.token.toLowerCase(Locale.ROOT);
    boolean unit = INTERVAL_UNITS.contains(next) || next.equals("year") || next.equals("month");
    return next.equals(":") || (ahead.atWord() && !(interval && unit));
  }

  private DataType type(int depth) {
    if (depth > DataType.MAX_DEPTH) {
      throw new SetupException("Types may nest at most " + DataType.MAX_DEPTH + " levels deep.");
    }
    Simple simple = NAMES.get(token.toLowerCase(Locale.ROOT));
    if (simple != null) {
      advance();
      return simple;
    } else if (accept("decimal") || accept("dec") || accept("numeric")) {
      return decimal();
    } else if (accept("time")) {
      return time();
    } else if (accept("interval")) {
      return interval();
    } else if (accept("array")) {
      require("<");
      return closed(new DataType.ArrayOf(type(depth + 1)));
    } else if (accept("map")) {
      require("<");
      DataType key = type(depth + 1);
      require(",");
      return closed(new DataType.MapOf(key, type(depth + 1)));
    } else if (accept("struct")) {
      require("<");
      return closed(token.equals(">") ? new DataType.Struct(List.of()) : members(depth));
    }
    throw expected("a type such as bigint, double, string, date, decimal(10,2) or array<string>");
  }

  private DataType closed(DataType type) {
    require(">");
    return type;
  }

  private DataType decimal() {
    if (!accept("(")) {
      return new DataType.Decimal(10, 0);
    }
    int precision = number();
    int scale = accept(",") ? number() : 0;
    require(")");
    return new DataType.Decimal(precision, scale);
  }

  private DataType time() {
    if (accept("(")) {
      require("6");
      require(")");
    }
    return Simple.TIME;
  }

  private DataType interval() {
    if (!(accept("day") && accept("to") && accept("second"))) {
      throw expected("interval day to second, the one interval that Python holds");
    }
    return Simple.INTERVAL;
  }

  private DataType members(int depth) {
    List<Member> members = new ArrayList<>();
    Set<String> seen = new HashSet<>();
    do {
      String name = token.startsWith("`") && token.length() > 1 ? unquoted() : token;
      if (!atWord() && name.equals(token)) {
        throw expected("a field's name");
      }
      if (!seen.add(name)) {
        throw expected("a name that no other field has");
      }
      advance();
      accept(":");
      members.add(new Member(name, type(depth + 1)));
      skipAttributes();
    } while (accept(","));
    return new DataType.Struct(members);
  }

  private void skipAttributes() {
    if (accept("not")) {
      require("null");
    }
    if (accept("comment")) {
      if (!token.startsWith("'") || token.length() == 1) {
        throw expected("a quoted comment");
      }
      advance();
    }
  }

  private String unquoted() {
    return token.substring(1, token.length() - 1).replace("``", "`");
  }

  private int number() {
    if (!token.matches("[0-9]{1,4}")) {
      throw expected("a number");
    }
    int number = Integer.parseInt(token);
    advance();
    return number;
  }

  private boolean atWord() {
    return !token.isEmpty()
        && (Character.isLetterOrDigit(token.codePointAt(0)) || token.startsWith("_"));
  }

  private boolean accept(String wanted) {
    boolean found = token.equalsIgnoreCase(wanted);
    if (found) {
      advance();
    }
    return found;
  }

  private void require(String wanted) {
    if (!accept(wanted)) {
      throw expected("'" + wanted + "'");
    }
  }

  private void advance() {
    if (tokens.region(end, text.length()).lookingAt()) {
      token = tokens.group(1);
      start = tokens.start(1);
      end = tokens.end();
    }
  }

  private SetupException expected(String what) {
    String shown = text.length() > 200 ? text.substring(0, 200) + "..." : text;
    return new SetupException(
        "Cannot read the type \"%s\": expected %s at position %d, but found %s."
            .formatted(shown, what, start + 1, token.isEmpty() ? "the end" : "'" + token + "'"));
  }
}
