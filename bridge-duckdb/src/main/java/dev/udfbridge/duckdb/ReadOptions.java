package dev.udfbridge.duckdb;

import dev.udfbridge.error.SetupException;
import dev.udfbridge.types.DataType;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.time.ZoneId;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * How to read a file. Immutable: each {@code with} method returns a changed copy, and throws {@link
 * SetupException} for a value that makes no sense.
 */
public final class ReadOptions {
  /** What a double quote means in a CSV or TSV file. */
  public enum Quotes {
    /** It encloses a cell, and is written twice inside one. */
    DOUBLE,
    /** It encloses a cell, and follows a backslash inside one, as Spark writes it. */
    BACKSLASH,
    /** It is plain text. */
    NONE
  }

  private List<DataType.Member> schema = List.of();
  private Charset encoding = StandardCharsets.UTF_8;
  private long limit = Long.MAX_VALUE;
  private ZoneId zone = ZoneId.of("UTC");
  private int batchRows = 10_000;
  private @Nullable String dateFormat;
  private @Nullable String delimiter;
  private @Nullable String decimalSeparator;
  private @Nullable Integer skipRows;
  private @Nullable Quotes quotes;
  private boolean header = true;

  private ReadOptions() {}

  /** All rows, in UTF-8 and UTC, with everything else worked out from the file. */
  public static ReadOptions defaults() {
    return new ReadOptions();
  }

  /** Types for some or all columns of a text file, such as {@code zip string, born date}. */
  public ReadOptions withSchema(String ddl) {
    if (!(DataType.parse(ddl) instanceof DataType.Struct columns)) {
      throw new SetupException(
          "--schema %s names no column. Write it as \"name %s\".".formatted(ddl, ddl));
    }
    return changed(copy -> copy.schema = columns.members());
  }

  /** The character set of a text file, such as {@code windows-1252} or {@code utf-16}. */
  public ReadOptions withEncoding(String name) {
    try {
      return changed(copy -> copy.encoding = Charset.forName(name));
    } catch (IllegalArgumentException e) {
      throw new SetupException(
          "--encoding %s is unknown. Try utf-8, utf-16, windows-1252 or latin1.".formatted(name),
          e);
    }
  }

  /** Reads only the first rows. A text file's types are then worked out from those alone. */
  public ReadOptions withLimit(long rows) {
    require(rows >= 0, "--limit must be 0 or more.");
    return changed(copy -> copy.limit = rows);
  }

  /** The zone of a text file's wall times, in columns declared as {@code timestamp}. */
  public ReadOptions withTimeZone(String name) {
    return changed(copy -> copy.zone = Zones.parse(name));
  }

  public ReadOptions withBatchRows(int rows) {
    require(rows > 0, "A batch must hold 1 row or more.");
    return changed(copy -> copy.batchRows = rows);
  }

  /** How a text file spells its dates, as for {@code strptime}: {@code %d/%m/%Y}. */
  public ReadOptions withDateFormat(String format) {
    require(format.contains("%"), "--date-format takes a strptime pattern, such as %d/%m/%Y.");
    return changed(copy -> copy.dateFormat = format);
  }

  /** The character between a CSV file's cells. {@code tab} and {@code \t} both mean a tab. */
  public ReadOptions withDelimiter(String text) {
    String character = List.of("tab", "\\t").contains(text) ? "\t" : text;
    require(character.matches("[^\"\r\n\0]"), "--delimiter takes one character, such as ; or tab.");
    return changed(copy -> copy.delimiter = character);
  }

  /** Default: {@link Quotes#DOUBLE}, unless the file reads as well without. */
  public ReadOptions withQuotes(Quotes meaning) {
    return changed(copy -> copy.quotes = meaning);
  }

  /** A point or a comma; the other one may then group thousands. */
  public ReadOptions withDecimalSeparator(String text) {
    require(text.matches("[.,]"), "--decimal-separator takes a point or a comma.");
    return changed(copy -> copy.decimalSeparator = text);
  }

  /** How many lines stand above a CSV file's header. */
  public ReadOptions withSkipRows(int lines) {
    require(lines >= 0, "--skip-rows must be 0 or more.");
    return changed(copy -> copy.skipRows = lines);
  }

  /**
   * Whether a CSV file has a header. Without one, the columns are named by the schema, in order,
   * else {@code _c0}, {@code _c1} and so on.
   */
  public ReadOptions withHeader(boolean present) {
    return changed(copy -> copy.header = present);
  }

  public int batchRows() {
    return batchRows;
  }

  List<DataType.Member> schema() {
    return schema;
  }

  Charset encoding() {
    return encoding;
  }

  long limit() {
    return limit;
  }

  /** How many rows settle a text file's types: with a limit of 0, only the types are wanted. */
  long rowsToJudge() {
    return limit == 0 ? Long.MAX_VALUE : limit;
  }

  ZoneId zone() {
    return zone;
  }

  @Nullable String dateFormat() {
    return dateFormat;
  }

  @Nullable String delimiter() {
    return delimiter;
  }

  @Nullable String decimalSeparator() {
    return decimalSeparator;
  }

  @Nullable Integer skipRows() {
    return skipRows;
  }

  @Nullable Quotes quotes() {
    return quotes;
  }

  boolean header() {
    return header;
  }

  private ReadOptions changed(Consumer<ReadOptions> change) {
    ReadOptions copy = new ReadOptions();
    copy.schema = schema;
    copy.encoding = encoding;
    copy.limit = limit;
    copy.zone = zone;
    copy.batchRows = batchRows;
    copy.dateFormat = dateFormat;
    copy.delimiter = delimiter;
    copy.decimalSeparator = decimalSeparator;
    copy.skipRows = skipRows;
    copy.quotes = quotes;
    copy.header = header;
    change.accept(copy);
    return copy;
  }

  private static void require(boolean condition, String problem) {
    if (!condition) {
      throw new SetupException(problem);
    }
  }
}
