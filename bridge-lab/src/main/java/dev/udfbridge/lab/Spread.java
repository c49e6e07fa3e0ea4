package dev.udfbridge.lab;

import java.util.stream.DoubleStream;

/** The least, the median and the greatest of repeated measurements. */
public record Spread(double min, double median, double max) {
  static Spread of(DoubleStream values) {
    double[] sorted = values.sorted().toArray();
    int last = sorted.length - 1;
    return new Spread(sorted[0], (sorted[last / 2] + sorted[(last + 1) / 2]) / 2, sorted[last]);
  }
}
