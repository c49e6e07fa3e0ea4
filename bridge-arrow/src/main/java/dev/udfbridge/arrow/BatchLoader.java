package dev.udfbridge.arrow;

import dev.udfbridge.core.vector.Batch;
import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.arrow.flatbuf.Buffer;
import org.apache.arrow.flatbuf.FieldNode;
import org.apache.arrow.flatbuf.RecordBatch;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.compression.NoCompressionCodec;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** Turns the metadata and body of an Arrow IPC batch into vectors. */
final class BatchLoader {
  private final Schema schema;
  private final BufferAllocator allocator;
  private final Copier copier = new Copier();

  BatchLoader(List<Field> columns, BufferAllocator allocator) {
    this.schema = new Schema(columns);
    this.allocator = allocator;
  }

  /**
   * Borrows {@code body}. With {@code inStruct}, the columns lie inside one struct column. {@code
   * check} sees the buffers before any vector trusts them.
   */
  Batch load(RecordBatch header, ByteBuf body, boolean inStruct, Consumer<ArrowRecordBatch> check) {
    try (ArrowBuf memory = allocator.buffer(body.readableBytes())) {
      copier.copy(body, memory, 0);
      try (ArrowRecordBatch batch = slice(header, memory, body.readableBytes(), inStruct ? 1 : 0)) {
        check.accept(batch);
        return vectors(batch);
      }
    }
  }

  private Batch vectors(ArrowRecordBatch batch) {
    List<FieldVector> vectors = new ArrayList<>();
    try {
      schema.getFields().forEach(field -> vectors.add(field.createVector(allocator)));
      new VectorLoader(new VectorSchemaRoot(schema, vectors, 0)).load(batch);
      return Batch.of(vectors, batch.getLength());
    } catch (RuntimeException e) {
      vectors.forEach(FieldVector::close);
      throw e;
    }
  }

  private static ArrowRecordBatch slice(RecordBatch header, ArrowBuf memory, int size, int skip) {
    List<ArrowFieldNode> nodes = new ArrayList<>();
    for (int i = skip; i < header.nodesLength(); i++) {
      FieldNode node = header.nodes(i);
      nodes.add(new ArrowFieldNode(Math.toIntExact(node.length()), node.nullCount()));
    }
    List<ArrowBuf> buffers = new ArrayList<>();
    for (int i = skip; i < header.buffersLength(); i++) {
      Buffer buffer = header.buffers(i);
      if (buffer.offset() < 0 || buffer.length() < 0 || buffer.length() > size - buffer.offset()) {
        throw new IllegalArgumentException("a buffer lies outside its batch");
      }
      buffers.add(memory.slice(buffer.offset(), buffer.length()));
    }
    List<Long> variadic = new ArrayList<>();
    for (int i = 0; i < header.variadicBufferCountsLength(); i++) {
      variadic.add(header.variadicBufferCounts(i));
    }
    int rows = Math.toIntExact(header.length());
    return new ArrowRecordBatch(
        rows, nodes, buffers, NoCompressionCodec.DEFAULT_BODY_COMPRESSION, variadic, true);
  }
}
