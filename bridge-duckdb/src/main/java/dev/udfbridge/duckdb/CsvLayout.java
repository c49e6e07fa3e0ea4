package dev.udfbridge.duckdb;

import dev.udfbridge.error.InputException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Where the table stands in a CSV file, judged by its first records.
 *
 * <p>DuckDB's own sniffer is not used: it drops rows above a ragged one, and guesses at comment and
 * escape characters, without a word.
 *
 * @param above the records above the table
 * @param first the table's first record, as {@link CsvRecords} gives it
 */
record CsvLayout(char delimiter, List<List<String>> above, List<String> first) {
  private static final int HEAD_RECORDS = 200;
  private static final int MAX_COLUMNS = 10_000;
  private static final Pattern FIGURE = Pattern.compile("\"?[-+]?[.,]?\\d[\\d.,:/ -]*\"?");

  static CsvLayout of(Path file, ReadOptions options) throws IOException {
    Head head = bestHead(file, options);
    Integer given = options.skipRows();
    int start = given == null ? head.tableStart(options.header()) : head.firstFilled(given);
    if (start >= head.records.size()) {
      throw new InputException(
          "%s holds no table, not even a header. Check the export that made it.".formatted(file));
    }
    List<String> first = head.records.get(start);
    if (first.size() > MAX_COLUMNS) {
      throw new InputException(
          "%s has more than %d columns. Check its delimiter, or split it."
              .formatted(file, MAX_COLUMNS));
    } else if (given == null && options.header()) {
      head.checkHeader(file, start);
    }
    return new CsvLayout(head.delimiter, head.records.subList(0, start), first);
  }

  static boolean isBlank(List<String> record) {
    return filled(record) == 0;
  }

  static boolean isFigure(String cell) {
    return FIGURE.matcher(cell).matches();
  }

  private static long filled(List<String> record) {
    return record.stream().filter(cell -> !cell.isBlank() && !cell.equals("\"\"")).count();
  }

  private static Head bestHead(Path file, ReadOptions options) throws IOException {
    String given = options.delimiter();
    if (given != null) {
      return Head.read(file, options, given.charAt(0));
    }
    boolean tabs = Format.of(file).orElseThrow() == Format.TSV;
    Head usual = Head.read(file, options, tabs ? '\t' : ',');
    Head best = usual;
    // Decimal commas make a comma look like the delimiter, so the others win a tie.
    for (char delimiter : (tabs ? ",;" : "|;\t").toCharArray()) {
      Head other = Head.read(file, options, delimiter);
      if (other.score() > best.score() || (!tabs && other.ties(best))) {
        best = other;
      }
    }
    return best;
  }

  /** The first records, as one delimiter splits them. */
  private record Head(char delimiter, List<List<String>> records, int width) {
    static Head read(Path file, ReadOptions options, char delimiter) throws IOException {
      Integer given = options.skipRows();
      int skipped = given == null ? 0 : given;
      List<List<String>> records = new ArrayList<>();
      try (CsvRecords in = new CsvRecords(file, options, delimiter)) {
        List<String> record;
        while (records.size() - skipped < HEAD_RECORDS && (record = in.next()) != null) {
          records.add(records.size() < skipped ? List.of() : record);
        }
      }
      List<Integer> widths = records.stream().filter(r -> !isBlank(r)).map(List::size).toList();
      Comparator<Integer> commonest =
          Comparator.comparingInt(width -> Collections.frequency(widths, width));
      int width = widths.stream().max(commonest.thenComparingInt(w -> w)).orElse(1);
      return new Head(delimiter, records, width);
    }

    long score() {
      return width == 1 ? 0 : records.stream().filter(record -> record.size() == width).count();
    }

    boolean ties(Head other) {
      return width > 1 && score() == other.score() && (delimiter != '|' || width > other.width);
    }

    int firstFilled(int from) {
      int at = from;
      while (at < records.size() && isBlank(records.get(at))) {
        at++;
      }
      return at;
    }

    int tableStart(boolean hasHeader) {
      int top = firstFilled(0);
      if (!hasHeader || top == records.size()) {
        return top;
      }
      long fullest =
          records.stream()
              .filter(record -> record.size() == width)
              .mapToLong(CsvLayout::filled)
              .max()
              .orElse(0);
      int start = top;
      for (int at = top; at < records.size() && filled(records.get(at)) < fullest; at++) {
        // Export details may be as wide as they like, if an empty row sets them apart.
        boolean endsDetails = isBlank(records.get(at)) && isWords(firstFilled(at), fullest);
        if (endsDetails || (at == start && isTitle(records.get(at), fullest))) {
          start = at + 1;
        }
      }
      return start;
    }

    private boolean isTitle(List<String> record, long fullest) {
      // pandas leaves its index column without a name.
      boolean namesIndex =
          record.size() == width && record.get(0).isEmpty() && filled(record) == width - 1;
      return filled(record) * 2 <= fullest && !namesIndex;
    }

    private boolean isWords(int at, long count) {
      return at < records.size()
          && filled(records.get(at)) >= count
          && records.get(at).stream().noneMatch(CsvLayout::isFigure);
    }

    /** Refuses to take a row for the header if it may as well be data. */
    void checkHeader(Path file, int start) {
      List<String> header = records.get(start);
      int top = firstFilled(0);
      boolean setApart =
          start == top
              || isBlank(records.get(start - 1))
              || records.get(top).get(0).matches("(?s)(#|sep=).*");
      boolean figuresFollow =
          records.stream().skip(start + 1L).flatMap(List::stream).anyMatch(CsvLayout::isFigure);
      String text = Preview.visible(String.join(String.valueOf(delimiter), header));
      if (!setApart && !(isWords(start, 1) && figuresFollow)) {
        throw new InputException(
            "The header of %s may be line %d or line %d (%s). Say which with --skip-rows %d or --skip-rows %d, or set --delimiter."
                .formatted(file, top + 1, start + 1, text, top, start));
      } else if (header.stream().allMatch(CsvLayout::isFigure)) {
        throw new InputException(
            "Line %d of %s (%s) looks like data, not like a header. Add --no-header, or --skip-rows %d if it is the header."
                .formatted(start + 1, file, text, start));
      }
    }
  }
}
