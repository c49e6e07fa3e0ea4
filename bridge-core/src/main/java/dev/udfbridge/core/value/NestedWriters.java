package dev.udfbridge.core.value;

import dev.udfbridge.types.DataType;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.types.pojo.Field;

/** The writers of arrays, maps and structs. */
final class NestedWriters {
  private NestedWriters() {}

  private abstract static class Parent extends CellWriter {
    final List<CellWriter> children = new ArrayList<>();

    Parent(Slot slot) {
      super(slot);
    }

    final void addChild(Slot slot, Field field, DataType type, String step) {
      children.add(Cells.writer(slot.child(this, field, type, step)));
    }

    @Override
    public final List<CellWriter> children() {
      return children;
    }

    @Override
    long contentBytes() {
      long bytes = 0;
      for (CellWriter child : children) {
        bytes += child.bytes();
      }
      return bytes;
    }

    @Override
    final void load(FieldVector vector, BufferAllocator allocator) {
      super.load(vector, allocator);
      List<FieldVector> vectors = holderOfChildren(vector, allocator).getChildrenFromFields();
      for (int i = 0; i < children.size(); i++) {
        children.get(i).load(vectors.get(i), allocator);
      }
    }

    FieldVector holderOfChildren(FieldVector vector, BufferAllocator allocator) {
      return vector;
    }
  }

  /** Each value is a range of the children's values. */
  private abstract static class Repeated extends Parent {
    final Offsets offsets = new Offsets();

    Repeated(Slot slot) {
      super(slot);
    }

    @Override
    public void endNested() {
      addFiller();
      size++;
    }

    @Override
    final void addFiller() {
      offsets.add(children.get(0).size);
    }

    @Override
    long contentBytes() {
      return offsets.bytes().size() + super.contentBytes();
    }

    @Override
    final void truncateContent(int count) {
      int end = offsets.truncate(count);
      children.forEach(child -> child.truncate(end));
    }

    @Override
    final List<Bytes> buffers() {
      return List.of(offsets.bytes());
    }

    @Override
    final void identifyValue(int index, Bytes identity) {
      identity.add((long) offsets.start(index + 1) - offsets.start(index), Integer.BYTES);
      for (int i = offsets.start(index); i < offsets.start(index + 1); i++) {
        for (CellWriter child : children) {
          child.identify(i, identity);
        }
      }
    }
  }

  static final class Arrays extends Repeated {
    Arrays(Slot slot, DataType.ArrayOf type) {
      super(slot);
      addChild(slot, slot.field().getChildren().get(0), type.element(), "[]");
    }

    @Override
    void addValue(Object value) {
      if (!(value instanceof List<?> elements)) {
        throw wrongKind(value);
      }
      elements.forEach(children.get(0)::add);
      endNested();
    }
  }

  static final class Maps extends Repeated {
    /** So many keys are compared with one another, which is quicker than filling a set. */
    private static final int FEW_KEYS = 8;

    private final Bytes identities = new Bytes();
    private final int[] starts = new int[FEW_KEYS + 1];

    Maps(Slot slot, DataType.MapOf type) {
      super(slot);
      List<Field> pair = slot.field().getChildren().get(0).getChildren();
      addChild(slot, pair.get(0), type.key(), ".key");
      addChild(slot, pair.get(1), type.value(), ".value");
    }

    @Override
    void addValue(Object value) {
      if (!(value instanceof Map<?, ?> map)) {
        throw wrongKind(value);
      }
      map.forEach(
          (key, item) -> {
            children.get(0).add(key);
            children.get(1).add(item);
          });
      endNested();
    }

    // Keys that differed at their source can be equal here, such as two arrays of the same bytes.
    @Override
    public void endNested() {
      CellWriter keys = children.get(0);
      int start = offsets.start(size);
      Set<String> seen = keys.size - start > FEW_KEYS ? new HashSet<>() : null;
      identities.truncate(0);
      for (int i = start; i < keys.size; i++) {
        if (keys.isNull(i)) {
          throw keys.misfit(null, "a map's key is never NULL. Leave that entry out.");
        }
        keys.identifyValue(i, identities);
        if (seen == null ? repeats(i - start) : !seen.add(identities.takeKey())) {
          throw refusal(
              "Entry %d of a map repeats an earlier key, once both are %s. Make the keys distinct."
                  .formatted(i - start, keys.type()));
        }
      }
      super.endNested();
    }

    /** Whether the latest of the identities equals an earlier one. */
    private boolean repeats(int entry) {
      starts[entry + 1] = identities.size();
      for (int i = 0; i < entry; i++) {
        if (identities.equalsTail(starts[i], starts[i + 1], starts[entry])) {
          return true;
        }
      }
      return false;
    }

    @Override
    long contentBytes() {
      return super.contentBytes() + (children.get(0).size + 7L) / 8;
    }

    @Override
    FieldVector holderOfChildren(FieldVector vector, BufferAllocator allocator) {
      FieldVector entries = vector.getChildrenFromFields().get(0);
      load(entries, children.get(0).size, new BitSet(), List.of(), allocator);
      return entries;
    }
  }

  static final class Structs extends Parent {
    Structs(Slot slot, DataType.Struct type) {
      super(slot);
      for (int i = 0; i < type.members().size(); i++) {
        DataType.Member member = type.members().get(i);
        addChild(slot, slot.field().getChildren().get(i), member.type(), "." + member.name());
      }
    }

    @Override
    void addValue(Object value) {
      if (!(value instanceof Object[] fields)) {
        throw wrongKind(value);
      }
      requireFields(value, fields.length);
      for (int i = 0; i < fields.length; i++) {
        children.get(i).add(fields[i]);
      }
      endNested();
    }

    @Override
    public void endNested() {
      size++;
    }

    @Override
    void addFiller() {
      children.forEach(CellWriter::addNull);
    }

    @Override
    void truncateContent(int count) {
      children.forEach(child -> child.truncate(count));
    }

    @Override
    List<Bytes> buffers() {
      return List.of();
    }

    @Override
    void identifyValue(int index, Bytes identity) {
      children.forEach(child -> child.identify(index, identity));
    }
  }
}
