package dev.udfbridge;

import dev.udfbridge.engine.step.WindowSpec;
import dev.udfbridge.error.SetupException;
import java.io.Serializable;
import java.util.List;

/**
 * The rows of its group that each row's window holds. The order is ascending, with NULLs first and
 * ties in input order.
 */
public final class Window implements Serializable {
  /** As the start of a frame, the group's first row. */
  public static final int UNBOUNDED_PRECEDING = Integer.MIN_VALUE;

  /** As the end of a frame, the group's last row. */
  public static final int UNBOUNDED_FOLLOWING = Integer.MAX_VALUE;

  final WindowSpec spec;

  private Window(List<String> order, int from, int to) {
    this.spec = new WindowSpec(order, from, to);
  }

  /** The whole group, in input order. */
  public static Window whole() {
    return orderedBy();
  }

  /** The whole group, in the order of these columns. */
  public static Window orderedBy(String... columns) {
    return new Window(List.of(columns), UNBOUNDED_PRECEDING, UNBOUNDED_FOLLOWING);
  }

  /** Only the rows at these distances from each row, both included: (-2, 0) is three rows. */
  public Window rows(int first, int last) {
    if (first > last) {
      throw new SetupException(
          "A window's frame cannot run from %d back to %d. Put the earlier row first."
              .formatted(first, last));
    }
    return new Window(spec.order(), first, last);
  }

  @Override
  public String toString() {
    return spec.toString();
  }
}
