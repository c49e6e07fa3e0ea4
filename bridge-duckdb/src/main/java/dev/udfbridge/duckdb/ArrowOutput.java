package dev.udfbridge.duckdb;

import java.io.IOException;
import java.nio.channels.WritableByteChannel;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.ArrowFileWriter;
import org.apache.arrow.vector.ipc.WriteChannel;

/**
 * Writes Arrow IPC in file form, without DuckDB.
 *
 * <p>A reader may bring a new dictionary with each batch, but a file holds one for each column, and
 * Arrow's writer would keep the first for all. So they are merged, and written last.
 */
final class ArrowOutput extends ArrowFileWriter {
  private final Map<Long, MergedDictionary> merged = new HashMap<>();
  private final DictionaryProvider dictionaries;
  private final Set<Long> ids;

  private ArrowOutput(VectorSchemaRoot root, Rows rows, WritableByteChannel out) {
    super(root, rows.reader(), out);
    this.dictionaries = rows.reader();
    this.ids = rows.dictionaryIds();
  }

  /** Borrows the channel. */
  static void write(Rows rows, WritableByteChannel out) throws IOException {
    Set<Long> ids = rows.dictionaryIds();
    if (ids.isEmpty()) {
      ArrowFileWriter writer = new ArrowFileWriter(rows.batch(), rows.reader(), out);
      while (rows.next()) {
        writer.writeBatch();
      }
      writer.end();
      return;
    }
    BufferAllocator allocator =
        rows.reader().lookup(ids.iterator().next()).getVector().getAllocator();
    try (VectorSchemaRoot own = VectorSchemaRoot.create(rows.batch().getSchema(), allocator)) {
      new ArrowOutput(own, rows, out).writeAll(rows, own);
    }
  }

  private void writeAll(Rows rows, VectorSchemaRoot own) throws IOException {
    try {
      while (rows.next()) {
        for (int i = 0; i < own.getFieldVectors().size(); i++) {
          Vectors.share(rows.batch().getVector(i), own.getVector(i));
          renumber(own.getVector(i));
        }
        own.setRowCount(rows.batch().getRowCount());
        writeBatch();
      }
      end();
    } finally {
      merged.values().forEach(MergedDictionary::close);
    }
  }

  private void renumber(FieldVector vector) throws IOException {
    if (vector.getField().getDictionary() != null) {
      Dictionary current = dictionaries.lookup(vector.getField().getDictionary().getId());
      merged
          .computeIfAbsent(current.getEncoding().getId(), id -> new MergedDictionary(current))
          .renumber(vector, current.getVector());
    }
    for (FieldVector child : vector.getChildrenFromFields()) {
      renumber(child);
    }
  }

  @Override
  protected void ensureDictionariesWritten(DictionaryProvider provider, Set<Long> used) {
    // The footer tells a reader where they are, so they may come after the batches.
  }

  @Override
  protected void endInternal(WriteChannel channel) throws IOException {
    for (long id : ids) {
      MergedDictionary all = merged.get(id);
      writeDictionaryBatch(all == null ? dictionaries.lookup(id) : all.dictionary());
    }
    super.endInternal(channel);
  }
}
