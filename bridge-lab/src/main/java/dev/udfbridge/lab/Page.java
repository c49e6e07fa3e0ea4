package dev.udfbridge.lab;

import java.util.List;

/** A report's content, which {@link TextPage} and {@link HtmlPage} lay out. All of it is text. */
record Page(String title, String lead, List<Block> blocks) {
  sealed interface Block {}

  /** {@code numeric} has the positions of the columns that are aligned to the right. */
  record Grid(String title, List<String> headings, List<List<String>> rows, List<Integer> numeric)
      implements Block {}

  /** Shown in HTML only. {@code kind} names a function in charts.js, which draws {@code data}. */
  record Chart(String title, String kind, Object data) implements Block {}

  /** Shown in a terminal only. */
  record Drawing(List<String> lines) implements Block {}

  /** Text whose lines stay as they are, such as a traceback. */
  record Excerpt(String title, String text) implements Block {}

  record Note(String text) implements Block {}
}
