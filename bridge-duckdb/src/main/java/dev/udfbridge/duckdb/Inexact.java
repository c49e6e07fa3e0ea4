package dev.udfbridge.duckdb;

import dev.udfbridge.error.SetupException;
import java.util.regex.Pattern;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.IntervalMonthDayNanoVector;

/** Refuses the results that would change on their way from DuckDB to Arrow. */
final class Inexact {
  /** The types that DuckDB hands to Arrow cut, wrapped or as its own bytes, at any depth. */
  private static final Pattern INEXACT =
      Pattern.compile("\\b(TIME WITH TIME ZONE|BIT|BIGNUM|UHUGEINT|VARIANT)(?=[,)\\[]|$)");

  private static final Pattern QUOTED = Pattern.compile("\"[^\"]*\"|'[^']*'");

  private Inexact() {}

  static void refuseType(String column, String type) {
    if (INEXACT.matcher(QUOTED.matcher(type).replaceAll("")).find()) {
      throw new SetupException(
          "The query's column %s has the type %s, which cannot leave DuckDB exactly. Cast it, such as to VARCHAR."
              .formatted(column, type));
    }
  }

  /**
   * Arrow counts an interval's hours in nanoseconds, and DuckDB lets more than 292 years of them
   * wrap. Below 70,000 years, what is left is never whole microseconds.
   */
  static void refuseWrapped(FieldVector vector) {
    vector.getChildrenFromFields().forEach(Inexact::refuseWrapped);
    if (vector instanceof IntervalMonthDayNanoVector intervals) {
      for (int i = 0; i < intervals.getValueCount(); i++) {
        if (!intervals.isNull(i)
            && IntervalMonthDayNanoVector.getNanoseconds(intervals.getDataBuffer(), i) % 1000
                != 0) {
          throw new SetupException(
              "The query's result has an interval of more than 292 years in hours, which cannot leave DuckDB exactly. Build it from days, or cast it to VARCHAR.");
        }
      }
    }
  }
}
