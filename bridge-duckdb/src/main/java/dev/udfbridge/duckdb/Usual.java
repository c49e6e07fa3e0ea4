package dev.udfbridge.duckdb;

import dev.udfbridge.duckdb.Tally.Mark;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The cells that would add nothing to a tally. One pattern rules out nearly all of a large file, at
 * a tenth of the cost of finding each cell's {@link Kind}.
 *
 * <p>A kind's pattern may miss cells of that kind. It must match no cell of another kind, and none
 * with a mark that the tally lacks.
 */
final class Usual {
  private static final String YEAR = "[12]\\d{3}";
  private static final String MONTH = "(0[1-9]|1[0-2])";
  private static final String MONTH_NAME = "(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)";
  private static final String MINUTES = "([01]\\d|2[0-3]):[0-5]\\d";
  private static final String SECONDS = ":[0-5]\\d(\\.\\d{1,6})?";
  private static final String OFFSET = "(Z|[-+](0\\d|1[0-3])(:[0-5]\\d)?)";
  private static final String ISO_DATE = yearFirst("-");
  private static final String ISO_START = ISO_DATE + "[T ]" + MINUTES;

  private Usual() {}

  /** The pattern of such cells, if there are any. */
  static Optional<String> pattern(Tally tally) {
    List<String> patterns = tally.kinds().stream().flatMap(kind -> of(kind, tally)).toList();
    return patterns.isEmpty() ? Optional.empty() : Optional.of(String.join("|", patterns));
  }

  private static Stream<String> of(Kind kind, Tally tally) {
    String end = YEAR + (tally.has(Mark.CLOCK) ? "( " + MINUTES + "(:[0-5]\\d)?)?" : "");
    return switch (kind) {
      case MISSING ->
          tally.has(Mark.SPELLED_NULL) && tally.has(Mark.FILLED)
              ? Spellings.MISSING.stream().map(Pattern::quote)
              : Stream.empty();
      case BOOLEAN -> Stream.of("true|false|True|False|TRUE|FALSE");
      case INTEGER -> Stream.of("-?(0|[1-9]\\d{0,14})");
      case LONG_INTEGER ->
          Stream.of(
              tally.has(Mark.MANY_DIGITS) ? "-?([1-9]\\d{15,17}|[1-8]\\d{18})" : "[1-9]\\d{15,16}");
      case POINT -> tally.has(Mark.BEYOND_COMMA) ? fractions("\\.", ",", tally) : Stream.empty();
      case COMMA -> tally.has(Mark.BEYOND_POINT) ? fractions(",", "\\.", tally) : Stream.empty();
      case POINT_OR_THOUSANDS -> Stream.of("-?[1-9]\\d{0,2}\\.\\d{3}");
      case COMMA_OR_THOUSANDS -> Stream.of("-?[1-9]\\d{0,2},\\d{3}");
      case TIME -> Stream.of(MINUTES + SECONDS);
      case DATE -> Stream.of(ISO_DATE);
      case TIMESTAMP -> Stream.of(ISO_START + "(" + SECONDS + ")?");
      case INSTANT -> Stream.of(ISO_START + SECONDS + OFFSET);
      case PLAIN_DATE ->
          Stream.of(yearFirst("/"), "(0?[1-9]|1\\d|2[0-8])[- ]" + MONTH_NAME + "[- ]" + end);
      case DAY_FIRST -> Stream.of(lateDays("%2$s[-/.]%1$s", "") + "[-/.]" + end);
      case MONTH_FIRST -> Stream.of(lateDays("%1$s[-/.]%2$s", "") + "[-/.]" + end);
      case DAY_OR_MONTH_FIRST -> Stream.of(MONTH + "[-/.]" + MONTH + "[-/.]" + end);
      default -> Stream.empty();
    };
  }

  /** Numbers that cannot be taken for thousands, nor be the first with too many digits. */
  private static Stream<String> fractions(String separator, String grouper, Tally tally) {
    List<String> ways = new ArrayList<>();
    ways.add("0%s(\\d{1,15}|0{0,2}\\d{17}|\\d{16})".formatted(separator));
    for (int whole = 1; whole <= 13; whole++) {
      String fraction = whole <= 3 ? "(\\d\\d?|\\d{4,%d})" : "\\d{1,%d}";
      ways.add(
          ("[1-9]\\d{%d}%s" + fraction).formatted(whole - 1, separator, Digits.OF_DOUBLE - whole));
    }
    ways.add("\\d%s\\d{1,30}[eE][-+]?\\d\\d?".formatted(separator));
    if (tally.has(Mark.MANY_DIGITS)) {
      ways.add("(0|[1-9]\\d{0,20})%s\\d{4,}".formatted(separator));
    }
    if (tally.has(Mark.BEYOND_POINT) && tally.has(Mark.BEYOND_COMMA)) {
      ways.add("[1-9]\\d{0,2}(%s\\d{3}){1,3}%s\\d\\d?".formatted(grouper, separator));
    }
    return Stream.of("-?(" + String.join("|", ways) + ")");
  }

  private static String yearFirst(String between) {
    return YEAR + between + lateDays("%1$s" + between + "%2$s", "|0[1-9]|1[0-2]");
  }

  /** The months and their days past the 12th that every year has, and the {@code early} days. */
  private static String lateDays(String order, String early) {
    return "(%s|%s|%s)"
        .formatted(
            order.formatted(MONTH, "(1[3-9]|2[0-8]" + early + ")"),
            order.formatted("(0[13-9]|1[0-2])", "(29|30)"),
            order.formatted("(0[13578]|1[02])", "31"));
  }
}
