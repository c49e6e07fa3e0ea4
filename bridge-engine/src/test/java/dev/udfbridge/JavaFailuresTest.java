package dev.udfbridge;

import static dev.udfbridge.types.DataType.Simple.BIGINT;
import static dev.udfbridge.types.DataType.Simple.TIMESTAMP_NTZ;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.udfbridge.error.StorageException;
import java.io.IOException;
import java.time.Duration;
import java.util.AbstractList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.TimeStampNanoVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Failures that arise in Java: in the caller's code, in its values, or in its allocator. */
class JavaFailuresTest {
  private static final PythonModule CODE =
      PythonModule.source(
          """
          import pyarrow as pa
          def one(value) -> int: return 1
          def same(value: pa.Array) -> pa.Array: return value
          def both(left: pa.Table, right: pa.Table) -> pa.Table: return left
          """);
  private static final Udf ONE = CODE.udf("one");

  private final BufferAllocator memory = new RootAllocator();
  private final BufferAllocator mine = new RootAllocator();
  private final Bridge bridge =
      Bridge.builder().workers(1).maxRecordsPerBatch(3).allocator(memory).build();

  record Basket(List<Long> value) {}

  @AfterEach
  void nothingIsLeft() {
    bridge.close();
    mine.close();
    memory.close();
  }

  @Test
  void aTableHoldsNothingAfterAnyFailureOfItsSource() {
    IOException failure = new IOException("mine");
    Stream<Long> rows = LongStream.range(0, 20).mapToObj(i -> i < 15 ? i : sneak(failure));
    assertThatThrownBy(bridge.from(rows, Long.class)::toTable).isSameAs(failure);
    assertThat(memory.getAllocatedMemory()).isZero();
  }

  @Test
  void aSourceThatCannotOpenFreesTheWorkersOfTheOther() {
    Error failure = new NoClassDefFoundError("mine");
    Iterable<Long> broken = () -> sneak(failure);
    Pipeline left = bridge.from(List.of(1L), Long.class).withColumn("value", ONE);
    Pipeline job =
        left.groupBy("value")
            .cogroup(
                bridge.from(broken, Long.class).groupBy("value"),
                CODE.udf("both").returns("value long"));
    assertThatThrownBy(job::count).isSameAs(failure);
    assertThat(bridge.poolStats().heldWorkers()).isZero();
  }

  @Test
  void aFutureEndsWhateverItsInputThrows() {
    IOException failure = new IOException("mine");
    List<Long> lazy =
        new AbstractList<>() {
          @Override
          public Long get(int index) {
            return sneak(failure);
          }

          @Override
          public int size() {
            return 1;
          }
        };
    UdfFunction<Basket, Long> one = bridge.function(ONE, Basket.class, Long.class);
    assertThatThrownBy(one.applyAsync(new Basket(lazy))::get).cause().isSameAs(failure);
    assertThat(one.apply(new Basket(List.of()))).isOne();
  }

  @Test
  void aFutureEndsWhateverAListenerThrows() throws Exception {
    bridge.addListener(
        new BridgeListener() {
          @Override
          public void onCall(String name, int rows, Duration time, @Nullable Throwable failure) {
            throw new NoClassDefFoundError("a metrics library");
          }
        });
    assertThat(bridge.function(ONE, Long.class, Long.class).applyAsync(0L).get()).isOne();
  }

  @Test
  void anArgumentThatCannotCrossIsNamedByItsRowInTheWholeInput() {
    Udf same = CODE.udf("same").returns(TIMESTAMP_NTZ);
    try (VectorSchemaRoot times = times(0, 0, 0, 0, 1);
        BatchFunction function = bridge.batchFunction(same, List.of(TIMESTAMP_NTZ))) {
      String site = "same (scalar mode) failed at row 4";
      assertThatThrownBy(() -> function.apply(times)).hasMessageStartingWith(site);
      assertThatThrownBy(bridge.from(times).withColumnOrReject("same", same, rejects -> {})::count)
          .hasMessageStartingWith(site);
    }
  }

  @Test
  void theAllocatorsLimitIsAStorageExceptionInCalls() {
    UdfFunction<Long, Long> typed = bridge.function(ONE, Long.class, Long.class);
    try (VectorSchemaRoot numbers = VectorSchemaRoot.of(new BigIntVector("value", mine));
        BatchFunction function = bridge.batchFunction(ONE, List.of(BIGINT))) {
      numbers.setRowCount(2);
      memory.setLimit(0);
      assertThatThrownBy(() -> typed.apply(0L)).isInstanceOf(StorageException.class);
      assertThatThrownBy(() -> function.apply(numbers)).isInstanceOf(StorageException.class);
      assertThatThrownBy(() -> bridge.modeOf(ONE)).isInstanceOf(StorageException.class);

      memory.setLimit(Long.MAX_VALUE);
      assertThat(typed.apply(0L)).isOne();
      function.apply(numbers).close();
    }
  }

  @Test
  void theAllocatorsLimitIsAStorageExceptionInResults() {
    try (VectorSchemaRoot times = times(0, 0);
        Table table = bridge.from(times).toTable()) {
      // A run of a table allocates nothing, but its results are converted afterwards.
      memory.setLimit(0);
      assertThatThrownBy(bridge.from(table)::toList).isInstanceOf(StorageException.class);
    }
  }

  private VectorSchemaRoot times(long... nanos) {
    TimeStampNanoVector column = new TimeStampNanoVector("value", mine);
    IntStream.range(0, nanos.length).forEach(i -> column.setSafe(i, nanos[i]));
    column.setValueCount(nanos.length);
    return VectorSchemaRoot.of(column);
  }

  /** Throws as Kotlin and Scala do, with no declaration. */
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  private static <T, E extends Throwable> T sneak(Throwable failure) throws E {
    throw (E) failure;
  }
}
