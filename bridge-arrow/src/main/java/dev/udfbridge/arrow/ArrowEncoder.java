package dev.udfbridge.arrow;

import dev.udfbridge.core.protocol.InputEncoder;
import dev.udfbridge.core.protocol.Marker;
import dev.udfbridge.core.vector.Batch;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.ReferenceManager;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.ipc.message.IpcOption;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Writes batches as an Arrow IPC stream. */
public final class ArrowEncoder implements InputEncoder {
  private static final ArrowBuf NO_NULLS = new ArrowBuf(ReferenceManager.NO_OP, null, 0, 0);

  /** A smaller batch is copied sooner than a view of it is made. */
  private static final int LEAST_VIEWED_BYTES = 64 << 10;

  private final Schema schema;
  private final boolean asStruct;
  private final ByteBuffer header;
  private final Copier copier = new Copier();

  /** With {@code asStruct}, the columns travel inside one struct column, as some modes expect. */
  public ArrowEncoder(List<Field> columns, boolean asStruct) {
    this.schema = new Schema(columns);
    this.asStruct = asStruct;
    Field struct = new Field("struct", FieldType.nullable(ArrowType.Struct.INSTANCE), columns);
    Schema sent = asStruct ? new Schema(List.of(struct)) : schema;
    this.header = MessageSerializer.serializeMetadata(sent, IpcOption.DEFAULT);
  }

  @Override
  public void begin(ByteBuf out) {
    writeMetadata(header.duplicate(), 0, out);
  }

  @Override
  public void write(Batch batch, ByteBuf out) {
    try (ArrowRecordBatch message = unload(batch)) {
      writeMetadata(metadata(message), message.computeBodyLength(), out);
      for (int i = 0; i < message.getBuffers().size(); i++) {
        long size = message.getBuffersLayout().get(i).getSize();
        copier.copy(message.getBuffers().get(i), size, out);
        out.writeZero(padding(size));
      }
    }
  }

  @Override
  public @Nullable ByteBuf view(Batch batch) {
    if (!Views.ARE_ALLOWED || batch.bytes() < LEAST_VIEWED_BYTES) {
      return null;
    }
    try (ArrowRecordBatch message = unload(batch)) {
      ByteBuffer metadata = metadata(message);
      List<ByteBuf> parts = new ArrayList<>();
      parts.add(ByteBufAllocator.DEFAULT.directBuffer());
      writeMetadata(metadata, 0, parts.get(0));
      for (int i = 0; i < message.getBuffers().size(); i++) {
        int size = (int) message.getBuffersLayout().get(i).getSize();
        if (size > 0) {
          parts.add(Views.of(message.getBuffers().get(i), size));
        }
        if (padding(size) > 0) {
          parts.add(Views.zeros(padding(size)));
        }
      }
      return Unpooled.wrappedUnmodifiableBuffer(parts.toArray(ByteBuf[]::new));
    }
  }

  @Override
  public void end(ByteBuf out) {
    out.writeInt(Marker.ARROW_MESSAGE).writeInt(0);
  }

  private ArrowRecordBatch unload(Batch batch) {
    // The root only lends the vectors to the unloader, so it is not closed.
    VectorSchemaRoot root = new VectorSchemaRoot(schema, batch.vectors(), batch.rows());
    ArrowRecordBatch columns = new VectorUnloader(root).getRecordBatch();
    if (!asStruct) {
      return columns;
    }
    try (columns) {
      return insideStruct(columns);
    }
  }

  private static ByteBuffer metadata(ArrowRecordBatch message) {
    Marker.requireFrameHolds(message.computeBodyLength());
    return MessageSerializer.serializeMetadata(message, IpcOption.DEFAULT);
  }

  private static int padding(long size) {
    return (int) (-size & 7);
  }

  private static ArrowRecordBatch insideStruct(ArrowRecordBatch columns) {
    List<ArrowFieldNode> nodes = new ArrayList<>(columns.getNodes());
    nodes.add(0, new ArrowFieldNode(columns.getLength(), 0));
    List<ArrowBuf> buffers = new ArrayList<>(columns.getBuffers());
    buffers.add(0, NO_NULLS);
    return new ArrowRecordBatch(columns.getLength(), nodes, buffers);
  }

  private static void writeMetadata(ByteBuffer metadata, long bodyLength, ByteBuf out) {
    int padding = padding(metadata.remaining());
    int length = metadata.remaining() + padding;
    // Room for the stream's end too, so that a large buffer does not grow for eight bytes.
    out.ensureWritable((int) (2 * Long.BYTES + length + bodyLength));
    out.writeInt(Marker.ARROW_MESSAGE).writeIntLE(length).writeBytes(metadata).writeZero(padding);
  }
}
