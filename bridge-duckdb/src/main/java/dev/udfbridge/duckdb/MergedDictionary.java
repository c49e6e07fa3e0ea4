package dev.udfbridge.duckdb;

import dev.udfbridge.error.StorageException;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.dictionary.DictionaryProvider.MapDictionaryProvider;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.jspecify.annotations.Nullable;

/** The values of all the dictionaries that one column has had, in order of first appearance. */
final class MergedDictionary implements AutoCloseable {
  private final DictionaryEncoding encoding;
  private final FieldVector values;
  private final Map<@Nullable String, Integer> positions = new HashMap<>();

  /** A hold on the latest dictionary, so that no other can come to have its addresses. */
  private final FieldVector latest;

  private int[] latestPositions = {};

  MergedDictionary(Dictionary first) {
    FieldVector vector = first.getVector();
    this.encoding = first.getEncoding();
    this.values = vector.getField().createVector(vector.getAllocator());
    this.latest = vector.getField().createVector(vector.getAllocator());
  }

  Dictionary dictionary() {
    return new Dictionary(values, encoding);
  }

  /** Gives {@code indexes}, which point into {@code current}, new buffers that point into this. */
  void renumber(FieldVector indexes, FieldVector current) {
    if (current.getValueCount() != latestPositions.length
        || !current.getChildrenFromFields().isEmpty()
        || !addresses(current).equals(addresses(latest))) {
      add(current, indexes.getName());
    }
    try (FieldVector old = indexes.getField().createVector(indexes.getAllocator())) {
      indexes.makeTransferPair(old).transfer();
      for (int row = 0; row < old.getValueCount(); row++) {
        if (!old.isNull(row)) {
          int position = latestPositions[(int) ((BaseIntVector) old).getValueAsLong(row)];
          ((BaseIntVector) indexes).setWithPossibleTruncate(row, position);
        }
      }
      indexes.setValueCount(old.getValueCount());
    }
  }

  private void add(FieldVector current, String column) {
    Cells.Column texts =
        new Cells(new MapDictionaryProvider(), ZoneOffset.UTC).of(List.of(current)).get(0);
    latestPositions = new int[current.getValueCount()];
    for (int i = 0; i < latestPositions.length; i++) {
      int next = positions.size();
      Integer known = positions.putIfAbsent(texts.text(i), next);
      latestPositions[i] = known == null ? next : known;
      if (known == null) {
        values.copyFromSafe(i, next, current);
      }
    }
    values.setValueCount(positions.size());
    Vectors.share(current, latest);
    ArrowType.Int index = encoding.getIndexType();
    if (positions.size() > Math.pow(2, index.getBitWidth() - (index.getIsSigned() ? 1 : 0))) {
      throw new StorageException(
          "Column %s has %d values in all, too many for its %d-bit dictionary. Write .parquet instead."
              .formatted(column, positions.size(), index.getBitWidth()));
    }
  }

  private static List<Long> addresses(FieldVector vector) {
    // The first buffer, of validity bits, is made afresh on each load where there is no NULL.
    return vector.getFieldBuffers().stream().skip(1).map(ArrowBuf::memoryAddress).toList();
  }

  @Override
  public void close() {
    values.close();
    latest.close();
  }
}
