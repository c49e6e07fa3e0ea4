package dev.udfbridge.duckdb;

import dev.udfbridge.error.BridgeException;
import dev.udfbridge.error.CancelledException;
import dev.udfbridge.error.InputException;
import dev.udfbridge.error.StorageException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns what the libraries throw into the exceptions that callers branch on. */
final class Failures {
  /** Starts the text of an error that our own SQL raises, which is passed on as it stands. */
  static final String OWN = "[udf-bridge] ";

  private static final Pattern OWN_TEXT = Pattern.compile(Pattern.quote(OWN) + "(.*)");
  private static final Pattern ARROW_WRAPPING =
      Pattern.compile("(?s)^.*CDataJniException\\{errno=-?\\d+, message=(.*)}$");
  private static final Pattern DUCKDB_PREFIX = Pattern.compile("(?s)^.*?\\b[A-Z][\\w ]* Error: ");
  // DuckDB goes on to advise options that our users cannot set, and to quote our SQL.
  private static final Pattern DUCKDB_ADVICE =
      Pattern.compile("(?s)\\s*(Possible (fixes|Solution)|\nLINE \\d+:|\n\\s*file = ).*");

  private Failures() {}

  static BridgeException unreadable(Object input, Throwable cause) {
    if (cause instanceof BridgeException known) {
      return known;
    } else if (Thread.currentThread().isInterrupted()) {
      return new CancelledException("Interrupted while reading " + input + ".", cause);
    }
    String reason = reason(cause);
    Matcher own = OWN_TEXT.matcher(reason);
    String problem = own.find() ? own.group(1) : reason + " " + advice(cause, reason);
    return new InputException("Cannot read %s: %s".formatted(input, problem), cause);
  }

  static BridgeException unwritable(Object output, Throwable cause) {
    if (Thread.currentThread().isInterrupted()) {
      return new CancelledException("Interrupted while writing " + output + ".", cause);
    }
    return new StorageException(
        "Cannot write %s: %s Check the free space, or choose another --output."
            .formatted(output, reason(cause)),
        cause);
  }

  private static String advice(Throwable cause, String reason) {
    if (cause instanceof CharacterCodingException || reason.matches("(?is).*(unicode|utf-8).*")) {
      return "Name its encoding, such as --encoding windows-1252 or --encoding utf-16.";
    } else if (reason.contains("strptime")) {
      return "Correct --date-format.";
    } else if (reason.startsWith("CSV Error")) {
      return "Mend that line, or set --delimiter or --skip-rows.";
    }
    return "Check that the file is readable, whole, and of the format that its extension names.";
  }

  private static String reason(Throwable cause) {
    if (cause instanceof AccessDeniedException) {
      return "permission denied.";
    } else if (cause instanceof CharacterCodingException) {
      return "it holds bytes that are no text in the expected encoding.";
    }
    String text = Objects.requireNonNullElse(cause.getMessage(), cause.toString());
    text = ARROW_WRAPPING.matcher(text).replaceFirst("$1");
    text = DUCKDB_PREFIX.matcher(text).replaceFirst("");
    text = DUCKDB_ADVICE.matcher(text).replaceFirst("").strip();
    text = Preview.visible(text.replaceAll("\\s*\n\\s*", "; "));
    return text.endsWith(".") ? text : text + ".";
  }
}
