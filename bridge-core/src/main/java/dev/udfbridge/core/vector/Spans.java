package dev.udfbridge.core.vector;

import java.util.Arrays;

/** A growable list of row ranges, each from one source or made of NULLs: what a copy takes. */
public final class Spans {
  static final int NULLS = -1;

  // Read directly by the copying loops. Only the first count entries have a meaning.
  int[] sources = new int[16];
  int[] starts = new int[16];
  int[] lengths = new int[16];
  int count;
  boolean hasNulls;
  private int rows;

  static Spans of(int start, int length) {
    Spans spans = new Spans();
    spans.add(0, start, length);
    return spans;
  }

  /** Adds {@code length} rows of a source, joined to the last range if they follow on from it. */
  public void add(int source, int start, int length) {
    if ((source | start | length) < 0) {
      throw new IllegalArgumentException(
          "No such range: source " + source + ", start " + start + ", length " + length);
    }
    int last = count - 1;
    if (last >= 0 && starts[last] + lengths[last] == start && sources[last] == source) {
      extend(length);
    } else {
      append(source, start, length);
    }
  }

  /** Adds rows that are NULL in every column. */
  public void addNulls(int length) {
    if (length < 0) {
      throw new IllegalArgumentException("No such range: length " + length);
    }
    hasNulls |= length > 0;
    if (count > 0 && sources[count - 1] == NULLS) {
      extend(length);
    } else {
      append(NULLS, 0, length);
    }
  }

  /** The rows in all ranges. */
  public int rows() {
    return rows;
  }

  public void clear() {
    count = 0;
    rows = 0;
    hasNulls = false;
  }

  private void extend(int length) {
    rows = Column.narrow((long) rows + length);
    lengths[count - 1] += length;
  }

  private void append(int source, int start, int length) {
    if (length == 0) {
      return;
    }
    rows = Column.narrow((long) rows + length);
    if (count == sources.length) {
      grow();
    }
    sources[count] = source;
    starts[count] = start;
    lengths[count++] = length;
  }

  private void grow() {
    sources = Arrays.copyOf(sources, 2 * count);
    starts = Arrays.copyOf(starts, 2 * count);
    lengths = Arrays.copyOf(lengths, 2 * count);
  }
}
