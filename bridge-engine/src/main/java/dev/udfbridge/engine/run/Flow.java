package dev.udfbridge.engine.run;

/**
 * How batches flow to workers.
 *
 * @param inFlight the most batches that one worker is sent before it has finished the first
 * @param rampsUp whether pickled batches start small, so that a short input of slow rows still
 *     reaches every worker
 */
public record Flow(int inFlight, boolean rampsUp) {
  private static final int[] RAMP = {100, 500, 2_500};

  /**
   * The rows of the next pickled batch, after {@code sent} rows. Each size divides the next and the
   * default limit, so that later batches line up with the source's and need no copy.
   */
  int pickledRows(long sent, int workers, int limit) {
    for (int step = 0; rampsUp && step < RAMP.length; step++) {
      int next = step + 1 < RAMP.length ? RAMP[step + 1] : limit;
      if (sent < 2L * workers * next) {
        return Math.min(RAMP[step], limit);
      }
    }
    return limit;
  }
}
