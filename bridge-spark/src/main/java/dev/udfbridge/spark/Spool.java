package dev.udfbridge.spark;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.udfbridge.error.StorageException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;

/**
 * A temporary file for a cogroup's first table. A task has one input, in which the second table
 * follows the first, but the engine reads them side by side.
 */
final class Spool implements AutoCloseable {
  private final Path folder = Catalyst.scratchFolder();
  private final FileChannel file;

  Spool() {
    try {
      Path path = Files.createTempFile(folder, "udf-bridge-", ".arrows");
      file = FileChannel.open(path, READ, WRITE, DELETE_ON_CLOSE);
    } catch (IOException e) {
      throw failure(e);
    }
  }

  /** Reads {@code batches} to their end, and gives them again. The caller closes both readers. */
  ArrowReader replay(ArrowReader batches, BufferAllocator allocator) {
    try {
      // The writer holds nothing but the file, which closing it would delete.
      var writer = new ArrowStreamWriter(batches.getVectorSchemaRoot(), null, file);
      while (batches.loadNextBatch()) {
        writer.writeBatch();
      }
      writer.end();
      return new ArrowStreamReader(file.position(0), allocator);
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private StorageException failure(IOException cause) {
    return new StorageException(
        "Cannot hold a cogroup's rows in %s: %s. Free some space, or change spark.local.dir."
            .formatted(folder, cause),
        cause);
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
