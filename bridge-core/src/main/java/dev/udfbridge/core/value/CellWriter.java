package dev.udfbridge.core.value;

import dev.udfbridge.error.ValueException;
import dev.udfbridge.types.DataType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.jspecify.annotations.Nullable;

/**
 * Builds a column by appending raw values, on one thread.
 *
 * <p>Values gather on the heap until {@link #finish}, so a writer needs no closing. A value that
 * does not fit is a {@link ValueException} with its row in the column; {@link #truncate} then makes
 * the writer usable again.
 */
public abstract class CellWriter {
  private final Slot slot;
  private final BitSet nulls = new BitSet();
  int size;

  CellWriter(Slot slot) {
    this.slot = slot;
  }

  public final DataType type() {
    return slot.type();
  }

  /** How many whole values have been added. */
  public final int size() {
    return size;
  }

  /** Adds any raw value. */
  public final void add(@Nullable Object value) {
    if (value == null) {
      addNull();
    } else {
      addValue(value);
    }
  }

  public final void addNull() {
    addFiller();
    nulls.set(size++);
  }

  /** As {@code add(value)}, without a box. */
  public void addLong(long value) {
    addValue(value);
  }

  /** As {@code add(value)}, without a box. */
  public void addDouble(double value) {
    addValue(value);
  }

  /** Adds a part of {@code bytes} to a binary column, or as UTF-8 to a string column. */
  public void addBytes(byte[] bytes, int offset, int length) {
    throw wrongKind(Arrays.copyOfRange(bytes, offset, offset + length));
  }

  /** The writers of an array's elements, a map's keys and values, or a struct's fields. */
  public List<CellWriter> children() {
    return List.of();
  }

  /** Adds the array, map or struct made of what its {@link #children} got since the last value. */
  public void endNested() {
    throw new IllegalStateException(type() + " has no children");
  }

  /** The error for a value that is refused at the current row; see {@link Wording#misfit}. */
  public final ValueException misfit(@Nullable Object value, String reason) {
    return refusal(slot.wording().misfit(value, slot.target(), reason));
  }

  final ValueException refusal(String problem) {
    CellWriter column = slot.column();
    return new ValueException(column == null ? size : column.size, problem);
  }

  /** Refuses a value that has {@code count} items, unless this struct has as many fields. */
  public final void requireFields(Object value, int count) {
    if (count != children().size()) {
      throw misfit(
          value,
          "it needs %s. Give one for each field, in order."
              .formatted(Wording.items(children().size())));
    }
  }

  /** The error for a value of a class that never fits. */
  public final ValueException wrongKind(Object value) {
    return misfit(value, "it is another kind of value. Convert it, or change the declared type.");
  }

  /** The size of the vector that {@link #finish} would give. */
  public final long bytes() {
    return (size + 7L) / 8 + contentBytes();
  }

  /** Keeps the first {@code count} values, and drops any value that is half written. */
  public final void truncate(int count) {
    truncateContent(count);
    nulls.clear(count, size);
    size = count;
  }

  /** Moves the values into a new vector, which the caller closes, and leaves this writer empty. */
  public final FieldVector finish(BufferAllocator allocator) {
    FieldVector vector = slot.field().createVector(allocator);
    try {
      load(vector, allocator);
      return vector;
    } catch (RuntimeException | Error e) {
      vector.close();
      throw e;
    } finally {
      truncate(0);
    }
  }

  /** Checks and appends a value, and counts it in {@link #size}. */
  abstract void addValue(Object value);

  /** Takes up the room of a NULL. */
  abstract void addFiller();

  abstract long contentBytes();

  abstract void truncateContent(int count);

  /** The vector's own buffers after its validity, in Arrow's order. */
  abstract List<Bytes> buffers();

  /** Appends bytes that are equal only for equal values, given a value that is not NULL. */
  abstract void identifyValue(int index, Bytes identity);

  final void identify(int index, Bytes identity) {
    identity.add(isNull(index) ? 0 : 1, 1);
    if (!isNull(index)) {
      identifyValue(index, identity);
    }
  }

  final boolean isNull(int index) {
    return nulls.get(index);
  }

  void load(FieldVector vector, BufferAllocator allocator) {
    load(vector, size, nulls, buffers(), allocator);
  }

  static void load(
      FieldVector vector, int count, BitSet nulls, List<Bytes> content, BufferAllocator allocator) {
    BitSet valid = new BitSet(count);
    valid.set(0, count);
    valid.andNot(nulls);
    List<ArrowBuf> buffers = new ArrayList<>(3);
    try {
      buffers.add(bitmap(valid, count).toArrow(allocator));
      for (Bytes bytes : content) {
        buffers.add(bytes.toArrow(allocator));
      }
      vector.loadFieldBuffers(new ArrowFieldNode(count, nulls.cardinality()), buffers);
    } finally {
      buffers.forEach(ArrowBuf::close);
    }
  }

  static Bytes bitmap(BitSet bits, int count) {
    byte[] packed = Arrays.copyOf(bits.toByteArray(), (int) ((count + 7L) / 8));
    Bytes bitmap = new Bytes();
    bitmap.add(packed, 0, packed.length);
    return bitmap;
  }
}
