package dev.udfbridge.engine.group;

import dev.udfbridge.core.vector.BatchView;
import java.util.ArrayList;
import java.util.List;

/** Gives each row the number of its key. */
final class Numbering {
  private final KeyEncoder encoder;
  private final boolean merges;
  private final List<Keys> encoded = new ArrayList<>();
  private KeyTable table = new KeyTable();

  /**
   * Unless it {@code merges} equal keys, every row gets a number of its own. That spares a sort,
   * whose keys mostly differ, a table that no cache holds.
   */
  Numbering(KeyEncoder encoder, boolean merges) {
    this.encoder = encoder;
    this.merges = merges;
  }

  /** All cores encode the keys and look them up; only new keys are then added one by one. */
  List<int[]> number(List<BatchView> batches) {
    while (encoded.size() < batches.size()) {
      encoded.add(new Keys());
    }
    int[][] numbers = new int[batches.size()][];
    Cores.each(
        numbers.length,
        i -> {
          encoder.encode(batches.get(i), encoded.get(i));
          numbers[i] = merges ? table.lookUp(encoded.get(i)) : new int[batches.get(i).rows()];
        });
    for (int i = 0; i < numbers.length; i++) {
      if (merges) {
        table.addMissing(encoded.get(i), numbers[i]);
      } else {
        addAll(encoded.get(i), numbers[i]);
      }
    }
    return List.of(numbers);
  }

  private void addAll(Keys rows, int[] numbers) {
    Keys all = table.keys();
    for (int row = 0; row < numbers.length; row++) {
      numbers[row] = all.count();
      all.add(rows, row);
    }
  }

  /** The keys so far, by number. */
  Keys keys() {
    return table.keys();
  }

  /** Hands over the keys, and starts again from 0. */
  Keys takeKeys() {
    Keys keys = table.keys();
    table = new KeyTable();
    encoded.clear();
    return keys;
  }

  long heapBytes() {
    return table.heapBytes() + encoded.stream().mapToLong(Keys::heapBytes).sum();
  }
}
