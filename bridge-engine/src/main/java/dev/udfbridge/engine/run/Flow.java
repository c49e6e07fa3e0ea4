package dev.udfbridge.engine.run;

import java.util.List;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * How batches flow to workers.
 *
 * @param inFlight the most batches that one worker is sent before it has finished the first
 * @param automatic whether the user left the size of batches to us. They then start small, so that
 *     a short input of slow rows still reaches every worker, and stay small enough for the cache.
 */
public record Flow(int inFlight, boolean automatic) {
  private static final int[] RAMP = {100, 500, 2_500};
  private static final int FIRST_PACK = 8;
  private static final int LARGEST_PACK = 1_000;

  /**
   * The rows of the next pickled batch, after {@code sent} rows. Each size divides the next and the
   * default limit, so that later batches line up with the source's and need no copy.
   */
  int pickledRows(long sent, int workers, int limit) {
    for (int step = 0; automatic && step < RAMP.length; step++) {
      int next = step + 1 < RAMP.length ? RAMP[step + 1] : limit;
      if (sent < 2L * workers * next) {
        return Math.min(RAMP[step], limit);
      }
    }
    return limit;
  }

  /**
   * The most groups in the next pack: a small share of those sent, so no worker ends far behind.
   */
  int packedGroups(long sent, int workers) {
    long share = Math.min(sent / (2L * workers), LARGEST_PACK);
    return automatic && workers > 1 ? (int) Math.max(FIRST_PACK, share) : Integer.MAX_VALUE;
  }

  /**
   * The bytes of arguments that a batch should hold. Each column has a cost for each batch, so wide
   * rows get more. A row function's values become objects of several times their size, and nested
   * ones of ten times.
   */
  long argumentBytes(EvalType type, List<Field> arguments) {
    if (!automatic) {
      return Long.MAX_VALUE;
    }
    long bytes = Math.max(4L << 20, (128L << 10) * arguments.size());
    boolean nested = arguments.stream().anyMatch(field -> !field.getChildren().isEmpty());
    return type.takesRows() ? bytes / (nested ? 32 : 4) : bytes;
  }
}
