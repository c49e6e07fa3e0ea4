package dev.udfbridge.engine.group;

import dev.udfbridge.core.vector.BatchLimit;
import org.jspecify.annotations.Nullable;

/** Cuts sorted rows into {@link Groups}: whole groups where they fit, and else pieces of one. */
final class GroupCutter {
  private final BatchLimit limit;

  /** Whether the rows at the front continue a group. */
  private boolean open;

  GroupCutter(BatchLimit limit) {
    this.limit = limit;
  }

  @Nullable Groups next(SortedRows rows) {
    int fit = rows.fit(limit);
    if (fit == 0) {
      return null;
    }
    boolean piece = open || rows.end(0) > fit;
    open = rows.end(0) > fit;
    int count = 1;
    while (!piece && rows.end(count - 1) < fit && rows.end(count) <= fit) {
      count++;
    }
    int[] ends = new int[count];
    byte[][] keys = new byte[count][];
    for (int group = 0; group < count; group++) {
      ends[group] = (int) Math.min(rows.end(group), fit);
      keys[group] = rows.key(group);
    }
    return new Groups(rows.take(ends[count - 1]), ends, keys, open);
  }
}
