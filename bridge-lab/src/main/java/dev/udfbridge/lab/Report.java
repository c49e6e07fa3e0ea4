package dev.udfbridge.lab;

/** What an experiment found. Users' names and values stay text in every form. */
public sealed interface Report permits ComparisonReport, GroupsReport, SweepReport, TaxReport {
  /** Tables and notes for a terminal. */
  default String text() {
    return TextPage.of(page());
  }

  /** One page with its charts, which needs no other file and no network. */
  default String html() {
    return HtmlPage.of(page());
  }

  /** The components of this report, with their names in snake_case. */
  default String json() {
    return Json.pretty(this);
  }

  private Page page() {
    if (this instanceof ComparisonReport comparison) {
      return comparison.page();
    } else if (this instanceof GroupsReport groups) {
      return groups.page();
    } else if (this instanceof SweepReport sweep) {
      return new SweepPage(sweep).page();
    }
    return new TaxPage((TaxReport) this).page();
  }
}
