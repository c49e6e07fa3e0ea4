package dev.udfbridge;

import dev.udfbridge.engine.function.Constants;
import dev.udfbridge.engine.function.UdfSpec;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** One argument of a function: a column or a constant, by position or under a keyword. */
public final class Argument implements Serializable {
  final UdfSpec.Given given;

  private Argument(@Nullable String column, @Nullable Object constant, @Nullable String keyword) {
    this.given = new UdfSpec.Given(column, constant, keyword);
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
    return new Argument(given.column(), given.constant(), keyword);
  }
}
