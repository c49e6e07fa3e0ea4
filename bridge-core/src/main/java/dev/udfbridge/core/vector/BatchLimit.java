package dev.udfbridge.core.vector;

/** The most that one batch holds. A single row that is larger than {@code bytes} travels alone. */
public record BatchLimit(int rows, long bytes) {
  public static final BatchLimit DEFAULT = new BatchLimit(10_000, 64L << 20);

  public BatchLimit {
    if (rows < 1 || bytes < 1) {
      throw new IllegalArgumentException("A batch holds at least one row and one byte");
    }
  }

  public BatchLimit withRows(int limit) {
    return new BatchLimit(limit, bytes);
  }
}
