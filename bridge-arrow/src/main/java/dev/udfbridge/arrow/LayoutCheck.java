package dev.udfbridge.arrow;

import java.util.Iterator;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.util.MemoryUtil;
import org.apache.arrow.vector.BufferLayout;
import org.apache.arrow.vector.TypeLayout;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * Checks that a worker's batch of canonical columns is whole, so that no later read leaves its
 * buffers and no forged length is ever allocated.
 */
final class LayoutCheck {
  /** Columns of void or of empty structs have rows but no bytes; this bounds them. */
  private static final int MAX_ROWS_WITHOUT_DATA = 1 << 26;

  /** Such elements of one array all become Java objects at once, so the heap bounds them too. */
  private static final long MAX_ELEMENTS_WITHOUT_DATA =
      Math.min(MAX_ROWS_WITHOUT_DATA, Runtime.getRuntime().maxMemory() / 256);

  private final Iterator<ArrowFieldNode> nodes;
  private final Iterator<ArrowBuf> buffers;

  private LayoutCheck(ArrowRecordBatch batch) {
    nodes = batch.getNodes().iterator();
    buffers = batch.getBuffers().iterator();
  }

  /** Throws a runtime exception if the batch is not whole. */
  static void run(List<Field> columns, ArrowRecordBatch batch) {
    LayoutCheck check = new LayoutCheck(batch);
    require(batch.getLength() >= 0, "a negative row count");
    for (Field column : columns) {
      int length = check.field(column, MAX_ROWS_WITHOUT_DATA);
      require(length == batch.getLength(), "columns of unequal length");
    }
  }

  /** Checks the next field with its children, and gives its length. */
  private int field(Field field, long maxWithoutData) {
    ArrowFieldNode node = nodes.next();
    int length = node.getLength();
    require(node.getNullCount() >= 0 && node.getNullCount() <= length, "a wrong count of NULLs");
    long entries = length;
    boolean backed = !field.getChildren().isEmpty();
    for (BufferLayout layout : TypeLayout.getTypeLayout(field.getType()).getBufferLayouts()) {
      ArrowBuf buffer = buffers.next();
      switch (layout.getType()) {
        case VALIDITY ->
            require(
                buffer.capacity() == 0 ? node.getNullCount() == 0 : buffer.capacity() * 8 >= length,
                "too few validity bits");
        case OFFSET -> entries = lastOffset(buffer, length);
        default -> {
          require(buffer.capacity() * 8 >= entries * layout.getTypeBitWidth(), "too little data");
          backed = true;
        }
      }
    }
    boolean struct = field.getType() instanceof ArrowType.Struct;
    long childLimit = struct ? maxWithoutData : MAX_ELEMENTS_WITHOUT_DATA;
    for (Field child : field.getChildren()) {
      require(field(child, childLimit) >= entries, "a child that is too short");
    }
    require(backed || length <= maxWithoutData, "too many rows without data");
    return length;
  }

  private static int lastOffset(ArrowBuf offsets, int length) {
    if (length == 0) {
      return 0;
    }
    require(offsets.capacity() / Integer.BYTES > length, "too few offsets");
    // The sign bit of any offset, or of any step from one to the next, marks a fault.
    long address = offsets.memoryAddress();
    int previous = 0;
    int signs = 0;
    for (int i = 0; i <= length; i++) {
      int offset = MemoryUtil.getInt(address + (long) i * Integer.BYTES);
      signs |= offset | (offset - previous);
      previous = offset;
    }
    require(signs >= 0, "offsets that run backwards");
    return previous;
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new IllegalArgumentException("its Arrow batch has " + otherwise);
    }
  }
}
