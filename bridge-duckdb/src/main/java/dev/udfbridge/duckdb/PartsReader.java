package dev.udfbridge.duckdb;

import dev.udfbridge.core.schema.ColumnNames;
import dev.udfbridge.error.InputException;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.util.AutoCloseables;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Reads an input's files one after another, as one table. A column that a file lacks is NULL. */
final class PartsReader extends ArrowReader {
  private final List<Part> parts;
  private final List<int[]> positions = new ArrayList<>();
  private final List<Field> fields = new ArrayList<>();
  private final int batchRows;
  private final @Nullable Database database;
  private long rowsLeft;
  private int part = -1;
  private @Nullable ArrowReader source;
  private int rowsTaken;
  private long bytesOfEarlierParts;

  /** Closes the database when it is closed itself. */
  PartsReader(
      List<Part> parts,
      ReadOptions options,
      @Nullable Database database,
      BufferAllocator allocator) {
    super(allocator);
    this.parts = parts;
    this.batchRows = options.batchRows();
    this.rowsLeft = options.limit();
    this.database = database;
    Columns columns = new Columns();
    for (Part each : parts) {
      int[] at = columns.add(ColumnNames.of(each.fields()));
      positions.add(at);
      for (int i = 0; i < at.length; i++) {
        addField(each, each.fields().get(i), at[i]);
      }
    }
  }

  private void addField(Part from, Field field, int position) {
    if (Fields.repeatedName(field.getChildren(), name -> name).isPresent()) {
      throw new InputException(
          "Column %s of %s holds a struct with two fields of one name. Rename one of them."
              .formatted(field.getName(), from.file()));
    } else if (position == fields.size()) {
      fields.add(field);
    } else if (isVoid(fields.get(position))) {
      fields.set(
          position,
          new Field(fields.get(position).getName(), field.getFieldType(), field.getChildren()));
    } else if (!isVoid(field) && !sameType(fields.get(position), field)) {
      throw new InputException(
          "%s has the column <%s>, but an earlier file has <%s>. Read them apart, or write them again with one type."
              .formatted(from.file(), field, fields.get(position)));
    }
  }

  private static boolean isVoid(Field field) {
    return field.getType() instanceof ArrowType.Null;
  }

  private static boolean sameType(Field a, Field b) {
    List<Field> left = a.getChildren();
    List<Field> right = b.getChildren();
    boolean namesCount = a.getType() instanceof ArrowType.Struct;
    return a.getType().equals(b.getType())
        && Objects.equals(indexType(a), indexType(b))
        && (!namesCount || ColumnNames.of(left).equals(ColumnNames.of(right)))
        && IntStream.range(0, left.size()).allMatch(i -> sameType(left.get(i), right.get(i)));
  }

  private static @Nullable ArrowType indexType(Field field) {
    return field.getDictionary() == null ? null : field.getDictionary().getIndexType();
  }

  @Override
  protected Schema readSchema() {
    long[] nextId = {0};
    return new Schema(fields.stream().map(f -> combined(f, parts.size() > 1, nextId)).toList());
  }

  // Each file numbers its own dictionaries, and may lack a column that another one requires.
  private static Field combined(Field field, boolean optional, long[] nextId) {
    DictionaryEncoding old = field.getDictionary();
    DictionaryEncoding encoding =
        old == null
            ? null
            : new DictionaryEncoding(nextId[0]++, old.isOrdered(), old.getIndexType());
    return new Field(
        field.getName(),
        new FieldType(
            optional || field.isNullable(), field.getType(), encoding, field.getMetadata()),
        field.getChildren().stream().map(child -> combined(child, false, nextId)).toList());
  }

  @Override
  public boolean loadNextBatch() throws IOException {
    VectorSchemaRoot root = getVectorSchemaRoot();
    root.clear();
    try {
      ArrowReader reader = rowsLeft == 0 ? null : readerWithRows();
      if (reader != null) {
        take(reader, root);
      }
      return reader != null;
    } catch (IOException | SQLException | RuntimeException e) {
      throw Failures.unreadable(parts.get(part).file(), e);
    }
  }

  private @Nullable ArrowReader readerWithRows() throws IOException, SQLException {
    while (source == null || rowsTaken == source.getVectorSchemaRoot().getRowCount()) {
      rowsTaken = 0;
      if (source == null && part + 1 == parts.size()) {
        return null;
      } else if (source == null) {
        source = parts.get(++part).opener().open();
      } else if (!source.loadNextBatch()) {
        bytesOfEarlierParts += source.bytesRead();
        source.close();
        source = null;
      }
    }
    return source;
  }

  private void take(ArrowReader reader, VectorSchemaRoot root) throws IOException {
    VectorSchemaRoot batch = reader.getVectorSchemaRoot();
    int rows = (int) Math.min(rowsLeft, Math.min(batchRows, batch.getRowCount() - rowsTaken));
    int[] at = positions.get(part);
    for (int i = 0; i < at.length; i++) {
      if (!isVoid(parts.get(part).fields().get(i))) {
        FieldVector to = root.getVector(at[i]);
        takeRows(batch.getVector(i), to, rows);
        shareDictionaries(reader, batch.getVector(i).getField(), to.getField());
      }
    }
    // This also fills the columns that the file lacks with NULLs.
    root.setRowCount(rows);
    rowsTaken += rows;
    rowsLeft -= rows;
  }

  private void takeRows(FieldVector from, FieldVector to, int rows) {
    if (rows == from.getValueCount()) {
      Vectors.share(from, to);
    } else {
      Vectors.slice(from, rowsTaken, rows, to, allocator);
    }
  }

  private void shareDictionaries(ArrowReader reader, Field from, Field to) {
    if (from.getDictionary() != null) {
      FieldVector values = reader.lookup(from.getDictionary().getId()).getVector();
      FieldVector ours = lookup(to.getDictionary().getId()).getVector();
      Vectors.share(values, ours);
      shareDictionaries(reader, values.getField(), ours.getField());
    }
    for (int i = 0; i < from.getChildren().size(); i++) {
      shareDictionaries(reader, from.getChildren().get(i), to.getChildren().get(i));
    }
  }

  @Override
  public long bytesRead() {
    return bytesOfEarlierParts + (source == null ? 0 : source.bytesRead());
  }

  @Override
  protected void closeReadSource() throws IOException {
    ArrowReader last = source;
    source = null;
    try {
      AutoCloseables.close(last, database);
    } catch (Exception e) {
      throw new IOException(e);
    }
  }
}
