package dev.udfbridge.duckdb;

import static dev.udfbridge.duckdb.Sql.matches;

import dev.udfbridge.core.schema.ArrowFields;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * Writes the SQL that turns one column's text into values: exactly, or with an error that names the
 * column and the text. DuckDB's bare casts would round 3.5 to an integer and cut a time from a
 * date.
 */
final class Conversion {
  private final String column;
  private final char separator;
  private final List<String> dateFormats;
  private final ReadOptions options;
  private int variables;

  /** {@code dateFormats} are tried after the user's format and ISO 8601. */
  Conversion(String column, char separator, List<String> dateFormats, ReadOptions options) {
    this.column = column;
    this.separator = separator;
    this.dateFormats = dateFormats;
    this.options = options;
  }

  /** A value with the layout of {@code field}. The text is a cheap expression: it is repeated. */
  String sql(String text, Field field) {
    if (field.getType() instanceof ArrowType.Utf8) {
      return text;
    } else if (field.getType() instanceof ArrowType.Null) {
      return "NULL";
    }
    String missing = text + " IS NULL OR " + Spellings.isMissing(text);
    String problem =
        "concat(%s, left(%s, 60), %s)"
            .formatted(
                Sql.text(Failures.OWN + "column " + column + " holds \""),
                text,
                Sql.text("\", which does not fit " + ArrowFields.typeOf(field) + advice(field)));
    // Most cells take the first way out, and never meet the search for a missing value.
    return "coalesce(%s, CASE WHEN %s THEN NULL ELSE error(%s) END)"
        .formatted(attempt(text, field), missing, problem);
  }

  private static String advice(Field field) {
    return switch (field.getType().getTypeID()) {
      case Date -> ". Mend it, or set --date-format or --schema.";
      case Timestamp ->
          ". Mend it, give it an offset if the clocks changed then, or set --date-format or --schema.";
      default -> ". Mend it, or give the column another type in --schema.";
    };
  }

  /** The value, or NULL if the text does not spell one. */
  private String attempt(String text, Field field) {
    ArrowType type = field.getType();
    List<Field> children = field.getChildren();
    return switch (type.getTypeID()) {
      case Bool -> "TRY_CAST(%s AS BOOLEAN)".formatted(text);
      case Int -> integer(text, "INT" + ((ArrowType.Int) type).getBitWidth() / 8);
      case FloatingPoint -> floating(text, ((ArrowType.FloatingPoint) type).getPrecision());
      case Decimal -> decimal(text, (ArrowType.Decimal) type);
      case Binary -> "try(from_base64(%s))".formatted(text);
      case Date -> date(text);
      case Time -> when(matches(text, Spellings.CLOCK), cast(text, "TIME_NS"));
      case Timestamp -> timestamp(text, (ArrowType.Timestamp) type);
      case Duration -> microseconds(text);
      case List -> when(isJson(text, '['), elements(json(text, field), "$[*]", children.get(0)));
      case Map -> when(isJson(text, '{'), map(json(text, field), children.get(0).getChildren()));
      case Struct -> when(isJson(text, '{'), struct(json(text, field), children));
      default -> throw new IllegalArgumentException("No DDL type gives " + field);
    };
  }

  private String integer(String text, String type) {
    return number(
        text,
        "-?\\d+",
        n -> when(matches(n, "[-+]?\\d+(\\.0*)?"), cast(n, type)),
        cast(text, type));
  }

  private String floating(String text, FloatingPointPrecision precision) {
    String type = precision == FloatingPointPrecision.DOUBLE ? "DOUBLE" : "FLOAT";
    String plain = separator == '.' ? "-?\\d{1,30}(\\.\\d+)?|" : "";
    // DuckDB takes a number that is out of range for infinity.
    return number(
        text,
        plain + Spellings.NOT_FINITE,
        n -> when("isfinite(" + cast(n, type) + ")", cast(n, type)),
        cast(text, type));
  }

  private String decimal(String text, ArrowType.Decimal decimal) {
    String type = "DECIMAL(%d, %d)".formatted(decimal.getPrecision(), decimal.getScale());
    String usual = separator == '.' ? "-?\\d+(\\.\\d+)?" : "-?\\d+";
    return number(text, usual, n -> cast(n, type), cast(text, type));
  }

  /** Takes the short way for text that matches {@code usual}, else respells the number first. */
  private String number(String text, String usual, UnaryOperator<String> convert, String direct) {
    String signed = Spellings.signed(text);
    return "CASE WHEN %s THEN %s WHEN %s THEN %s END"
        .formatted(
            matches(text, usual),
            direct,
            matches(signed, Spellings.number(separator)),
            convert.apply(Spellings.plainNumber(signed, separator)));
  }

  private String date(String text) {
    String moment = wallTime(text, "TIMESTAMP");
    return when(moment + "::TIME = TIME '00:00'", moment + "::DATE");
  }

  private String timestamp(String text, ArrowType.Timestamp type) {
    boolean nanos = type.getUnit() == TimeUnit.NANOSECOND;
    String suffix = nanos ? "_NS" : "";
    String value = wallTime(text, "TIMESTAMP" + suffix);
    if (type.getTimezone() != null) {
      String format = options.dateFormat();
      String withOffset = Spellings.ISO_DATE + "[T ]" + Spellings.CLOCK + Spellings.OFFSET;
      String other =
          format != null && format.matches(".*%[zZ].*")
              ? Spellings.parsed(text, List.of(format))
              : let(value, this::instant);
      value =
          "CASE WHEN %s THEN %s ELSE %s END"
              .formatted(
                  matches(text, withOffset),
                  cast(text, "TIMESTAMPTZ" + suffix),
                  nanos ? "NULL" : other);
    }
    return nanos ? value : when("NOT regexp_matches(" + text + ", '\\.\\d{6}0*[1-9]')", value);
  }

  private String wallTime(String text, String type) {
    List<String> ways = new ArrayList<>();
    String format = options.dateFormat();
    if (format != null) {
      ways.add(Spellings.parsed(text, List.of(format)));
    }
    ways.add(when(matches(text, Spellings.ISO_DATE + "([T ]" + Spellings.CLOCK + ")?"), text));
    if (!dateFormats.isEmpty()) {
      // %Y would take the 24 of 1/2/24 for the year 24.
      String parsed = Spellings.parsed(Spellings.slashed(text), dateFormats);
      ways.add(when(matches(text, ".*\\d{4}.*"), parsed));
    }
    ways.replaceAll(way -> cast(way, type));
    return "coalesce(" + String.join(", ", ways) + ")";
  }

  /** The instant of a wall time in the session zone; NULL if the clocks skipped or repeated it. */
  private String instant(String wall) {
    if (options.zone().normalized() instanceof ZoneOffset offset) {
      return "timezone('UTC', %s - to_seconds(%d))".formatted(wall, offset.getTotalSeconds());
    }
    String zone = Sql.text(options.zone().getId());
    // Of a repeated time, DuckDB gives the later instant.
    String shows = "timezone(%s, timezone(%<s, %s) - to_minutes(%%d)) = %<s".formatted(zone, wall);
    return when(
        "%s AND NOT %s AND NOT %s"
            .formatted(shows.formatted(0), shows.formatted(30), shows.formatted(60)),
        "timezone(%s, %s)".formatted(zone, wall));
  }

  /** From ISO 8601, as we write durations, or from the likes of {@code 1 day 02:30:00}. */
  private static String microseconds(String text) {
    String iso = "PT(?:(-?\\d+)H)?(?:(-?\\d+)M)?(?:(-?\\d+(?:\\.\\d{1,6})?)S)?";
    int[] seconds = {3600, 60, 1};
    List<String> terms = new ArrayList<>();
    for (int i = 0; i < seconds.length; i++) {
      String part = "regexp_extract(%s, %s, %d)".formatted(text, Sql.text(iso), i + 1);
      terms.add("coalesce(nullif(%s, ''), '0')::DECIMAL(26, 6) * %d".formatted(part, seconds[i]));
    }
    return "try(CASE WHEN %s THEN ((%s) * 1000000)::BIGINT WHEN %s THEN epoch_us(%s::INTERVAL) END)"
        .formatted(
            matches(text, iso),
            String.join(" + ", terms),
            matches(text, "(-?\\d+ days? )?-?\\d+:\\d\\d:\\d\\d(\\.\\d{1,6})?"),
            text);
  }

  /** DuckDB parses JSON's fractions as doubles, so for decimals all numbers are put in quotes. */
  private static String json(String text, Field field) {
    String stringOrNumber = "\"((?:[^\"\\\\]|\\\\.)*)\"|(-?\\d[-+.\\deE]*)";
    return holdsDecimal(field)
        ? "regexp_replace(%s, '%s', '\"\\1\\2\"', 'g')".formatted(text, stringOrNumber)
        : text;
  }

  private static boolean holdsDecimal(Field field) {
    return field.getType() instanceof ArrowType.Decimal
        || field.getChildren().stream().anyMatch(Conversion::holdsDecimal);
  }

  private String elements(String json, String path, Field element) {
    return each("json_extract_string(%s, '%s')".formatted(json, path), element);
  }

  private String map(String json, List<Field> pair) {
    return "map(%s, %s)"
        .formatted(
            each("json_keys(" + json + ")", pair.get(0)), elements(json, "$.*", pair.get(1)));
  }

  private String struct(String json, List<Field> members) {
    return let(
        members(json, members.stream().map(Field::getName).toList()),
        texts -> {
          List<String> values = new ArrayList<>();
          for (Field member : members) {
            int number = values.size() + 1;
            values.add("f%d := %s".formatted(number, sql(texts + "[" + number + "]", member)));
          }
          return "struct_pack(" + String.join(", ", values) + ")";
        });
  }

  /** The list of the texts of these members of a JSON object. */
  static String members(String json, List<String> names) {
    List<String> pointers =
        names.stream().map(name -> "/" + name.replace("~", "~0").replace("/", "~1")).toList();
    return "json_extract_string(%s, %s)".formatted(json, Sql.texts(pointers));
  }

  private String each(String texts, Field element) {
    return transform(texts, text -> sql(text, element));
  }

  /** Names a value, so that it is computed once however often it is used. */
  private String let(String value, UnaryOperator<String> body) {
    return transform("[" + value + "]", body) + "[1]";
  }

  private String transform(String list, UnaryOperator<String> body) {
    String variable = "x" + variables++;
    return "list_transform(%s, lambda %s: %s)".formatted(list, variable, body.apply(variable));
  }

  private static String isJson(String text, char opening) {
    return "prefix(%s, '%c') AND json_valid(%s)".formatted(text, opening, text);
  }

  private static String cast(String text, String type) {
    return "TRY_CAST(%s AS %s)".formatted(text, type);
  }

  private static String when(String condition, String value) {
    return "CASE WHEN %s THEN %s END".formatted(condition, value);
  }
}
