package dev.udfbridge.engine.group;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;

/** Sorts keys a word at a time: by radix, then each set of ties by its next word. */
final class KeySort {
  /** The heap that sorting needs for each key. */
  static final int BYTES_A_KEY = 2 * (Long.BYTES + Integer.BYTES);

  private static final int INSERTION_LIMIT = 32;

  /** Keys that agree before {@code offset}. */
  private record Ties(int from, int to, int offset) {}

  private final Keys keys;
  private final int[] order;
  private final long[] words;
  private final int[] spareOrder;
  private final long[] spareWords;

  private KeySort(Keys keys) {
    this.keys = keys;
    order = new int[keys.count()];
    Arrays.setAll(order, key -> key);
    words = new long[order.length];
    spareOrder = new int[order.length];
    spareWords = new long[order.length];
  }

  /** The keys' numbers in ascending order of key. Equal keys keep their order. */
  static int[] order(Keys keys) {
    KeySort sort = new KeySort(keys);
    // Not by recursion: long keys may agree for any number of words.
    Deque<Ties> work = new ArrayDeque<>(List.of(new Ties(0, keys.count(), 0)));
    while (!work.isEmpty()) {
      sort.split(work.pop(), work);
    }
    return sort.order;
  }

  private void split(Ties ties, Deque<Ties> work) {
    for (int i = ties.from; i < ties.to; i++) {
      words[i] = keys.word(order[i], ties.offset);
    }
    sortWords(ties.from, ties.to);
    int start = ties.from;
    for (int i = start + 1; i <= ties.to; i++) {
      if (i == ties.to || words[i] != words[start]) {
        // No key is the start of another, so ties that end here are equal.
        if (i - start > 1 && keys.length(order[start]) > ties.offset + Long.BYTES) {
          work.push(new Ties(start, i, ties.offset + Long.BYTES));
        }
        start = i;
      }
    }
  }

  /** Splits by the highest eight bits that differ, so it goes at most eight calls deep. */
  private void sortWords(int from, int to) {
    if (to - from <= INSERTION_LIMIT) {
      insertionSort(from, to);
      return;
    }
    long differing = 0;
    for (int i = from; i < to; i++) {
      differing |= words[i] ^ words[from];
    }
    if (differing != 0) {
      int start = from;
      for (int end : distribute(from, to, Math.max(0, 56 - Long.numberOfLeadingZeros(differing)))) {
        sortWords(start, end);
        start = end;
      }
    }
  }

  /** Orders by the eight bits from {@code shift}, and returns where each of their values ends. */
  private int[] distribute(int from, int to, int shift) {
    int[] next = new int[256];
    for (int i = from; i < to; i++) {
      next[(int) (words[i] >>> shift) & 0xFF]++;
    }
    int start = from;
    for (int digit = 0; digit < next.length; digit++) {
      int count = next[digit];
      next[digit] = start;
      start += count;
    }
    for (int i = from; i < to; i++) {
      int at = next[(int) (words[i] >>> shift) & 0xFF]++;
      spareWords[at] = words[i];
      spareOrder[at] = order[i];
    }
    System.arraycopy(spareWords, from, words, from, to - from);
    System.arraycopy(spareOrder, from, order, from, to - from);
    return next;
  }

  private void insertionSort(int from, int to) {
    for (int i = from + 1; i < to; i++) {
      long word = words[i];
      int key = order[i];
      int at = i;
      for (; at > from && Long.compareUnsigned(words[at - 1], word) > 0; at--) {
        words[at] = words[at - 1];
        order[at] = order[at - 1];
      }
      words[at] = word;
      order[at] = key;
    }
  }
}
