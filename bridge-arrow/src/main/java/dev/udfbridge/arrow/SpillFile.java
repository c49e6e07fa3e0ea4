package dev.udfbridge.arrow;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.error.BridgeException;
import dev.udfbridge.error.CancelledException;
import dev.udfbridge.error.StorageException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufUtil;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.RecordBatch;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * Batches parked on disk, as Arrow IPC messages. The file is unlinked as soon as it is open, so it
 * goes however the job or the JVM ends. One thread.
 */
public final class SpillFile implements AutoCloseable {
  private final Path folder;
  private final FileChannel file;
  private final ArrowEncoder encoder;
  private final BatchLoader loader;
  private long size;

  public SpillFile(Path folder, List<Field> schema, BufferAllocator allocator) {
    this.folder = folder;
    this.encoder = new ArrowEncoder(schema, false);
    this.loader = new BatchLoader(schema, allocator);
    try {
      Path path = Files.createTempFile(folder, "udf-bridge-", ".spill");
      this.file = FileChannel.open(path, READ, WRITE, DELETE_ON_CLOSE);
    } catch (IOException e) {
      throw failure(e);
    }
  }

  /** Borrows {@code batch}, and gives the position at which {@link #read} finds it. */
  public long write(Batch batch) {
    long position = size;
    ByteBuf bytes = ByteBufAllocator.DEFAULT.directBuffer();
    try {
      encoder.write(batch, bytes);
      while (bytes.isReadable()) {
        size += bytes.readBytes(file, size, bytes.readableBytes());
      }
      return position;
    } catch (IOException e) {
      throw failure(e);
    } finally {
      bytes.release();
    }
  }

  /** The batch written at {@code position}. The caller closes it. */
  public Batch read(long position) {
    ByteBuf bytes = ByteBufAllocator.DEFAULT.directBuffer();
    try {
      int length = read(position, Long.BYTES, bytes).getIntLE(Integer.BYTES);
      byte[] metadata = ByteBufUtil.getBytes(read(position + Long.BYTES, length, bytes));
      Message message = Message.getRootAsMessage(ByteBuffer.wrap(metadata));
      read(position + Long.BYTES + length, (int) message.bodyLength(), bytes);
      return loader.load((RecordBatch) message.header(new RecordBatch()), bytes, false, own -> {});
    } catch (IOException e) {
      throw failure(e);
    } finally {
      bytes.release();
    }
  }

  private ByteBuf read(long position, int length, ByteBuf into) throws IOException {
    into.clear();
    for (int got = 0; got < length; got = into.writerIndex()) {
      if (into.writeBytes(file, position + got, length - got) < 0) {
        throw new EOFException("the spill file ended early");
      }
    }
    return into;
  }

  /** The bytes written so far. */
  public long size() {
    return size;
  }

  @Override
  public void close() {
    try {
      file.close();
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private BridgeException failure(IOException cause) {
    if (cause instanceof ClosedByInterruptException) {
      return new CancelledException("The job's thread was interrupted.", cause);
    }
    return new StorageException(
        "Cannot spill to %s after %d MiB: %s. Free some space there, or choose another spill folder (--spill-folder)."
            .formatted(folder, size >> 20, cause),
        cause);
  }
}
