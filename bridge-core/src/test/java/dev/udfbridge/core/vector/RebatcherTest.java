package dev.udfbridge.core.vector;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class RebatcherTest {
  private static final List<Field> TEXT = List.of(Field.nullable("s", ArrowType.Utf8.INSTANCE));

  private final BufferAllocator allocator = new RootAllocator();

  @AfterEach
  void nothingLeaks() {
    allocator.close();
  }

  @Test
  void keepsTheRowsAndTheLimit() {
    for (int seed = 0; seed < 300; seed++) {
      Random random = new Random(seed);
      RandomVectors vectors = new RandomVectors(random, allocator);
      List<Field> schema = vectors.schema();
      List<Batch> input =
          Stream.generate(() -> vectors.batch(schema, random.nextInt(4) * random.nextInt(20)))
              .limit(random.nextInt(8))
              .toList();
      List<List<Object>> expected = input.stream().flatMap(b -> Rows.of(b).stream()).toList();
      boolean roomy = random.nextBoolean();
      BatchLimit limit =
          new BatchLimit(1 + random.nextInt(40), roomy ? Long.MAX_VALUE : 1 + random.nextInt(900));
      List<List<Object>> got = new ArrayList<>();
      try (Rebatcher batches = new Rebatcher(Rows.source(schema, input), limit, allocator)) {
        for (Batch next = batches.next(); next != null; next = batches.next()) {
          try (Batch batch = next) {
            int full = Math.min(limit.rows(), expected.size() - got.size());
            assertThat(batch.rows()).isBetween(roomy ? full : 1, full).isPositive();
            // Measured on a copy, as a batch that passes whole keeps what no row of it holds.
            try (Batch tidy =
                Gather.copy(schema, List.of(batch), Spans.of(0, batch.rows()), allocator)) {
              assertThat(batch.rows() == 1 || tidy.bytes() <= limit.bytes())
                  .as("seed %d", seed)
                  .isTrue();
            }
            got.addAll(Rows.of(batch));
          }
        }
      }
      assertThat(got).as("seed %d: %s", seed, schema).isEqualTo(expected);
    }
  }

  @Test
  void aLargeRowTravelsAlone() {
    List<Batch> input = List.of(texts(1, 1, 5000), texts(1, 600, 600, 1, 1));
    List<Integer> sizes = new ArrayList<>();
    try (Rebatcher batches =
        new Rebatcher(Rows.source(TEXT, input), new BatchLimit(100, 1000), allocator)) {
      for (Batch batch = batches.next(); batch != null; batch = batches.next()) {
        sizes.add(batch.rows());
        batch.close();
      }
    }
    assertThat(sizes).containsExactly(2, 1, 2, 3);
  }

  @Test
  void keepsWeighedColumnsWithinTheirBytesAndJoinsOnlyLightBatches() {
    List<Batch> input = List.of(texts(400, 400, 400, 200), texts(1), texts(1, 600), texts(1));
    List<Integer> sizes = new ArrayList<>();
    try (Rebatcher batches =
        new Rebatcher(
            Rows.source(TEXT, input), BatchLimit.DEFAULT, new int[] {0}, 1000, allocator)) {
      for (Batch batch = batches.next(); batch != null; batch = batches.next()) {
        sizes.add(batch.rows());
        batch.close();
      }
    }
    assertThat(sizes).containsExactly(2, 2, 3, 1);
  }

  @Test
  void passesABatchOfTheRightSizeAndFollowsANewLimit() {
    Batch first = texts(1, 2, 3);
    BatchSource input = Rows.source(TEXT, List.of(first, texts(4, 5, 6), texts(7)));
    try (Rebatcher batches = new Rebatcher(input, BatchLimit.DEFAULT.withRows(3), allocator);
        Batch same = batches.next()) {
      assertThat(same.vector(0)).isSameAs(first.vector(0));
      batches.limit(BatchLimit.DEFAULT.withRows(2));
      try (Batch shorter = batches.next()) {
        assertThat(shorter.rows()).isEqualTo(2);
      }
    }
  }

  private Batch texts(int... lengths) {
    VarCharVector vector = new VarCharVector("s", allocator);
    for (int row = 0; row < lengths.length; row++) {
      vector.setSafe(row, new byte[lengths[row]]);
    }
    vector.setValueCount(lengths.length);
    return Batch.of(List.of(vector), lengths.length);
  }
}
