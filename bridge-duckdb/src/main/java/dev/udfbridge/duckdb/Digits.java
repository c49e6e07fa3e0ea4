package dev.udfbridge.duckdb;

import dev.udfbridge.types.DataType;
import dev.udfbridge.types.DataType.Simple;

/**
 * The digits that a column's numbers need.
 *
 * @param whole the most before the decimal separator
 * @param fraction the most after it
 * @param beyondDouble whether some number has digits that a double would lose
 * @param floating whether some number has an exponent or is not finite, as only floats are printed
 */
record Digits(int whole, int fraction, boolean beyondDouble, boolean floating) {
  static final Digits NONE = new Digits(0, 0, false, false);

  /** A printed double has at most this many significant digits. */
  static final int OF_DOUBLE = 17;

  Digits and(Digits other) {
    return new Digits(
        Math.max(whole, other.whole),
        Math.max(fraction, other.fraction),
        beyondDouble || other.beyondDouble,
        floating || other.floating);
  }

  /** The type that loses none of them, in a column that is not all 64-bit integers. */
  DataType type() {
    if (!beyondDouble) {
      return Simple.DOUBLE;
    }
    boolean fits = !floating && whole + fraction <= DataType.Decimal.MAX_PRECISION;
    return fits ? new DataType.Decimal(DataType.Decimal.MAX_PRECISION, fraction) : Simple.STRING;
  }
}
