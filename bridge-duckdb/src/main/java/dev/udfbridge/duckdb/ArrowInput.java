package dev.udfbridge.duckdb;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;
import org.apache.arrow.compression.CommonsCompressionFactory;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.RecordBatch;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.util.AutoCloseables;
import org.apache.arrow.vector.ipc.ArrowFileReader;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.ipc.ReadChannel;
import org.apache.arrow.vector.ipc.message.ArrowBlock;
import org.apache.arrow.vector.ipc.message.MessageSerializer;

/** Reads Arrow IPC, in file or stream form, without DuckDB. */
final class ArrowInput {
  private ArrowInput() {}

  static Part part(Path file, BufferAllocator allocator) {
    try (ArrowReader reader = open(file, allocator)) {
      return new Part(file, Fields.messageSchema(reader).getFields(), () -> open(file, allocator));
    } catch (IOException | RuntimeException e) {
      throw Failures.unreadable(file, e);
    }
  }

  /** Adds up the batches' headers. A stream has no index of them, and is not counted. */
  static OptionalLong countRows(List<Path> files) throws IOException {
    long rows = 0;
    for (Path file : files) {
      try (BufferAllocator allocator = new RootAllocator();
          FileChannel channel = FileChannel.open(file);
          ArrowFileReader reader = new WholeFileReader(channel, allocator)) {
        if (!isFileForm(channel)) {
          return OptionalLong.empty();
        }
        for (ArrowBlock block : reader.getRecordBlocks()) {
          ReadChannel at = new ReadChannel(channel.position(block.getOffset()));
          Message header = MessageSerializer.readMessage(at).getMessage();
          rows += ((RecordBatch) header.header(new RecordBatch())).length();
        }
      }
    }
    return OptionalLong.of(rows);
  }

  private static ArrowReader open(Path file, BufferAllocator allocator) throws IOException {
    FileChannel channel = FileChannel.open(file);
    try {
      return isFileForm(channel)
          ? new WholeFileReader(channel, allocator)
          : streamReader(channel, allocator);
    } catch (IOException e) {
      AutoCloseables.close(e, channel);
      throw e;
    }
  }

  private static ArrowReader streamReader(FileChannel channel, BufferAllocator allocator)
      throws IOException {
    // Arrow would take the first bytes of any other file for a length, and allocate that much.
    if (head(channel).getInt(0) != MessageSerializer.IPC_CONTINUATION_TOKEN) {
      throw new IOException("it is no Arrow IPC file or stream");
    }
    return new ArrowStreamReader(channel, allocator, CommonsCompressionFactory.INSTANCE);
  }

  private static boolean isFileForm(FileChannel channel) throws IOException {
    return new String(head(channel).array(), StandardCharsets.US_ASCII).equals("ARROW1");
  }

  private static ByteBuffer head(FileChannel channel) throws IOException {
    ByteBuffer head = ByteBuffer.allocate(6);
    channel.read(head, 0);
    return head;
  }

  /** Arrow's own reader loads one block per dictionary, and so misses additions to it. */
  private static final class WholeFileReader extends ArrowFileReader {
    private boolean complete;

    WholeFileReader(FileChannel channel, BufferAllocator allocator) {
      super(channel, allocator, CommonsCompressionFactory.INSTANCE);
    }

    @Override
    public boolean loadNextBatch() throws IOException {
      if (!complete && !getRecordBlocks().isEmpty()) {
        for (int i = dictionaries.size(); i < getDictionaryBlocks().size(); i++) {
          loadDictionary(readDictionary());
        }
      }
      complete = true;
      return super.loadNextBatch();
    }
  }
}
