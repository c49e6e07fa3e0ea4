package dev.udfbridge.lab;

import dev.udfbridge.MemorySample;
import dev.udfbridge.lab.SweepReport.Point;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The largest worker's memory over time. However long the run, it keeps few points, and each peak.
 */
final class MemoryTimeline {
  private static final int POINTS = 200;

  private final long began = System.nanoTime();
  private final long[] peaks = new long[POINTS];
  private long stepNanos = 5_000_000;

  synchronized void add(MemorySample sample) {
    long nanos = Math.max(0, sample.nanoTime() - began);
    for (; nanos / stepNanos >= POINTS; stepNanos *= 2) {
      for (int i = 0; i < POINTS; i++) {
        peaks[i] = 2 * i < POINTS ? Math.max(peaks[2 * i], peaks[2 * i + 1]) : 0;
      }
    }
    int step = (int) (nanos / stepNanos);
    peaks[step] = Math.max(peaks[step], sample.bytes());
  }

  synchronized long peak() {
    return Arrays.stream(peaks).max().orElse(0);
  }

  synchronized List<Point> points() {
    return IntStream.range(0, POINTS)
        .filter(i -> peaks[i] > 0)
        .mapToObj(i -> new Point((double) (i * stepNanos) / 1e9, peaks[i]))
        .toList();
  }
}
