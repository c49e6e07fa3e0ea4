package dev.udfbridge.duckdb;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** The file formats, told apart by extension. */
enum Format {
  CSV(".csv", ".csv.gz"),
  TSV(".tsv", ".tsv.gz"),
  JSON(".jsonl", ".ndjson", ".json", ".jsonl.gz", ".ndjson.gz", ".json.gz"),
  PARQUET(".parquet"),
  ARROW(".arrow", ".arrows", ".feather");

  static final String CHOICES = ".csv, .tsv, .jsonl, .parquet or .arrow";

  @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
  private final List<String> extensions;

  Format(String... extensions) {
    this.extensions = List.of(extensions);
  }

  static Optional<Format> of(Path file) {
    return Arrays.stream(values())
        .filter(format -> format.extensions.stream().anyMatch(lowerCase(file)::endsWith))
        .findFirst();
  }

  static boolean isGzipped(Path file) {
    return lowerCase(file).endsWith(".gz");
  }

  private static String lowerCase(Path file) {
    return file.toString().toLowerCase(Locale.ROOT);
  }
}
