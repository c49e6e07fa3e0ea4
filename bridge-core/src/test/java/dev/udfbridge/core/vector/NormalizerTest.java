package dev.udfbridge.core.vector;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.udfbridge.error.ValueException;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.IntervalDayVector;
import org.apache.arrow.vector.IntervalMonthDayNanoVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.IntervalUnit;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class NormalizerTest {
  private static final ArrowType NANOS = new ArrowType.Timestamp(TimeUnit.NANOSECOND, null);

  private final BufferAllocator allocator = new RootAllocator();

  @AfterEach
  void nothingLeaks() {
    allocator.close();
  }

  @Test
  void keepsEveryValueInTheCanonicalLayout() {
    for (int seed = 0; seed < 600; seed++) {
      Random random = new Random(seed);
      RandomVectors vectors = new RandomVectors(random, allocator);
      List<Field> schema = vectors.schema();
      Normalizer normalizer = new Normalizer(schema, "UTC", allocator);
      Batch input = vectors.batch(schema, random.nextInt(40));
      List<List<Object>> expected = Rows.of(input);
      try (Batch result = normalizer.apply(input)) {
        input.close();
        Spans all = Spans.of(0, result.rows());
        // The copy reads the buffers as the canonical fields say.
        try (Batch copy = Gather.copy(normalizer.schema(), List.of(result), all, allocator)) {
          assertThat(Rows.of(copy)).as("seed %d: %s", seed, schema).isEqualTo(expected);
        }
      }
    }
  }

  @Test
  void sharesCanonicalBuffersWhateverTheirLabels() {
    ArrowType tokyo = new ArrowType.Timestamp(TimeUnit.MICROSECOND, "Asia/Tokyo");
    List<Field> schema =
        List.of(RandomVectors.nested("a", ArrowType.List.INSTANCE, Field.notNullable("x", tokyo)));
    try (Batch input = new RandomVectors(new Random(0), allocator).batch(schema, 5);
        Batch result = new Normalizer(schema, "UTC", allocator).apply(input)) {
      assertThat(result.vector(0)).isSameAs(input.vector(0));
    }
  }

  @Test
  void refusesAValueThatWouldChange() {
    assertRefused(NANOS, 1_001, "1970-01-01T00:00:00.000001001, which has digits below");
    assertRefused(new ArrowType.Time(TimeUnit.NANOSECOND, 64), 5, "below a microsecond");
    assertRefused(new ArrowType.Time(TimeUnit.SECOND, 32), 86_400, "not within a day");
    assertRefused(new ArrowType.Duration(TimeUnit.SECOND), Long.MAX_VALUE, "out of range");
    assertRefused(new ArrowType.Date(DateUnit.MILLISECOND), 1, "not a whole day");
    assertRefused(new ArrowType.Interval(IntervalUnit.YEAR_MONTH), 3, "3 months");
    assertRefused(new ArrowType.Interval(IntervalUnit.MONTH_DAY_NANO), 3, "3 months");
  }

  @Test
  void turnsIntervalsIntoDurations() {
    IntervalDayVector days = new IntervalDayVector("d", allocator);
    days.setSafe(0, 2, -5);
    days.setValueCount(1);
    IntervalMonthDayNanoVector nanos = new IntervalMonthDayNanoVector("n", allocator);
    nanos.setSafe(0, 0, -1, 7_000);
    nanos.setValueCount(1);
    assertThat(normalize(days, nanos))
        .containsExactly(
            List.of(Duration.ofDays(2).minusMillis(5), Duration.ofDays(-1).plusNanos(7_000)));
  }

  @Test
  void namesTheRowOfANestedValueUnlessANullHidesIt() {
    assertThatThrownBy(() -> normalize(listOfStructs(true, true)))
        .isInstanceOfSatisfying(ValueException.class, e -> assertThat(e.row()).isEqualTo(1));
    assertThat(normalize(listOfStructs(false, true)).get(1)).containsOnlyNulls();
    assertThat(normalize(listOfStructs(true, false)).get(1)).hasToString("[[null, [PT0S]]]");
  }

  /** Two lists of two structs. The third struct holds a misfit. */
  private FieldVector listOfStructs(boolean listPresent, boolean structPresent) {
    Field struct = RandomVectors.nested("s", ArrowType.Struct.INSTANCE, Field.nullable("t", NANOS));
    FixedSizeListVector lists =
        (FixedSizeListVector)
            RandomVectors.nested("l", new ArrowType.FixedSizeList(2), struct)
                .createVector(allocator);
    StructVector structs = (StructVector) lists.getDataVector();
    for (int i = 0; i < 4; i++) {
      ((TimeStampVector) structs.getChild("t")).setSafe(i, i == 2 ? 1 : 0);
      if (i != 2 || structPresent) {
        structs.setIndexDefined(i);
      }
    }
    lists.setNotNull(0);
    if (listPresent) {
      lists.setNotNull(1);
    }
    lists.setValueCount(2);
    return lists;
  }

  private void assertRefused(ArrowType type, long value, String problem) {
    BaseFixedWidthVector vector =
        (BaseFixedWidthVector) Field.nullable("when", type).createVector(allocator);
    vector.allocateNew(8);
    vector.getDataBuffer().setLong(2L * vector.getTypeWidth(), value);
    vector.setIndexDefined(2);
    vector.setValueCount(3);
    assertThatThrownBy(() -> normalize(vector))
        .isInstanceOf(ValueException.class)
        .hasMessageStartingWith("Row 2: Column when holds")
        .hasMessageContaining(problem);
  }

  /** Closes the vectors. */
  private List<List<Object>> normalize(FieldVector... vectors) {
    List<Field> schema = Stream.of(vectors).map(FieldVector::getField).toList();
    try (Batch input = Batch.of(List.of(vectors), vectors[0].getValueCount());
        Batch result = new Normalizer(schema, "UTC", allocator).apply(input)) {
      return Rows.of(result);
    }
  }
}
