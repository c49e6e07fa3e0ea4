package dev.udfbridge.core.process;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The numbers that a worker keeps in a small mapped file, so that they outlive it. */
final class WorkerNotes implements AutoCloseable {
  private final Path path;
  private final ByteBuffer slots = ByteBuffer.allocate(16).order(ByteOrder.nativeOrder());
  private @Nullable RandomAccessFile file;

  WorkerNotes(Path path) {
    this.path = path;
  }

  /** The number in a slot, or 0 if the worker has written none. */
  synchronized long read(int slot) {
    try {
      if (file == null) {
        if (!path.toFile().exists()) {
          return 0;
        }
        file = new RandomAccessFile(path.toFile(), "r");
      }
      file.seek(0);
      return file.read(slots.array()) == slots.capacity() ? slots.getLong(slot * Long.BYTES) : 0;
    } catch (IOException e) {
      return 0;
    }
  }

  /** Removes the file. */
  @Override
  public synchronized void close() {
    path.toFile().delete();
    try (RandomAccessFile open = file) {
      file = null;
    } catch (IOException e) {
      // Nothing was written, so nothing is lost.
    }
  }
}
