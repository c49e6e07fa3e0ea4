package dev.udfbridge.spark;

import org.apache.spark.util.AccumulatorV2;

/** An accumulator that keeps the largest size. */
final class Peak extends AccumulatorV2<Long, Long> {
  private volatile long largest;

  @Override
  public synchronized void add(Long size) {
    largest = Math.max(largest, size);
  }

  @Override
  public void merge(AccumulatorV2<Long, Long> other) {
    add(other.value());
  }

  @Override
  public Long value() {
    return largest;
  }

  @Override
  public boolean isZero() {
    return largest == 0;
  }

  @Override
  public synchronized void reset() {
    largest = 0;
  }

  @Override
  public AccumulatorV2<Long, Long> copy() {
    Peak copy = new Peak();
    copy.add(largest);
    return copy;
  }
}
