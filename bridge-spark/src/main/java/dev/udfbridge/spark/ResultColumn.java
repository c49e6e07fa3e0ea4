package dev.udfbridge.spark;

import dev.udfbridge.core.vector.Column;
import org.apache.arrow.vector.ValueVector;
import org.apache.spark.sql.vectorized.ArrowColumnVector;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Spark's view of an Arrow vector, reading the commonest values through the engine's view of it.
 * Arrow's own getters test the buffer's bounds and reference count three times for each value.
 */
final class ResultColumn extends ArrowColumnVector {
  private final Column values;

  /** {@code values} are those that {@code vector} holds now. */
  ResultColumn(ValueVector vector, Column values) {
    super(vector);
    this.values = values;
  }

  @Override
  public boolean isNullAt(int row) {
    return values.isNull(row);
  }

  @Override
  public int getInt(int row) {
    return (int) values.getLong(row);
  }

  @Override
  public long getLong(int row) {
    return values.getLong(row);
  }

  @Override
  public double getDouble(int row) {
    return Double.longBitsToDouble(values.getLong(row));
  }

  @Override
  public @Nullable UTF8String getUTF8String(int row) {
    return isNullAt(row)
        ? null
        : UTF8String.fromAddress(null, values.address(row), values.length(row));
  }
}
