package dev.udfbridge.duckdb;

import java.io.IOException;
import java.sql.SQLException;
import java.sql.Statement;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;
import org.duckdb.DuckDBResultSet;

/** Streams a query's result. Its connection must run nothing else until the reader is closed. */
final class QueryReader extends ArrowReader {
  private final Statement statement;
  private final ArrowReader exported;

  private QueryReader(Statement statement, ArrowReader exported, BufferAllocator allocator) {
    super(allocator);
    this.statement = statement;
    this.exported = exported;
  }

  /** Borrows the database until the caller closes the reader. */
  static ArrowReader open(Database database, String query, int batchRows, BufferAllocator allocator)
      throws SQLException {
    Statement statement = database.connection().createStatement();
    try {
      DuckDBResultSet result = (DuckDBResultSet) database.execute(statement, query);
      ArrowReader exported = (ArrowReader) result.arrowExportStream(allocator, batchRows);
      return new QueryReader(statement, exported, allocator);
    } catch (SQLException | RuntimeException e) {
      statement.close();
      throw e;
    }
  }

  @Override
  protected Schema readSchema() throws IOException {
    return Fields.messageSchema(exported);
  }

  @Override
  public boolean loadNextBatch() throws IOException {
    prepareLoadNextBatch();
    if (!exported.loadNextBatch()) {
      return false;
    }
    loadRecordBatch(new VectorUnloader(exported.getVectorSchemaRoot()).getRecordBatch());
    for (long id : getDictionaryIds()) {
      Vectors.share(exported.lookup(id).getVector(), lookup(id).getVector());
    }
    return true;
  }

  @Override
  public long bytesRead() {
    return exported.bytesRead();
  }

  @Override
  protected void closeReadSource() throws IOException {
    try (statement) {
      exported.close();
    } catch (SQLException e) {
      throw new IOException(e);
    }
  }
}
