package dev.udfbridge.duckdb;

import java.io.IOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.Field;

/** Lays out the first rows as a table for a terminal. */
final class Preview {
  private static final String GAP = "  ";
  private static final int NARROWEST = 10;
  // Controls, line separators, and the marks that turn the direction of the text after them.
  private static final Pattern UNSEEN =
      Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}\\u202a-\\u202e\\u2066-\\u2069]");
  private static final Pattern NO_WIDTH = Pattern.compile("[\\p{Mn}\\p{Me}\\p{Cf}]");
  private static final Pattern DOUBLE_WIDTH =
      Pattern.compile(
          "[\\u1100-\\u115f\\u2e80-\\ua4cf\\uac00-\\ud7a3\\uf900-\\ufaff\\ufe30-\\ufe6f\\uff00-\\uff60"
              + "\\uffe0-\\uffe6\\x{1f300}-\\x{1faff}\\x{20000}-\\x{3fffd}]");

  /** The header, then the rows shown. */
  private final List<List<String>> lines = new ArrayList<>();

  private final List<Field> fields;
  private final int width;
  private long total;

  private Preview(List<Field> fields, int width) {
    this.fields = fields;
    this.width = Math.max(width, NARROWEST);
    lines.add(fields.stream().map(field -> visible(field.getName())).toList());
  }

  static String of(Rows rows, int maxRows, int width, ZoneId zone) throws IOException {
    Preview preview = new Preview(Fields.messageSchema(rows.reader()).getFields(), width);
    Cells cells = new Cells(rows.reader(), zone);
    while (rows.next()) {
      int count = rows.batch().getRowCount();
      for (int row = 0; row < count && preview.total + row < maxRows; row++) {
        preview.add(cells.of(rows.batch().getFieldVectors()), row);
      }
      preview.total += count;
    }
    return preview.layOut();
  }

  /** The text with whatever could steer a terminal spelled as an escape. */
  static String visible(String text) {
    return UNSEEN
        .matcher(text)
        .replaceAll(match -> Matcher.quoteReplacement(escape(match.group().charAt(0))));
  }

  private static String escape(char c) {
    return switch (c) {
      case '\n' -> "\\n";
      case '\r' -> "\\r";
      case '\t' -> "\\t";
      default -> (c <= 0xff ? "\\x%02x" : "\\u%04x").formatted((int) c);
    };
  }

  private void add(List<Cells.Column> columns, int row) {
    List<String> line = new ArrayList<>();
    for (Cells.Column column : columns) {
      line.add(visible(cut(Objects.requireNonNullElse(column.text(row), "NULL"), width)));
    }
    lines.add(line);
  }

  private String layOut() {
    int[] widths = IntStream.range(0, fields.size()).map(this::naturalWidth).toArray();
    List<Integer> shown = columnsThatFit(widths);
    for (int widest = width; widest >= NARROWEST && span(shown, widths) > width; widest--) {
      for (int column : shown) {
        widths[column] = Math.min(widths[column], widest);
      }
    }
    lines.add(1, Arrays.stream(widths).mapToObj("-"::repeat).toList());
    StringBuilder table = new StringBuilder();
    for (List<String> line : lines) {
      List<String> cells = shown.stream().map(i -> fit(line.get(i), i, widths[i])).toList();
      table.append(String.join(GAP, cells).stripTrailing()).append('\n');
    }
    return table.append(footer(lines.size() - 2, shown.size())).append('\n').toString();
  }

  private int naturalWidth(int column) {
    return lines.stream().mapToInt(line -> widthOf(line.get(column))).max().orElse(0);
  }

  // Columns go from the middle, as a function's result stands last.
  private List<Integer> columnsThatFit(int[] widths) {
    int[] least = Arrays.stream(widths).map(each -> Math.min(each, NARROWEST)).toArray();
    List<Integer> shown = new ArrayList<>(IntStream.range(0, widths.length).boxed().toList());
    while (shown.size() > 1 && span(shown, least) > width) {
      shown.remove((shown.size() - 1) / 2);
    }
    return shown;
  }

  private static int span(List<Integer> columns, int[] widths) {
    return columns.stream().mapToInt(i -> widths[i] + GAP.length()).sum() - GAP.length();
  }

  private String footer(int rowsShown, int columnsShown) {
    String rows = String.format(Locale.ROOT, "%,d row%s", total, total == 1 ? "" : "s");
    return rows
        + (rowsShown < total ? ", the first " + rowsShown + " shown" : "")
        + (columnsShown < fields.size()
            ? "; " + columnsShown + " of " + fields.size() + " columns shown"
            : "");
  }

  private String fit(String cell, int column, int cellWidth) {
    String text = cut(cell, cellWidth);
    String padding = " ".repeat(cellWidth - widthOf(text));
    return switch (fields.get(column).getType().getTypeID()) {
      case Int, FloatingPoint, Decimal -> padding + text;
      default -> text + padding;
    };
  }

  static String cut(String text, int most) {
    int used = 0;
    int keep = 0;
    for (int at = 0; at < text.length(); at = text.offsetByCodePoints(at, 1)) {
      keep = used < most ? at : keep;
      used += widthOf(text.codePointAt(at));
      if (used > most) {
        return text.substring(0, keep) + "…";
      }
    }
    return text;
  }

  private static int widthOf(String text) {
    return text.codePoints().map(Preview::widthOf).sum();
  }

  private static int widthOf(int codePoint) {
    String character = Character.toString(codePoint);
    if (NO_WIDTH.matcher(character).matches()) {
      return 0;
    }
    return DOUBLE_WIDTH.matcher(character).matches() ? 2 : 1;
  }
}
