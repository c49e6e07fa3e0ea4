package dev.udfbridge.duckdb;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.udfbridge.types.DataType;
import dev.udfbridge.types.DataType.Simple;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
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
  private int wholeDigits;
  private int fractionDigits;
  private boolean beyondDouble;
  private boolean floating;
  private boolean longFraction;

  /** How many objects there have been here, and the one that this member was last seen in. */
  private long objects;

  private long lastObject;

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
    objects++;
    // Jackson's own check for repeated keys fills a set for every object, which doubles its time.
    Set<String> otherKeys = null;
    for (String key = in.nextFieldName(); key != null; key = in.nextFieldName()) {
      JsonShape member = member(key, in);
      boolean repeated;
      if (member == null) {
        otherKeys = otherKeys == null ? new HashSet<>() : otherKeys;
        repeated = !otherKeys.add(key);
      } else {
        repeated = member.lastObject == objects;
        member.lastObject = objects;
      }
      if (repeated) {
        throw new JsonParseException(in, "the key \"" + key + "\" stands twice in one object");
      }
      in.nextToken();
      (member == null ? elements() : member).add(in);
    }
  }

  /** Null for a key past the most that a struct may have. */
  private @Nullable JsonShape member(String key, JsonParser in) throws JsonParseException {
    JsonShape member = members.get(key);
    if (member == null && members.size() < maxKeys) {
      member = new JsonShape(MAX_STRUCT_KEYS);
      members.put(key, member);
    } else if (member == null && maxKeys == MAX_COLUMNS) {
      throw new JsonParseException(in, "the records have more than " + maxKeys + " keys");
    }
    return member;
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
    char[] text = in.getTextCharacters();
    int start = in.getTextOffset() + (text[in.getTextOffset()] == '-' ? 1 : 0);
    int end = in.getTextOffset() + in.getTextLength();
    if (in.currentToken() == JsonToken.VALUE_NUMBER_INT) {
      boolean isShort = end - start < 16;
      boolean isLong = isShort || in.getNumberType() != JsonParser.NumberType.BIG_INTEGER;
      seen.add(isLong ? Seen.INTEGER : Seen.REAL);
      wholeDigits = Math.max(wholeDigits, end - start);
      beyondDouble |=
          !isShort && (!isLong || Math.abs((double) in.getLongValue()) >= MAX_EXACT_DOUBLE);
      return;
    }
    seen.add(Seen.REAL);
    int point = endOfDigits(text, start, end);
    if (point == end || text[point] != '.' || endOfDigits(text, point + 1, end) < end) {
      floating = true;
      return;
    }
    wholeDigits = Math.max(wholeDigits, point - start);
    fractionDigits = Math.max(fractionDigits, end - point - 1);
    while (start < end && (text[start] == '0' || text[start] == '.')) {
      start++;
    }
    boolean fewDigits = end - start - (start < point ? 1 : 0) <= Digits.OF_DOUBLE;
    if (!longFraction && !(fewDigits && point - start < 16) && isLongFraction(in.getText())) {
      longFraction = true;
      beyondDouble = true;
    }
  }

  private static int endOfDigits(char[] text, int start, int end) {
    int at = start;
    while (at < end && text[at] >= '0' && text[at] <= '9') {
      at++;
    }
    return at;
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

  /** Whether DuckDB would change a number, at any depth, that is read as {@code wanted}. */
  boolean wouldBeRespelled(@Nullable DataType wanted) {
    if (wanted == null) {
      return false;
    }
    DataType rest = wanted == Simple.STRING ? wanted : JsonCopy.within(wanted);
    Map<String, DataType> named = JsonCopy.membersOf(wanted);
    return longFraction
        || (wanted == Simple.STRING && seen.contains(Seen.REAL))
        || (elements != null && elements.wouldBeRespelled(rest))
        || members.entrySet().stream()
            .anyMatch(m -> m.getValue().wouldBeRespelled(named.getOrDefault(m.getKey(), rest)));
  }

  List<DataType.Member> members() {
    return members.entrySet().stream()
        .map(member -> new DataType.Member(member.getKey(), member.getValue().type()))
        .toList();
  }

  /** The type in which DuckDB's own reader gives a member exactly as {@code wanted}, if any. */
  @Nullable String duckDbType(String key, DataType wanted) {
    JsonShape member = members.get(key);
    return member != null && member.type().equals(wanted) ? member.duckDbType() : null;
  }

  private @Nullable String duckDbType() {
    DataType type = type();
    if (type == Simple.STRING) {
      return "VARCHAR";
    } else if (seen.contains(Seen.MISSING) || seen.contains(Seen.NOT_FINITE) || longFraction) {
      return null;
    } else if (type instanceof DataType.ArrayOf) {
      String element = elements().duckDbType();
      return element == null ? null : element + "[]";
    } else if (type instanceof DataType.Struct && suitDuckDb(members.keySet())) {
      StringJoiner struct = new StringJoiner(", ", "STRUCT(", ")");
      for (var member : members.entrySet()) {
        String own = member.getValue().duckDbType();
        if (own == null) {
          return null;
        }
        struct.add(Sql.name(member.getKey()) + " " + own);
      }
      return struct.toString();
    }
    return type instanceof Simple ? type.toString() : null;
  }

  /** Whether these keys can be DuckDB's names, which are not empty and ignore letter case. */
  static boolean suitDuckDb(Collection<String> keys) {
    return keys.stream()
            .filter(key -> !key.isEmpty() && !key.contains("\0"))
            .map(key -> key.toLowerCase(Locale.ROOT))
            .distinct()
            .count()
        == keys.size();
  }

  /** Values of several kinds are kept as their text. */
  private DataType type() {
    Set<Seen> kinds = EnumSet.copyOf(seen);
    boolean marked = kinds.remove(Seen.MISSING);
    boolean notFinite = kinds.remove(Seen.NOT_FINITE);
    if (!kinds.isEmpty() && EnumSet.of(Seen.INTEGER, Seen.REAL).containsAll(kinds)) {
      boolean whole = !kinds.contains(Seen.REAL) && !notFinite;
      return whole
          ? Simple.BIGINT
          : new Digits(wholeDigits, fractionDigits, beyondDouble, floating || notFinite).type();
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
