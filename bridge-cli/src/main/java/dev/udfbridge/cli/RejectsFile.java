package dev.udfbridge.cli;

import dev.udfbridge.Pipeline;
import dev.udfbridge.duckdb.DataFiles;
import dev.udfbridge.error.StorageException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.function.Consumer;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.ipc.WriteChannel;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.ipc.message.MessageSerializer;

/** Gathers rejected rows in a temporary file, and writes them out once the job has succeeded. */
final class RejectsFile implements Consumer<Pipeline>, AutoCloseable {
  private final Path path;
  private final FileChannel gathered;
  private final WriteChannel out;
  private long rows;

  RejectsFile(Path path) {
    DataFiles.checkWritable(path);
    this.path = path;
    try {
      gathered =
          FileChannel.open(
              Files.createTempFile("udf-bridge-", ".arrows"),
              StandardOpenOption.READ,
              StandardOpenOption.WRITE,
              StandardOpenOption.DELETE_ON_CLOSE);
    } catch (IOException e) {
      throw failure(e);
    }
    out = new WriteChannel(gathered);
  }

  @Override
  public void accept(Pipeline rejected) {
    try (ArrowReader reader = rejected.toArrow()) {
      VectorSchemaRoot root = reader.getVectorSchemaRoot();
      if (out.getCurrentPosition() == 0) {
        MessageSerializer.serialize(out, root.getSchema());
      }
      while (reader.loadNextBatch()) {
        try (ArrowRecordBatch batch = new VectorUnloader(root).getRecordBatch()) {
          MessageSerializer.serialize(out, batch);
        }
        rows += root.getRowCount();
      }
    } catch (IOException e) {
      throw failure(e);
    }
  }

  /**
   * Writes the file even if it has no rows, so that an earlier run's is not taken for this one's.
   */
  void write(BufferAllocator allocator, String zone) {
    try (ArrowReader reader = new ArrowStreamReader(gathered.position(0), allocator)) {
      DataFiles.write(reader, path, zone);
    } catch (IOException e) {
      throw failure(e);
    }
    if (rows > 0) {
      Console.say(rows + (rows == 1 ? " row was" : " rows were") + " rejected: see " + path + ".");
    }
  }

  @Override
  public void close() {
    try {
      gathered.close();
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private static StorageException failure(IOException cause) {
    return new StorageException(
        "Cannot keep the rejected rows: " + cause + ". Free some space in the temporary folder.",
        cause);
  }
}
