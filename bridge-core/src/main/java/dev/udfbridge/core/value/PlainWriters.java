package dev.udfbridge.core.value;

import dev.udfbridge.error.ValueException;
import dev.udfbridge.types.DataType.Simple;
import java.nio.charset.StandardCharsets;
import java.util.BitSet;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;

/** The writers of booleans, text, bytes and void. */
final class PlainWriters {
  private PlainWriters() {}

  static final class Booleans extends CellWriter {
    private final BitSet bits = new BitSet();

    Booleans(Slot slot) {
      super(slot);
    }

    @Override
    void addValue(Object value) {
      if (!(value instanceof Boolean truth)) {
        throw wrongKind(value);
      }
      if (truth) {
        bits.set(size);
      }
      size++;
    }

    @Override
    void addFiller() {}

    @Override
    long contentBytes() {
      return (size + 7L) / 8;
    }

    @Override
    void truncateContent(int count) {
      bits.clear(count, size);
    }

    @Override
    List<Bytes> buffers() {
      return List.of(bitmap(bits, size));
    }

    @Override
    void identifyValue(int index, Bytes identity) {
      identity.add(bits.get(index) ? 1 : 0, 1);
    }
  }

  /** Both string and binary. */
  static final class Strings extends CellWriter {
    private final Offsets offsets = new Offsets();
    private final Bytes data = new Bytes();
    private final boolean text;

    Strings(Slot slot) {
      super(slot);
      text = slot.type() == Simple.STRING;
    }

    @Override
    public void addBytes(byte[] bytes, int offset, int length) {
      if (text && !Utf8.isValid(bytes, offset, length)) {
        throw notUnicode(new String(bytes, offset, length, StandardCharsets.UTF_8));
      }
      append(bytes, offset, length);
    }

    @Override
    void addValue(Object value) {
      if (text && value instanceof String string) {
        if (!Utf8.isValid(string)) {
          throw notUnicode(string);
        }
        byte[] bytes = string.getBytes(StandardCharsets.UTF_8);
        append(bytes, 0, bytes.length);
      } else if (!text && value instanceof byte[] bytes) {
        append(bytes, 0, bytes.length);
      } else {
        throw wrongKind(value);
      }
    }

    private void append(byte[] bytes, int offset, int length) {
      data.add(bytes, offset, length);
      offsets.add(data.size());
      size++;
    }

    private ValueException notUnicode(String value) {
      return misfit(
          value,
          "it holds a lone surrogate, so it is not valid Unicode. Mend the text, or use binary.");
    }

    @Override
    void addFiller() {
      offsets.add(data.size());
    }

    @Override
    long contentBytes() {
      return (long) offsets.bytes().size() + data.size();
    }

    @Override
    void truncateContent(int count) {
      data.truncate(offsets.truncate(count));
    }

    @Override
    List<Bytes> buffers() {
      return List.of(offsets.bytes(), data);
    }

    @Override
    void identifyValue(int index, Bytes identity) {
      int length = offsets.start(index + 1) - offsets.start(index);
      identity.add(length, Integer.BYTES);
      identity.add(data, offsets.start(index), length);
    }
  }

  static final class Voids extends CellWriter {
    Voids(Slot slot) {
      super(slot);
    }

    @Override
    void addValue(Object value) {
      throw misfit(value, "void holds only NULL. Declare another type.");
    }

    @Override
    void addFiller() {}

    @Override
    long contentBytes() {
      return 0;
    }

    @Override
    void truncateContent(int count) {}

    @Override
    List<Bytes> buffers() {
      return List.of();
    }

    @Override
    void identifyValue(int index, Bytes identity) {}

    @Override
    void load(FieldVector vector, BufferAllocator allocator) {
      vector.setValueCount(size);
    }
  }
}
