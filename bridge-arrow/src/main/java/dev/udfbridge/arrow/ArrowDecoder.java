package dev.udfbridge.arrow;

import dev.udfbridge.core.protocol.OutputDecoder;
import dev.udfbridge.core.protocol.Reply;
import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.error.ValueException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.RecordBatch;
import org.apache.arrow.flatbuf.Schema;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** Reads the Arrow IPC stream of one task's results, trusting nothing in it. */
public final class ArrowDecoder implements OutputDecoder {
  private final List<Field> columns;
  private final boolean inStruct;
  private final BatchLoader loader;
  private boolean sawSchema;

  /** Expects these canonical columns; with {@code inStruct}, inside one struct column. */
  public ArrowDecoder(List<Field> columns, boolean inStruct, BufferAllocator allocator) {
    this.columns = columns;
    this.inStruct = inStruct;
    this.loader = new BatchLoader(columns, allocator);
  }

  @Override
  public @Nullable Batch decode(Reply.Output output) {
    try {
      Message message = Message.getRootAsMessage(((Reply.ArrowMessage) output).metadata());
      if (message.headerType() == MessageHeader.Schema && !sawSchema) {
        check((Schema) message.header(new Schema()));
        sawSchema = true;
        return null;
      }
      if (message.headerType() != MessageHeader.RecordBatch || !sawSchema) {
        throw new IllegalArgumentException("its Arrow messages came out of order");
      }
      RecordBatch header = (RecordBatch) message.header(new RecordBatch());
      if (header.compression() != null) {
        throw new IllegalArgumentException("its Arrow batch is compressed");
      }
      return loader.load(header, output.data(), inStruct, batch -> LayoutCheck.run(columns, batch));
    } catch (ValueException | OutOfMemoryException e) {
      throw e;
    } catch (RuntimeException e) {
      throw new UncheckedIOException(new IOException(e.getMessage(), e));
    }
  }

  // Walks the declared types, not the received ones, whose nesting and sharing know no bound.
  private void check(Schema schema) {
    var struct = inStruct ? schema.fields(0) : null;
    int count = struct == null ? schema.fieldsLength() : struct.childrenLength();
    if (count != columns.size()) {
      throw new ValueException(
          "it returned %d columns where %d are declared. Make them agree."
              .formatted(count, columns.size()));
    }
    for (int i = 0; i < count; i++) {
      check(columns.get(i), columns.get(i), struct == null ? schema.fields(i) : struct.children(i));
    }
  }

  private static void check(Field column, Field declared, org.apache.arrow.flatbuf.Field received) {
    ArrowType type = ArrowType.getTypeForField(received);
    List<Field> children = declared.getChildren();
    if (!sameValues(declared.getType(), type)
        || received.dictionary() != null
        || received.childrenLength() != children.size()) {
      throw new ValueException(
          "it returned the Arrow type %s in column %s, where %s is declared. Cast it, or declare that type."
              .formatted(type, column.getName(), declared.getType()));
    }
    for (int i = 0; i < children.size(); i++) {
      check(column, children.get(i), received.children(i));
    }
  }

  /** A timestamp's zone is only a label on instants. */
  private static boolean sameValues(ArrowType declared, ArrowType received) {
    if (declared instanceof ArrowType.Timestamp a && received instanceof ArrowType.Timestamp b) {
      return a.getUnit() == b.getUnit() && (a.getTimezone() == null) == (b.getTimezone() == null);
    }
    return declared.equals(received);
  }
}
