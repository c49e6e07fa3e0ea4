package dev.udfbridge.arrow;

import dev.udfbridge.core.protocol.InputEncoder;
import dev.udfbridge.core.protocol.Marker;
import dev.udfbridge.core.vector.Batch;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.ReferenceManager;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.message.ArrowBuffer;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.ipc.message.IpcOption;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;

/** Writes batches as an Arrow IPC stream. */
public final class ArrowEncoder implements InputEncoder {
  private static final ArrowBuf NO_NULLS = new ArrowBuf(ReferenceManager.NO_OP, null, 0, 0);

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
    // The root only lends the vectors to the unloader, so it is not closed.
    VectorSchemaRoot root = new VectorSchemaRoot(schema, batch.vectors(), batch.rows());
    try (ArrowRecordBatch columns = new VectorUnloader(root).getRecordBatch()) {
      if (asStruct) {
        try (ArrowRecordBatch struct = insideStruct(columns)) {
          write(struct, out);
        }
      } else {
        write(columns, out);
      }
    }
  }

  private void write(ArrowRecordBatch batch, ByteBuf out) {
    long bodyLength = batch.computeBodyLength();
    Marker.requireFrameHolds(bodyLength);
    writeMetadata(MessageSerializer.serializeMetadata(batch, IpcOption.DEFAULT), bodyLength, out);
    int body = out.writerIndex();
    List<ArrowBuffer> layout = batch.getBuffersLayout();
    for (int i = 0; i < layout.size(); i++) {
      out.writeZero((int) (body + layout.get(i).getOffset() - out.writerIndex()));
      copier.copy(batch.getBuffers().get(i), layout.get(i).getSize(), out);
    }
    out.writeZero((int) (body + bodyLength - out.writerIndex()));
  }

  @Override
  public void end(ByteBuf out) {
    out.writeInt(Marker.ARROW_MESSAGE).writeInt(0);
  }

  private static ArrowRecordBatch insideStruct(ArrowRecordBatch columns) {
    List<ArrowFieldNode> nodes = new ArrayList<>(columns.getNodes());
    nodes.add(0, new ArrowFieldNode(columns.getLength(), 0));
    List<ArrowBuf> buffers = new ArrayList<>(columns.getBuffers());
    buffers.add(0, NO_NULLS);
    return new ArrowRecordBatch(columns.getLength(), nodes, buffers);
  }

  private static void writeMetadata(ByteBuffer metadata, long bodyLength, ByteBuf out) {
    int padding = -metadata.remaining() & 7;
    int length = metadata.remaining() + padding;
    // Room for the stream's end too, so that a large buffer does not grow for eight bytes.
    out.ensureWritable((int) (2 * Long.BYTES + length + bodyLength));
    out.writeInt(Marker.ARROW_MESSAGE).writeIntLE(length).writeBytes(metadata).writeZero(padding);
  }
}
