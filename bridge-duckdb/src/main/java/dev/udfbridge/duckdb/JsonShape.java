package dev.udfbridge.duckdb;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.udfbridge.types.DataType;
import dev.udfbridge.types.DataType.Simple;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What one place in a file's JSON records has held so far, and the type that holds all of it.
 *
 * <p>DuckDB's own inference is not used: it guesses dates from strings and rounds long numbers.
 */
final class JsonShape {
  static final int MAX_COLUMNS = 10_000;

  /** Objects with more keys than this between them are maps, not structs. */
  private static final int MAX_STRUCT_KEYS = 200;

  private static final long MAX_EXACT_DOUBLE = 1L << 53;
  private static final Pattern NOT_FINITE = Pattern.compile(Spellings.NOT_FINITE);

  private enum Seen {
    BOOLEAN,
    INTEGER,
    REAL,
    /** A string such as "NA", which is NULL among numbers. */
    MISSING,
    /** A string such as "NaN", which is a number among numbers. */
    NOT_FINITE,
    STRING,
    ARRAY,
    OBJECT
  }

  private final Set<Seen> seen = EnumSet.noneOf(Seen.class);
  private final Map<String, JsonShape> members = new LinkedHashMap<>();
  private final int maxKeys;
  private @Nullable JsonShape elements;
  private Digits digits = Digits.NONE;
  private boolean longFraction;

  private JsonShape(int maxKeys) {
    this.maxKeys = maxKeys;
  }

  static JsonShape ofRecords() {
    return new JsonShape(MAX_COLUMNS);
  }

  /** Takes in the value that the parser stands on, and leaves the parser on its last token. */
  void add(JsonParser in) throws IOException {
    switch (in.currentToken()) {
      case START_OBJECT -> addObject(in);
      case START_ARRAY -> addArray(in);
      case VALUE_STRING -> addString(in);
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> addNumber(in);
      case VALUE_TRUE, VALUE_FALSE -> seen.add(Seen.BOOLEAN);
      default -> {}
    }
  }

  private void addObject(JsonParser in) throws IOException {
    seen.add(Seen.OBJECT);
    for (String key = in.nextFieldName(); key != null; key = in.nextFieldName()) {
      in.nextToken();
      JsonShape member = members.get(key);
      if (member == null && members.size() < maxKeys) {
        member = new JsonShape(MAX_STRUCT_KEYS);
        members.put(key, member);
      } else if (member == null && maxKeys == MAX_COLUMNS) {
        throw new JsonParseException(in, "the records have more than " + maxKeys + " keys");
      }
      (member == null ? elements() : member).add(in);
    }
  }

  private void addArray(JsonParser in) throws IOException {
    seen.add(Seen.ARRAY);
    JsonShape shape = elements();
    while (in.nextToken() != JsonToken.END_ARRAY) {
      shape.add(in);
    }
  }

  private JsonShape elements() {
    if (elements == null) {
      elements = new JsonShape(MAX_STRUCT_KEYS);
    }
    return elements;
  }

  private void addString(JsonParser in) throws IOException {
    if (seen.contains(Seen.STRING)) {
      return;
    } else if (Spellings.MISSING.contains(in.getText())) {
      seen.add(Seen.MISSING);
    } else {
      seen.add(NOT_FINITE.matcher(in.getText()).matches() ? Seen.NOT_FINITE : Seen.STRING);
    }
  }

  private void addNumber(JsonParser in) throws IOException {
    boolean integer = in.currentToken() == JsonToken.VALUE_NUMBER_INT;
    boolean isLong = integer && in.getNumberType() != JsonParser.NumberType.BIG_INTEGER;
    seen.add(isLong ? Seen.INTEGER : Seen.REAL);
    String text = in.getText();
    int point = text.indexOf('.');
    boolean floating = !integer && (point < 0 || text.indexOf('e') + text.indexOf('E') > -2);
    boolean beyondDouble =
        integer
            ? !isLong || Math.abs((double) in.getLongValue()) >= MAX_EXACT_DOUBLE
            : !floating && isLongFraction(text);
    longFraction |= beyondDouble && !integer;
    int whole = (point < 0 ? text.length() : point) - (text.startsWith("-") ? 1 : 0);
    int fraction = point < 0 ? 0 : text.length() - point - 1;
    digits = digits.and(new Digits(whole, fraction, beyondDouble, floating));
  }

  /** Whether this number has more digits than a printed double, or is past its exact integers. */
  static boolean isLongFraction(String number) {
    if (number.length() <= Digits.OF_DOUBLE) {
      return false;
    }
    BigDecimal value = new BigDecimal(number).stripTrailingZeros();
    return value.precision() > Digits.OF_DOUBLE
        || Math.abs(value.doubleValue()) >= MAX_EXACT_DOUBLE;
  }

  /** Whether any number, at any depth, would lose digits in DuckDB's JSON parser. */
  boolean hasLongFraction() {
    return longFraction
        || (elements != null && elements.hasLongFraction())
        || members.values().stream().anyMatch(JsonShape::hasLongFraction);
  }

  List<DataType.Member> members() {
    return members.entrySet().stream()
        .map(member -> new DataType.Member(member.getKey(), member.getValue().type()))
        .toList();
  }

  /** Values of several kinds are kept as their text. */
  private DataType type() {
    Set<Seen> kinds = EnumSet.copyOf(seen);
    boolean marked = kinds.remove(Seen.MISSING);
    boolean notFinite = kinds.remove(Seen.NOT_FINITE);
    if (!kinds.isEmpty() && EnumSet.of(Seen.INTEGER, Seen.REAL).containsAll(kinds)) {
      boolean whole = !kinds.contains(Seen.REAL) && !notFinite;
      return whole ? Simple.BIGINT : digits.and(new Digits(0, 0, false, notFinite)).type();
    } else if (kinds.size() != 1 || notFinite) {
      return Simple.STRING;
    } else if (kinds.contains(Seen.BOOLEAN)) {
      return Simple.BOOLEAN;
    } else if (kinds.contains(Seen.ARRAY) && !marked) {
      return new DataType.ArrayOf(elements().type());
    }
    return kinds.contains(Seen.OBJECT) && !marked ? objectType() : Simple.STRING;
  }

  private DataType objectType() {
    List<DataType.Member> found = members();
    if (elements == null && !found.isEmpty()) {
      return new DataType.Struct(found);
    }
    DataType rest = elements().type();
    boolean alike = found.stream().allMatch(member -> member.type().equals(rest));
    return new DataType.MapOf(Simple.STRING, alike ? rest : Simple.STRING);
  }
}
