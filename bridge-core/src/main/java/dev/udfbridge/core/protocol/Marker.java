package dev.udfbridge.core.protocol;

import dev.udfbridge.error.ValueException;

/** The numbers that stand where a length would, and say what follows. */
public final class Marker {
  public static final int END_OF_DATA = -1;
  public static final int ERROR = -2;
  public static final int TRAILER = -3;
  public static final int END_OF_TASK = -4;
  public static final int ARROW_OUTPUT = -6;
  public static final int INIT = -8;

  /** Starts each message of an Arrow stream. */
  public static final int ARROW_MESSAGE = -1;

  /** Ends grouped input. Before each group stands the number of its streams, 1 or 2. */
  public static final int END_OF_GROUPS = 0;

  /** From our worker only: a {@link Reply.Progress} follows. */
  public static final int PROGRESS = -20;

  /** To our worker only, in place of the rest of the input: drop the task. */
  public static final int CANCEL = -21;

  /** To our worker only: several groups follow in one batch. */
  public static final int PACKED_GROUPS = -22;

  /** The largest frame, in either direction. A value must fit in one. */
  public static final int MAX_FRAME_BYTES = 1 << 30;

  private Marker() {}

  /** Refuses a batch past the limit. Only a batch of one row can be that large. */
  public static void requireFrameHolds(long bytes) {
    if (bytes > MAX_FRAME_BYTES) {
      throw new ValueException(
          0,
          "it holds %d MiB, and one row may hold at most %d. Split the value, or pass a path to it."
              .formatted(bytes >> 20, MAX_FRAME_BYTES >> 20));
    }
  }
}
