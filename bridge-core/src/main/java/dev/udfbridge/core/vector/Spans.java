package dev.udfbridge.core.vector;

import java.util.Arrays;
import java.util.Objects;

/** A growable list of row ranges, each from one source or made of NULLs: what a copy takes. */
public final class Spans {
  /** An int can name a row: its source in the high bits, and its place there in this many. */
  public static final int ROW_BITS = 16;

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

  /** Adds the rows named, as {@link #ROW_BITS} says, from {@code from} up to {@code to}. */
  public void addRows(int[] names, int from, int to) {
    Objects.checkFromToIndex(from, to, names.length);
    rows = Column.narrow((long) rows + to - from);
    while (sources.length - count < to - from) {
      grow();
    }
    int at = count;
    int first = from;
    for (int i = from + 1; i <= to; i++) {
      if (i == to || names[i] != names[i - 1] + 1 || (char) names[i] == 0) {
        sources[at] = names[first] >>> ROW_BITS;
        starts[at] = (char) names[first];
        lengths[at++] = i - first;
        first = i;
      }
    }
    count = at;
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
    sources = Arrays.copyOf(sources, 2 * lengths.length);
    starts = Arrays.copyOf(starts, 2 * lengths.length);
    lengths = Arrays.copyOf(lengths, 2 * lengths.length);
  }
}
