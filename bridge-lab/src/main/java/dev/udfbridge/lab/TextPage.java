package dev.udfbridge.lab;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Lays out a page for a terminal. */
final class TextPage {
  /** What could steer a terminal: controls, line separators and marks of direction. */
  private static final Pattern UNSEEN =
      Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}\\u202a-\\u202e\\u2066-\\u2069]");

  private static final Pattern LINE = Pattern.compile("\\G(.{1,100}|\\S+)(?: +|$)");

  private TextPage() {}

  static String of(Page page) {
    List<String> parts = new ArrayList<>(List.of(wrap(page.title()) + wrap(page.lead())));
    for (Page.Block block : page.blocks()) {
      if (block instanceof Page.Grid grid) {
        parts.add(table(grid));
      } else if (block instanceof Page.Drawing drawing) {
        parts.add(lines(drawing.lines().stream().map(TextPage::visible).toList()));
      } else if (block instanceof Page.Excerpt excerpt) {
        parts.add(wrap(excerpt.title()) + visibleLines(excerpt.text()).indent(2));
      } else if (block instanceof Page.Note note) {
        parts.add(wrap(note.text()));
      }
    }
    return String.join("\n", parts);
  }

  private static String table(Page.Grid grid) {
    List<List<String>> rows = new ArrayList<>(grid.rows());
    rows.add(0, grid.headings());
    rows.replaceAll(row -> row.stream().map(TextPage::visible).toList());
    int[] widths = new int[grid.headings().size()];
    Arrays.setAll(widths, i -> rows.stream().mapToInt(row -> width(row.get(i))).max().orElse(0));
    rows.add(1, Arrays.stream(widths).mapToObj("-"::repeat).toList());
    return wrap(grid.title()) + lines(rows.stream().map(row -> line(grid, row, widths)).toList());
  }

  private static String line(Page.Grid grid, List<String> row, int[] widths) {
    return IntStream.range(0, widths.length)
        .mapToObj(
            i -> {
              String padding = " ".repeat(widths[i] - width(row.get(i)));
              return grid.numeric().contains(i) ? padding + row.get(i) : row.get(i) + padding;
            })
        .collect(Collectors.joining("  "));
  }

  private static int width(String text) {
    return text.codePointCount(0, text.length());
  }

  private static String wrap(String text) {
    return lines(LINE.matcher(visible(text.strip())).results().map(l -> l.group(1)).toList());
  }

  private static String lines(List<String> lines) {
    return lines.stream().map(line -> line.stripTrailing() + "\n").collect(Collectors.joining());
  }

  /** The text, with what would not show spelled as escapes. */
  static String visible(String text) {
    return UNSEEN.matcher(text).replaceAll(m -> Matcher.quoteReplacement(escape(m.group())));
  }

  static String visibleLines(String text) {
    return lines(text.lines().map(TextPage::visible).toList());
  }

  private static String escape(String character) {
    return character.equals("\n") ? "\\n" : "\\u%04x".formatted((int) character.charAt(0));
  }
}
