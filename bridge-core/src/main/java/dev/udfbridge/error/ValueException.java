package dev.udfbridge.error;

import org.jspecify.annotations.Nullable;

/** A value cannot cross exactly, or a result has the wrong shape: mend it or its declared type. */
public final class ValueException extends BridgeException {
  private final String problem;
  private final long row;

  /** A misfit whose row is unknown. */
  public ValueException(String problem) {
    this(-1, problem);
  }

  /** A misfit at {@code row} of the data at hand, found by code that knows no function. */
  public ValueException(long row, String problem) {
    this(null, row, problem, row < 0 ? problem : "Row " + row + ": " + problem);
  }

  /** A misfit in a function's arguments or results. */
  public ValueException(Site site, String problem) {
    this(site, site.rows() == 1 ? site.firstRow() : -1, problem, problem);
  }

  private ValueException(@Nullable Site site, long row, String problem, String message) {
    super(site, message, null);
    this.problem = problem;
    this.row = row;
  }

  /** What does not fit and why, without the function or the row. */
  public String problem() {
    return problem;
  }

  /** The row that holds the value, counted from 0, or -1 if unknown. */
  public long row() {
    return row;
  }

  @Override
  public int exitStatus() {
    return 1;
  }
}
