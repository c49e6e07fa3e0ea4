package dev.udfbridge.core.memory;

import static dev.udfbridge.core.memory.Bytes.MIB;

import dev.udfbridge.error.DeathReport.Moment;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;

/** The last polls of one loan, and what their shape says. */
final class Trail {
  private static final int LENGTH = 200;

  private record Point(long nanoTime, long bytes) {}

  private final ArrayDeque<Point> points = new ArrayDeque<>();
  private long highest;
  private long largestFall;
  private long lastRise;
  private long reserved;
  private long promised;

  void clear() {
    points.clear();
    highest = largestFall = lastRise = reserved = promised = 0;
  }

  void add(long nanoTime, long bytes, Status status) {
    long before = points.isEmpty() ? bytes : points.getLast().bytes;
    if (reserved > 0 && Math.abs(status.reserved() - reserved) > 8 * MIB) {
      promised = before + status.reserved() - reserved;
    }
    reserved = status.reserved();
    lastRise = bytes - before;
    highest = Math.max(highest, bytes);
    largestFall = Math.max(largestFall, highest - bytes);
    if (points.size() == LENGTH) {
      points.remove();
    }
    points.add(new Point(nanoTime, bytes));
  }

  boolean isRising() {
    return lastRise > MIB;
  }

  long largestFall() {
    return largestFall;
  }

  /** What the worker would hold once it had filled its latest large allocation. */
  long promised() {
    return promised;
  }

  List<Moment> before(long nanoTime) {
    return points.stream()
        .map(point -> new Moment(Duration.ofNanos(nanoTime - point.nanoTime), point.bytes))
        .toList();
  }
}
