package dev.udfbridge.cli;

import static dev.udfbridge.cli.Converters.given;

import dev.udfbridge.duckdb.ReadOptions;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How to read data files. */
final class InputOptions {
  @Option(names = "--limit", paramLabel = "N", description = "Read only the first N rows.")
  @Nullable Long limit;

  @Option(
      names = "--schema",
      paramLabel = "DDL",
      description = "Types for some or all columns of a text file: \"zip string, born date\".")
  @Nullable String schema;

  @Option(
      names = "--with-schema",
      paramLabel = "DDL",
      description = "The same, for the table of --with.")
  @Nullable String secondSchema;

  @Option(
      names = "--encoding",
      paramLabel = "NAME",
      description = "The character set of a text file. Default: UTF-8.")
  @Nullable String encoding;

  @Option(
      names = "--date-format",
      paramLabel = "FORMAT",
      description = "How a text file spells dates, such as %%d/%%m/%%Y.")
  @Nullable String dateFormat;

  @Option(
      names = "--delimiter",
      paramLabel = "CHAR",
      description = "What separates a CSV file's cells.")
  @Nullable String delimiter;

  @Option(
      names = "--quotes",
      paramLabel = "double|backslash|none",
      description =
          "How a CSV file writes a quote inside a cell; with none, quotes are plain text.")
  ReadOptions.@Nullable Quotes quotes;

  @Option(
      names = "--decimal-separator",
      paramLabel = "CHAR",
      description = "A point or a comma, where a text file's numbers could have either.")
  @Nullable String decimalSeparator;

  @Option(
      names = "--skip-rows",
      paramLabel = "N",
      description = "The lines above a CSV file's header.")
  @Nullable Integer skipRows;

  @Option(
      names = "--header",
      negatable = true,
      description = "Whether a CSV file's first row names its columns.")
  @Nullable Boolean header;

  ReadOptions toReadOptions(String zone) {
    return given(
        given(spelling(zone), limit, ReadOptions::withLimit), schema, ReadOptions::withSchema);
  }

  /** For a cogroup's second table, which has columns of its own and is read whole. */
  ReadOptions forSecondTable(String zone) {
    return given(spelling(zone), secondSchema, ReadOptions::withSchema);
  }

  private ReadOptions spelling(String zone) {
    ReadOptions options = ReadOptions.defaults().withTimeZone(zone);
    options = given(options, encoding, ReadOptions::withEncoding);
    options = given(options, dateFormat, ReadOptions::withDateFormat);
    options = given(options, delimiter, ReadOptions::withDelimiter);
    options = given(options, decimalSeparator, ReadOptions::withDecimalSeparator);
    options = given(options, quotes, ReadOptions::withQuotes);
    options = given(options, skipRows, ReadOptions::withSkipRows);
    return given(options, header, ReadOptions::withHeader);
  }
}
