package dev.udfbridge.core.vector;

import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.util.MemoryUtil;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * Owns what a kernel makes on the way to one batch. The batch takes its own holds on the buffers
 * that it needs, so closing this releases the rest, or everything after a failure.
 */
final class Scratch implements AutoCloseable {
  private final BufferAllocator allocator;
  private final List<ArrowBuf> buffers = new ArrayList<>();
  private final List<FieldVector> vectors = new ArrayList<>();

  Scratch(BufferAllocator allocator) {
    this.allocator = allocator;
  }

  /** A buffer of exactly this size, not cleared. */
  ArrowBuf allocate(long bytes) {
    if (bytes == 0) {
      return allocator.getEmpty();
    }
    ArrowBuf buffer = allocator.buffer(bytes);
    buffers.add(buffer);
    return buffer.slice(0, bytes);
  }

  ArrowBuf zeros(long bytes) {
    ArrowBuf buffer = allocate(bytes);
    MemoryUtil.setMemory(buffer.memoryAddress(), bytes, (byte) 0);
    return buffer;
  }

  /** Validity bits for rows of which none is NULL. */
  ArrowBuf ones(int rows) {
    ArrowBuf buffer = zeros(Memory.bytesOfBits(rows));
    Memory.setBits(buffer.memoryAddress(), 0, rows);
    return buffer;
  }

  /** The buffer itself, or a copy if it has another root allocator, which Arrow cannot share. */
  ArrowBuf local(ArrowBuf buffer) {
    if (buffer.capacity() > 0
        && allocator.getRoot().equals(buffer.getReferenceManager().getAllocator().getRoot())) {
      return buffer;
    }
    ArrowBuf copy = allocate(buffer.capacity());
    Memory.copy(buffer.memoryAddress(), copy.memoryAddress(), buffer.capacity());
    return copy;
  }

  /** Adds an empty vector to the batch, for the caller to load. */
  FieldVector vector(Field field) {
    FieldVector vector = field.createVector(allocator);
    vectors.add(vector);
    return vector;
  }

  /** Adds a column to the batch. */
  void add(Field field, Column column) {
    Columns.load(vector(field), column, this);
  }

  /** Hands the vectors to a batch, which the caller closes. */
  Batch finish(int rows) {
    Batch batch = Batch.of(vectors, rows);
    vectors.clear();
    return batch;
  }

  @Override
  public void close() {
    vectors.forEach(FieldVector::close);
    buffers.forEach(ArrowBuf::close);
  }
}
