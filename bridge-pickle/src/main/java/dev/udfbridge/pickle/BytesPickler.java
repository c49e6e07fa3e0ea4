package dev.udfbridge.pickle;

import dev.udfbridge.core.value.CellReader;
import dev.udfbridge.core.value.LittleEndian;
import dev.udfbridge.core.value.Utf8;
import dev.udfbridge.types.DataType.Simple;

/**
 * Pickles the cells of a string or binary vector, none of them NULL.
 *
 * <p>Their bytes pass through a window that stays in the cache, so that one copy off the vector and
 * one check of UTF-8 serve many cells.
 */
final class BytesPickler {
  private static final int WINDOW_BYTES = 16 << 10;

  private final CellReader cells;
  private final PickleOutput out;
  private final boolean text;
  private final int total;
  private final byte[] window;

  // The part of the vector's bytes that the window holds, and whether that is whole characters.
  private int from;
  private int to;
  private boolean isValid;

  BytesPickler(CellReader cells, PickleOutput out) {
    this.cells = cells;
    this.out = out;
    text = cells.type() == Simple.STRING;
    total = cells.size() == 0 ? 0 : cells.start(cells.size());
    window = new byte[Math.min(total, WINDOW_BYTES) + PickleOutput.SHORT_BYTES];
  }

  void write(int index) {
    int start = cells.start(index);
    int end = cells.end(index);
    out.writeHeader(text, end - start);
    while (start < end) {
      int stop = show(start, end);
      if (text && !isText(start, stop)) {
        // The reader refuses broken text, and words the error.
        throw new IllegalStateException("Broken text was read as " + cells.getValue(index));
      }
      out.writePadded(window, start - from, stop - start);
      start = stop;
    }
  }

  /** As {@link #write}, for text that is likely to recur. Python then makes one str for all. */
  void writeKey(int index, long hash, KeyMemo memo) {
    int start = cells.start(index);
    int end = cells.end(index);
    if (!text || start == end || show(start, end) < end) {
      write(index);
    } else if (!memo.recall(hash, window, start - from, end - from)) {
      write(index);
      memo.offer(hash, window, start - from, end - from);
    }
  }

  /** Equal for equal cells. */
  long hash(int index) {
    int start = cells.start(index);
    int length = cells.end(index) - start;
    int hashed = Math.min(length, WINDOW_BYTES / 2);
    long hash = length;
    if (length > 0) {
      show(start, start + hashed);
    }
    for (int at = 0; at < hashed; at += Long.BYTES) {
      int surplus = Math.max(0, at + Long.BYTES - hashed);
      long word = LittleEndian.getLong(window, start - from + at) << (Byte.SIZE * surplus);
      hash = (Long.rotateLeft(hash, 29) ^ Long.reverseBytes(word)) * 0x9E3779B97F4A7C15L;
    }
    return hash;
  }

  /** Moves the window if it lacks any of these bytes, and returns where those in it end. */
  private int show(int start, int end) {
    if (start < from || end > to) {
      fill(start, Math.max(end, total));
    }
    return Math.min(end, to);
  }

  private void fill(int start, int limit) {
    int length = Math.min(limit - start, window.length - PickleOutput.SHORT_BYTES);
    if (length == 0) {
      throw new IndexOutOfBoundsException("A cell ends past the last one of its vector");
    }
    cells.copyBytes(start, window, 0, length);
    if (text && length == WINDOW_BYTES && start + length < limit) {
      // End before the last character, which has at most three bytes after its first.
      do {
        length--;
      } while (length > WINDOW_BYTES - 4 && continues(length));
    }
    from = start;
    to = start + length;
    isValid = text && Utf8.isValid(window, 0, length);
  }

  private boolean isText(int start, int stop) {
    return (isValid && !continues(start - from) && (stop == to || !continues(stop - from)))
        || Utf8.isValid(window, start - from, stop - start);
  }

  private boolean continues(int at) {
    return (window[at] & 0xc0) == 0x80;
  }
}
