package dev.udfbridge.engine.group;

import java.util.concurrent.ThreadLocalRandom;

/** Numbers the distinct keys from 0, in the order in which they first come. */
final class KeyTable {
  private static final int MISSING = -1;
  private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

  private final Keys distinct = new Keys();

  /** Drawn anew for each table, so that no data is always slow. No result depends on it. */
  private final long seed = ThreadLocalRandom.current().nextLong();

  /**
   * Open addressing, at most half full, with two words a slot. For a key that fits a word they are
   * that word and its number plus one, so a match needs no second look. For a longer key they are
   * its hash and the complement of its number. An empty slot has a second word of 0.
   */
  private long[] slots = new long[2 * 16];

  /** The distinct keys, by number. */
  Keys keys() {
    return distinct;
  }

  long heapBytes() {
    return distinct.heapBytes() + 8L * slots.length;
  }

  /** The number of each key, or MISSING. It changes nothing, so threads may call it together. */
  int[] lookUp(Keys keys) {
    int[] numbers = new int[keys.count()];
    for (int key = 0; key < numbers.length; key++) {
      numbers[key] = find(keys, key, false);
    }
    return numbers;
  }

  /** Completes what {@link #lookUp} gave. */
  void addMissing(Keys keys, int[] numbers) {
    for (int key = 0; key < numbers.length; key++) {
      if (numbers[key] == MISSING) {
        numbers[key] = find(keys, key, true);
      }
    }
  }

  private int find(Keys keys, int key, boolean add) {
    return keys.length(key) <= Long.BYTES ? findShort(keys, key, add) : findLong(keys, key, add);
  }

  private int findShort(Keys keys, int key, boolean add) {
    long word = keys.word(key, 0);
    for (int slot = home(word); ; slot = after(slot)) {
      long entry = slots[slot + 1];
      if (slots[slot] == word && entry > 0) {
        return (int) entry - 1;
      } else if (entry == 0) {
        return add ? insert(slot, word, distinct.count() + 1, keys, key) : MISSING;
      }
    }
  }

  private int findLong(Keys keys, int key, boolean add) {
    long hash = 0;
    for (int offset = 0, length = keys.length(key); offset < length; offset += Long.BYTES) {
      hash = mix(hash ^ keys.word(key, offset));
    }
    for (int slot = home(hash); ; slot = after(slot)) {
      int entry = (int) slots[slot + 1];
      if (slots[slot] == hash && entry < 0 && keys.compare(key, distinct, ~entry) == 0) {
        return ~entry;
      } else if (entry == 0) {
        return add ? insert(slot, hash, ~distinct.count(), keys, key) : MISSING;
      }
    }
  }

  private int insert(int slot, long tag, int entry, Keys keys, int key) {
    distinct.add(keys, key);
    slots[slot] = tag;
    slots[slot + 1] = entry;
    // A small table is kept emptier: it is in the cache anyway, and each collision costs a branch.
    if (distinct.count() > slots.length / (slots.length < 8192 ? 32 : 4)) {
      grow();
    }
    return distinct.count() - 1;
  }

  private void grow() {
    long[] old = slots;
    slots = new long[2 * old.length];
    for (int from = 0; from < old.length; from += 2) {
      if (old[from + 1] != 0) {
        int slot = home(old[from]);
        while (slots[slot + 1] != 0) {
          slot = after(slot);
        }
        slots[slot] = old[from];
        slots[slot + 1] = old[from + 1];
      }
    }
  }

  private long mix(long word) {
    long mixed = (word ^ (word >>> 32) ^ seed) * GOLDEN_RATIO;
    return (mixed ^ (mixed >>> 32)) * GOLDEN_RATIO;
  }

  /** From the hash's high bits, so that growing the table writes it from start to end. */
  private int home(long tag) {
    return (int) (mix(tag) >>> (33 + Integer.numberOfLeadingZeros(slots.length))) & ~1;
  }

  private int after(int slot) {
    return (slot + 2) & (slots.length - 1);
  }
}
