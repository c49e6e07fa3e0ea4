package dev.udfbridge;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** One argument of a function: a column or a constant, by position or under a keyword. */
public final class Argument implements Serializable {
  final @Nullable String column;
  final @Nullable Object constant;
  final @Nullable String keyword;

  private Argument(@Nullable String column, @Nullable Object constant, @Nullable String keyword) {
    this.column = column;
    this.constant = constant;
    this.keyword = keyword;
  }

  /** A column, named exactly or, where only one matches, in any letter case. */
  public static Argument column(String name) {
    return new Argument(name, null, null);
  }

  /** The same plain value in every call and every mode: a pandas function gets no Series of it. */
  public static Argument constant(@Nullable Object value) {
    return new Argument(null, Constants.pickleable(value), null);
  }

  /** This argument, given as {@code keyword=}. */
  public Argument named(String keyword) {
    return new Argument(column, constant, keyword);
  }
}
