package dev.udfbridge.core.vector;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.util.MemoryUtil;
import org.jspecify.annotations.Nullable;

/** Copies ranges of rows out of columns of one shape, buffer by buffer. */
final class Copier {
  /** With more ranges than this, it pays to find out first that there is no NULL to copy. */
  private static final int FEW_SPANS = 8;

  final Column shape;
  final Column[] sources;
  final List<Copier> children = new ArrayList<>();
  private final long[] values;
  private final boolean share;
  private @Nullable Boolean anyNulls;

  /** With {@code share}, a copy of one range is a slice of its source's buffers where it can be. */
  Copier(Column shape, Column[] sources, boolean share) {
    this.shape = shape;
    this.sources = sources;
    this.share = share;
    values = new long[sources.length];
    Arrays.setAll(values, source -> sources[source].valuesAt);
    for (int i = 0; i < shape.children.size(); i++) {
      int child = i;
      Column[] nested = new Column[sources.length];
      Arrays.setAll(nested, source -> sources[source].child(child));
      children.add(new Copier(shape.child(child), nested, share));
    }
  }

  Copier(Column source, boolean share) {
    this(source, new Column[] {source}, share);
  }

  /** The caller has checked that the spans lie within the sources. */
  Column copy(Spans spans, Scratch scratch) {
    List<ArrowBuf> buffers = new ArrayList<>(2);
    List<Column> nested = new ArrayList<>(children.size());
    switch (shape.layout) {
      case NULL -> {}
      case BITS -> buffers.add(bits(spans, false, scratch));
      case FIXED -> buffers.add(fixed(spans, scratch));
      case BYTES -> {
        ArrowBuf offsets = offsets(spans, scratch);
        long size = Memory.get(offsets.memoryAddress(), spans.rows(), shape.width);
        buffers.addAll(List.of(offsets, bytes(spans, size, scratch)));
      }
      case LIST -> {
        buffers.add(offsets(spans, scratch));
        nested.add(children.get(0).copy(elements(spans), scratch));
      }
      case FIXED_LIST -> nested.add(children.get(0).copy(elements(spans), scratch));
      case STRUCT -> children.forEach(child -> nested.add(child.copy(spans, scratch)));
      default -> new ScatteredCopy(this, spans, scratch).into(buffers, nested);
    }
    return shape.with(spans.rows(), validity(spans, scratch), buffers, nested);
  }

  private @Nullable ArrowBuf validity(Spans spans, Scratch scratch) {
    boolean needed = spans.hasNulls || spans.count <= FEW_SPANS || anyNulls();
    return shape.layout.hasValidity() && needed ? bits(spans, true, scratch) : null;
  }

  private boolean anyNulls() {
    if (anyNulls == null) {
      anyNulls = Arrays.stream(sources).anyMatch(Column::hasNulls);
    }
    return anyNulls;
  }

  private boolean isSlice(Spans spans) {
    return share && spans.count == 1 && !spans.hasNulls;
  }

  private ArrowBuf bits(Spans spans, boolean validity, Scratch scratch) {
    ArrowBuf buffer = scratch.zeros(Memory.bytesOfBits(spans.rows()));
    long to = buffer.memoryAddress();
    int at = 0;
    for (int i = 0; i < spans.count; i++) {
      int source = spans.sources[i];
      int length = spans.lengths[i];
      if (source != Spans.NULLS) {
        long from = validity ? sources[source].validityAt : values[source];
        if (from == 0) {
          Memory.setBits(to, at, length);
        } else if (length == 1) {
          Memory.orBit(to, at, Memory.bit(from, spans.starts[i]));
        } else {
          Memory.copyBits(from, spans.starts[i], to, at, length);
        }
      }
      at += length;
    }
    return buffer;
  }

  private ArrowBuf fixed(Spans spans, Scratch scratch) {
    long width = shape.width;
    long size = spans.rows() * width;
    if (isSlice(spans) && size > 0) {
      return sources[spans.sources[0]].buffers.get(0).slice(spans.starts[0] * width, size);
    }
    ArrowBuf buffer = spans.hasNulls ? scratch.zeros(size) : scratch.allocate(size);
    if (width == 8) {
      words(spans, buffer.memoryAddress());
    } else {
      ranges(spans, width, buffer.memoryAddress());
    }
    return buffer;
  }

  // The shorter this loop, the more of its cache misses the processor has under way at once.
  private void words(Spans spans, long to) {
    long[] from = values;
    int[] source = spans.sources;
    int[] start = spans.starts;
    int[] length = spans.lengths;
    for (int i = 0, count = spans.count; i < count; i++) {
      if (source[i] == Spans.NULLS) {
        to += 8L * length[i];
      } else if (length[i] == 1) {
        MemoryUtil.putLong(to, MemoryUtil.getLong(from[source[i]] + 8L * start[i]));
        to += 8;
      } else {
        Memory.copy(from[source[i]] + 8L * start[i], to, 8L * length[i]);
        to += 8L * length[i];
      }
    }
  }

  private void ranges(Spans spans, long width, long to) {
    for (int i = 0; i < spans.count; i++) {
      long size = spans.lengths[i] * width;
      if (spans.sources[i] != Spans.NULLS) {
        Memory.copy(values[spans.sources[i]] + spans.starts[i] * width, to, size);
      }
      to += size;
    }
  }

  /** Offsets that start from 0. Checks those of the sources, for the steps that follow. */
  private ArrowBuf offsets(Spans spans, Scratch scratch) {
    int width = shape.width;
    ArrowBuf buffer = scratch.allocate((spans.rows() + 1L) * width);
    long to = buffer.memoryAddress();
    long at = 0;
    long total = 0;
    Memory.put(to, at++, width, 0);
    for (int i = 0; i < spans.count; i++) {
      int length = spans.lengths[i];
      if (spans.sources[i] == Spans.NULLS) {
        for (int row = 0; row < length; row++) {
          Memory.put(to, at + row, width, total);
        }
      } else {
        total = rebase(spans.sources[i], spans.starts[i], length, to + at * width, total);
      }
      at += length;
    }
    if (width == 4) {
      Column.narrow(total);
    }
    return buffer;
  }

  /** Writes the end offsets of a range so that it starts at {@code total}, and returns the last. */
  private long rebase(int source, int start, int length, long to, long total) {
    int width = shape.width;
    long from = values[source] + (long) start * width;
    long first = Memory.get(from, 0, width);
    long previous = first;
    long signs = 0;
    for (int row = 0; row < length; row++) {
      long offset = Memory.get(from, row + 1L, width);
      signs |= offset | (offset - previous);
      previous = offset;
      Memory.put(to, row, width, total + offset - first);
    }
    Column.check(signs >= 0);
    sources[source].checkRange(first, previous);
    return total + previous - first;
  }

  private ArrowBuf bytes(Spans spans, long size, Scratch scratch) {
    if (isSlice(spans) && size > 0) {
      Column source = sources[spans.sources[0]];
      return source.buffers.get(1).slice(source.getLong(spans.starts[0]), size);
    }
    ArrowBuf buffer = scratch.allocate(size);
    long to = buffer.memoryAddress();
    for (int i = 0; i < spans.count; i++) {
      if (spans.sources[i] != Spans.NULLS) {
        Column source = sources[spans.sources[i]];
        long first = source.getLong(spans.starts[i]);
        long length = source.getLong(spans.starts[i] + spans.lengths[i]) - first;
        Memory.copy(source.secondAt + first, to, length);
        to += length;
      }
    }
    return buffer;
  }

  /** The rows of the child that these lists hold. */
  private Spans elements(Spans spans) {
    Spans elements = new Spans();
    for (int i = 0; i < spans.count; i++) {
      int source = spans.sources[i];
      if (source != Spans.NULLS) {
        int first = sources[source].start(spans.starts[i]);
        int last = sources[source].end(spans.starts[i] + spans.lengths[i] - 1);
        elements.add(source, first, last - first);
      } else if (shape.layout == Layout.FIXED_LIST) {
        elements.addNulls(Column.narrow((long) spans.lengths[i] * shape.width));
      }
    }
    return elements;
  }
}
