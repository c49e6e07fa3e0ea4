package dev.udfbridge.duckdb;

import java.io.IOException;
import java.nio.channels.WritableByteChannel;
import org.apache.arrow.vector.ipc.ArrowFileWriter;

/** Writes Arrow IPC in file form, without DuckDB. */
final class ArrowOutput {
  private ArrowOutput() {}

  /** Borrows the channel. */
  static void write(Rows rows, WritableByteChannel out) throws IOException {
    ArrowFileWriter writer = new ArrowFileWriter(rows.batch(), rows.reader(), out);
    while (rows.next()) {
      writer.writeBatch();
    }
    writer.end();
  }
}
