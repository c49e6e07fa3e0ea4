package dev.udfbridge.lab;

/** What an experiment found. Users' names and values stay text in every form. */
public interface Report {
  /** Tables and notes for a terminal. */
  String text();

  /** One page with its charts, which needs no other file and no network. */
  String html();

  /** The components of this report, with their names in snake_case. */
  default String json() {
    return Json.pretty(this);
  }
}
