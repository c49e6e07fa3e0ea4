package dev.udfbridge.core.value;

/** Where each value of varying length starts, and where the last one ends. */
final class Offsets {
  private final Bytes bytes = new Bytes();

  Offsets() {
    add(0);
  }

  void add(int end) {
    bytes.add(end, Integer.BYTES);
  }

  int start(int index) {
    return bytes.intAt(index);
  }

  /** Keeps {@code count} values, and returns where they end. */
  int truncate(int count) {
    bytes.truncate((count + 1) * Integer.BYTES);
    return start(count);
  }

  Bytes bytes() {
    return bytes;
  }
}
