package dev.udfbridge.core.memory;

/**
 * What a worker had in hand when it died.
 *
 * @param loading whether it was still loading its code
 * @param rows the rows of its batch, or 0 if it had none or that is not known
 * @param bytes the size of that batch on the wire
 * @param groups how many groups that batch held
 * @param groupRows the rows of the group under suspicion, or 0
 * @param guessed whether another group may have been the cause
 * @param finished how many batches it had finished in this job
 * @param kept what it held after the last of them
 */
public record Work(
    boolean loading,
    long rows,
    long bytes,
    int groups,
    long groupRows,
    boolean guessed,
    long finished,
    long kept) {

  public static Work nothing(boolean loading) {
    return new Work(loading, 0, 0, 0, 0, false, 0, 0);
  }
}
