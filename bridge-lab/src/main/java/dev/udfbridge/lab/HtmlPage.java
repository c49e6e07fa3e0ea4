package dev.udfbridge.lab;

import java.util.List;

/** Lays out a page as one HTML file that holds its style, its data and the chart library. */
final class HtmlPage {
  private static final String ECHARTS =
      "/META-INF/resources/webjars/echarts/5.3.1/dist/echarts.common.min.js";

  private static final String FRAME =
      """
      <!doctype html>
      <html lang="en">
      <head>
      <meta charset="utf-8">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <meta http-equiv="Content-Security-Policy"
        content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'">
      <title>%1$s</title>
      <style>%2$s</style>
      </head>
      <body>
      <h1>%1$s</h1>
      <p class="lead">%3$s</p>
      %4$s
      <script>%5$s</script>
      <script>%6$s</script>
      </body>
      </html>
      """;

  private HtmlPage() {}

  static String of(Page page) {
    StringBuilder body = new StringBuilder();
    for (Page.Block block : page.blocks()) {
      if (block instanceof Page.Grid grid) {
        table(grid, body);
      } else if (block instanceof Page.Chart chart) {
        body.append(
            "<h2>%s</h2>\n<div class=\"chart\" data-kind=\"%s\" data-figures=\"%s\"></div>\n"
                .formatted(
                    text(chart.title()), chart.kind(), escape(Json.tree(chart.data()).toString())));
      } else if (block instanceof Page.Excerpt excerpt) {
        body.append(
            "<h2>%s</h2>\n<pre>%s</pre>\n"
                .formatted(text(excerpt.title()), escape(TextPage.visibleLines(excerpt.text()))));
      } else if (block instanceof Page.Note note) {
        body.append("<p>").append(text(note.text())).append("</p>\n");
      }
    }
    return FRAME.formatted(
        text(page.title()),
        Scripts.resource("page.css"),
        text(page.lead()),
        body,
        Scripts.resource(ECHARTS),
        Scripts.resource("charts.js"));
  }

  private static void table(Page.Grid grid, StringBuilder body) {
    body.append("<h2>").append(text(grid.title())).append("</h2>\n");
    body.append("<div class=\"grid\"><table>\n");
    row(grid, grid.headings(), "th", body);
    grid.rows().forEach(cells -> row(grid, cells, "td", body));
    body.append("</table></div>\n");
  }

  private static void row(Page.Grid grid, List<String> cells, String tag, StringBuilder body) {
    body.append("<tr>");
    for (int i = 0; i < cells.size(); i++) {
      String style = grid.numeric().contains(i) ? " class=\"number\"" : "";
      body.append("<%1$s%2$s>%3$s</%1$s>".formatted(tag, style, text(cells.get(i))));
    }
    body.append("</tr>\n");
  }

  private static String text(String text) {
    return escape(TextPage.visible(text));
  }

  private static String escape(String text) {
    return text.replace("&", "&amp;")
        .replace("<", "&lt;")
        .replace(">", "&gt;")
        .replace("\"", "&quot;");
  }
}
