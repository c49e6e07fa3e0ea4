package dev.udfbridge.engine.group;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.udfbridge.core.schema.ArrowFields;
import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.core.vector.BatchLimit;
import dev.udfbridge.core.vector.BatchSource;
import dev.udfbridge.error.CancelledException;
import dev.udfbridge.error.InputException;
import dev.udfbridge.error.SetupException;
import dev.udfbridge.error.StorageException;
import dev.udfbridge.types.DataType;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GroupingTest {
  private static final List<Field> NUMBERS = List.of(Field.nullable("k", Tables.BIGINT));
  private static final int[] FIRST = {0};
  private static final long ROOMY = SpillSettings.DEFAULT_BUDGET_BYTES;

  private final BufferAllocator allocator = new RootAllocator();
  @TempDir Path folder;

  /** A random table whose first columns are its keys and whose last is the row's number. */
  private record Case(List<Field> schema, int[] keys, List<List<Object>> rows) {
    static Case of(Random random) {
      int[] keys = IntStream.range(0, random.nextInt(4)).toArray();
      List<Field> schema = new ArrayList<>();
      for (int i = 0; i <= keys.length; i++) {
        schema.add(Tables.randomField("c" + i, 2, random));
      }
      Supplier<List<Object>> row =
          () -> schema.stream().map(field -> Tables.randomValue(field, random)).toList();
      List<List<Object>> pool = Stream.generate(row).limit(1L << random.nextInt(10)).toList();
      List<List<Object>> rows = new ArrayList<>();
      for (int count = random.nextInt(200); rows.size() < count; ) {
        List<Object> values = new ArrayList<>(pool.get(random.nextInt(pool.size())));
        values.add((long) rows.size());
        rows.add(values);
      }
      schema.add(Field.nullable("row", Tables.BIGINT));
      return new Case(schema, keys, rows);
    }

    List<List<List<Object>>> groups() {
      Map<Object, List<List<Object>>> groups = new TreeMap<>(Tables::compare);
      for (List<Object> row : rows) {
        groups.computeIfAbsent(row.subList(0, keys.length), key -> new ArrayList<>()).add(row);
      }
      return List.copyOf(groups.values());
    }

    List<List<Object>> sorted() {
      return groups().stream().flatMap(List::stream).toList();
    }
  }

  @AfterEach
  void nothingIsLeft() {
    allocator.close();
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void groupsAndSortsAsTheModelDoes() {
    int spills = 0;
    for (int seed = 0; seed < 60; seed++) {
      Random random = new Random(seed);
      Case table = Case.of(random);
      BatchLimit limit =
          new BatchLimit(
              1 + random.nextInt(100), random.nextBoolean() ? ROOMY : 1 + random.nextInt(3000));
      Grouping grouping = grouping(seed % 3 == 0 ? ROOMY : 1L << (10 + random.nextInt(7)), limit);
      Function<List<List<Object>>, BatchSource> source =
          rows -> Tables.source(table.schema, rows, random, allocator);

      assertThat(drain(grouping.group(source.apply(table.rows), table.keys), limit))
          .as("group, seed %d: %s", seed, table.schema)
          .isEqualTo(table.groups());
      assertThat(drain(grouping.sort(source.apply(table.rows), table.keys)))
          .as("sort, seed %d: %s", seed, table.schema)
          .isEqualTo(table.sorted());
      long spilled = grouping.spilledBytes();
      assertThat(drain(grouping.sorted(source.apply(table.sorted()), table.keys), limit))
          .as("sorted, seed %d: %s", seed, table.schema)
          .isEqualTo(table.groups());
      assertThat(grouping.spilledBytes()).isEqualTo(spilled);
      spills += spilled > 0 ? 1 : 0;
    }
    assertThat(spills).isBetween(15, 40);
  }

  @Test
  void staysNearItsBudgetWithFewKeysAndWithMany() {
    long budget = 1 << 20;
    for (long distinct : new long[] {3, Long.MAX_VALUE}) {
      try (BufferAllocator capped = allocator.newChildAllocator("capped", 0, 2 * budget)) {
        Grouping grouping =
            new Grouping(new SpillSettings(budget, folder), BatchLimit.DEFAULT, capped);
        long rows = 0;
        long previous = -1;
        try (GroupSource source = grouping.group(numbers(50, distinct, capped), FIRST)) {
          for (Groups next = source.next(); next != null; next = source.next()) {
            try (Groups groups = next) {
              BigIntVector keys = (BigIntVector) groups.rows().vector(0);
              assertThat(keys.get(0)).isGreaterThanOrEqualTo(previous);
              previous = keys.get(keys.getValueCount() - 1);
              rows += groups.rows().rows();
            }
          }
        }
        assertThat(rows).isEqualTo(50 * 8_000);
        assertThat(grouping.spilledBytes()).isGreaterThan(8 * rows);
      }
    }
  }

  @Test
  void equalValuesHaveEqualKeysInEveryForm() {
    for (long value : new long[] {-128, -1, 0, 127}) {
      assertThat(key(Tables.BIGINT, value))
          .isEqualTo(key(new ArrowType.Int(8, true), value))
          .isEqualTo(key(new ArrowType.Decimal(20, 0, 128), BigDecimal.valueOf(value)));
      assertThat(key(new ArrowType.Timestamp(TimeUnit.MILLISECOND, "UTC"), value))
          .isEqualTo(key(new ArrowType.Timestamp(TimeUnit.NANOSECOND, "UTC"), value * 1_000_000));
    }
    assertThat(key(new ArrowType.Int(8, false), 200L)).isEqualTo(key(Tables.BIGINT, 200L));
    assertThat(key(new ArrowType.Int(64, false), -1L))
        .isEqualTo(key(new ArrowType.Decimal(20, 0, 128), new BigDecimal("18446744073709551615")));
    assertThat(key(ArrowType.Utf8.INSTANCE, "longer than a view"))
        .isEqualTo(key(ArrowType.LargeUtf8.INSTANCE, "longer than a view"))
        .isEqualTo(key(ArrowType.Utf8View.INSTANCE, "longer than a view"));
  }

  @Test
  void refusesAMapAsKeyAtOnce() {
    List<Field> schema =
        List.of(ArrowFields.of("tags", DataType.parse("array<map<int,int>>"), "UTC"));
    assertThatThrownBy(() -> grouping(ROOMY).group(Tables.source(schema, () -> null), FIRST))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("Column tags cannot be a key: it holds a map");
  }

  @Test
  void namesTheRowThatIsOutOfOrder() {
    List<List<Object>> rows = Stream.of(1L, 2L, 2L, 1L).map(List::<Object>of).toList();
    for (int batchRows = 1; batchRows <= 4; batchRows++) {
      BatchLimit limit = BatchLimit.DEFAULT.withRows(batchRows);
      BatchSource input = Tables.source(NUMBERS, rows, new Random(0), allocator);
      assertThatThrownBy(() -> drain(grouping(ROOMY, limit).sorted(input, FIRST), limit))
          .isInstanceOf(InputException.class)
          .hasMessageContaining("row 3 has a lower key");
    }
  }

  @Test
  void aFailureOfTheInputIsNeverTakenForItsEnd() {
    BatchSource numbers = numbers(5, 100, allocator);
    Supplier<Batch> failing = () -> Objects.requireNonNull(numbers.next(), "broke");
    try (GroupSource source = grouping(150_000).group(Tables.source(NUMBERS, failing), FIRST)) {
      assertThatThrownBy(source::next).hasMessage("broke");
      assertThatThrownBy(source::next).hasMessage("broke");
    }
  }

  @Test
  void stopsWhenInterruptedAndClosesHalfWay() {
    for (long budget : new long[] {150_000, ROOMY}) {
      try (GroupSource source = grouping(budget).group(numbers(5, 100, allocator), FIRST)) {
        source.next().close();
        Thread.currentThread().interrupt();
        assertThatThrownBy(source::next).isInstanceOf(CancelledException.class);
        assertThat(Thread.interrupted()).isTrue();
      }
    }
  }

  @Test
  void reportsAFolderThatItCannotSpillTo() {
    SpillSettings settings = new SpillSettings(100_000, folder.resolve("missing"));
    Grouping grouping = new Grouping(settings, BatchLimit.DEFAULT, allocator);
    assertThatThrownBy(() -> drain(grouping.sort(numbers(5, 100, allocator), FIRST)))
        .isInstanceOf(StorageException.class);
  }

  private Grouping grouping(long budget) {
    return grouping(budget, BatchLimit.DEFAULT);
  }

  private Grouping grouping(long budget, BatchLimit limit) {
    return new Grouping(new SpillSettings(budget, folder), limit, allocator);
  }

  private byte[] key(ArrowType type, Object value) {
    List<Field> schema = List.of(Field.nullable("k", type));
    BatchSource input = Tables.source(schema, List.of(List.of(value)), new Random(0), allocator);
    try (GroupSource source = grouping(ROOMY).group(input, FIRST);
        Groups groups = source.next()) {
      return groups.keys()[0];
    }
  }

  /** Batches of 8,000 random numbers below a bound. */
  private static BatchSource numbers(int batches, long bound, BufferAllocator allocator) {
    Random random = new Random(0);
    Iterator<Integer> left = IntStream.range(0, batches).iterator();
    return Tables.source(
        NUMBERS,
        () -> {
          if (!left.hasNext()) {
            return null;
          }
          left.next();
          List<List<Object>> rows =
              random.longs(8_000, 0, bound).mapToObj(List::<Object>of).toList();
          return Tables.batch(NUMBERS, rows, allocator);
        });
  }

  private static List<List<Object>> drain(BatchSource source) {
    List<List<Object>> rows = new ArrayList<>();
    try (source) {
      for (Batch next = source.next(); next != null; next = source.next()) {
        try (Batch batch = next) {
          rows.addAll(Tables.rows(batch));
        }
      }
    }
    return rows;
  }

  /** The rows of each group, having checked all that {@link Groups} promises. */
  private static List<List<List<Object>>> drain(GroupSource source, BatchLimit limit) {
    List<List<List<Object>>> all = new ArrayList<>();
    byte[] lastKey = null;
    boolean open = false;
    try (source) {
      for (Groups next = source.next(); next != null; next = source.next()) {
        try (Groups groups = next) {
          checkSize(groups, open, limit);
          List<List<Object>> rows = Tables.rows(groups.rows());
          for (int i = 0; i < groups.ends().length; i++) {
            assertThat(Integer.signum(Arrays.compareUnsigned(groups.keys()[i], lastKey)))
                .isEqualTo(open ? 0 : 1);
            lastKey = groups.keys()[i];
            if (!open) {
              all.add(new ArrayList<>());
            }
            all.get(all.size() - 1)
                .addAll(rows.subList(i == 0 ? 0 : groups.ends()[i - 1], groups.ends()[i]));
          }
          open = groups.open();
        }
      }
    }
    assertThat(open).isFalse();
    return all;
  }

  private static void checkSize(Groups groups, boolean continues, BatchLimit limit) {
    int rows = groups.rows().rows();
    assertThat(rows).isBetween(1, limit.rows()).isEqualTo(groups.ends()[groups.ends().length - 1]);
    assertThat(rows == 1 || groups.rows().bytes() <= limit.bytes()).isTrue();
    if (continues || groups.open()) {
      assertThat(groups.ends()).hasSize(1);
    }
    if (groups.open() && limit.bytes() == ROOMY) {
      assertThat(rows).isEqualTo(limit.rows());
    }
  }
}
