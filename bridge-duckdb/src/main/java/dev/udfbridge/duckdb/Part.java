package dev.udfbridge.duckdb;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * One file of an input, ready to be read.
 *
 * @param fields the file's columns. Its reader's vectors have their layout, but maybe other names
 *     and types: DuckDB has no type for a duration, and renames a column whose name stands twice.
 */
record Part(Path file, List<Field> fields, Opener opener) {
  /** Starts reading. The caller closes the reader. */
  interface Opener {
    ArrowReader open() throws IOException, SQLException;
  }
}
