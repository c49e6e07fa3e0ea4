package dev.udfbridge.core.value;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.core.vector.BatchLimit;
import dev.udfbridge.core.vector.BatchSource;
import dev.udfbridge.error.SetupException;
import dev.udfbridge.error.ValueException;
import dev.udfbridge.types.DataType;
import dev.udfbridge.types.Row;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.OutOfMemoryException;
import org.junit.jupiter.api.Test;

class RecordsTest extends JavaValuesTest {
  private record Pair<A, B>(A first, B second) {}

  private record Line(char grade, BigInteger units, Optional<LocalDate> due, Set<DayOfWeek> days) {}

  private record Order(
      long customerID,
      UUID key,
      OptionalLong parent,
      List<? extends Line> lines,
      Map<String, Pair<Instant, List<Duration>>> events) {}

  private record Fit(int customerId, Double slope) {
    Fit {
      if (customerId < 0) {
        throw new IllegalArgumentException("negative customer");
      }
    }
  }

  private record Node(int value, List<Node> children) {}

  private final Random random = new Random(3);

  private <T> BatchSource source(Iterator<T> records, Class<T> type, BatchLimit limit) {
    return JavaRows.records(records, type, limit, "UTC", allocator);
  }

  @Test
  void aRecordIsAStructInSnakeCase() {
    assertThat(JavaRows.typeOf(Order.class))
        .isEqualTo(
            columns(
                """
                customer_id bigint, key string, parent bigint,
                lines array<struct<grade:string,units:decimal(38,0),due:date,days:array<string>>>,
                events map<string,struct<first:timestamp,second:array<interval day to second>>>
                """));
  }

  @Test
  void randomRecordsComeBackTheSameAtAnyLimit() {
    DataType.Struct columns = (DataType.Struct) JavaRows.typeOf(Order.class);
    for (int i = 0; i < 40; i++) {
      List<Order> orders = Stream.generate(this::order).limit(random.nextInt(60)).toList();
      BatchLimit limit = new BatchLimit(random.nextInt(1, 30), random.nextInt(1, 4000));
      assertThat(drain(source(orders.iterator(), Order.class, limit), columns, Order.class))
          .isEqualTo(orders);

      List<Row> natural = drain(source(orders.iterator(), Order.class, limit), columns, Row.class);
      Iterator<List<Object>> lists = natural.stream().map(Row::values).iterator();
      assertThat(
              drain(JavaRows.rows(lists, columns, limit, "UTC", allocator), columns, Order.class))
          .isEqualTo(orders);
    }
  }

  @Test
  void aBatchIsAsFullAsItsByteLimitAllows() {
    DataType.Struct columns = columns("a bigint, b tinyint, c double");
    for (int bytes : random.ints(20, 20, 2000).toArray()) {
      Iterator<List<?>> rows = Stream.<List<?>>generate(() -> List.of(1L, 2, 3.0)).iterator();
      try (BatchSource source =
              JavaRows.rows(rows, columns, new BatchLimit(999, bytes), "UTC", allocator);
          Batch batch = source.next()) {
        assertThat(batch.rows())
            .isEqualTo(
                IntStream.range(1, 999)
                    .filter(n -> 17 * n + (n + 7) / 8 * 3 <= bytes)
                    .max()
                    .orElseThrow());
      }
    }
  }

  @Test
  void decimalsOfAnyLengthKeepTheirValue() {
    for (int i = 0; i < 300; i++) {
      BigDecimal value =
          new BigDecimal(
              BigInteger.valueOf(random.nextLong() >> random.nextInt(64)), random.nextInt(-3, 4));
      int scale = random.nextInt(3, 17);
      assertThat(JavaRows.toRaw(value, new DataType.Decimal(38, scale)))
          .isEqualTo(value.setScale(scale));
    }
  }

  @Test
  void aRepeatedKeyIsFoundInAMapOfAnySize() {
    DataType type = DataType.parse("map<binary,int>");
    for (int i = 0; i < 100; i++) {
      List<Integer> lengths = random.ints(i % 14, 0, 60).boxed().toList();
      Map<Object, Integer> map = new LinkedHashMap<>();
      lengths.forEach(length -> map.put(new byte[length], length));
      if (Set.copyOf(lengths).size() == lengths.size()) {
        assertThat((Map<?, ?>) JavaRows.toRaw(map, type)).hasSize(lengths.size());
      } else {
        assertThatThrownBy(() -> JavaRows.toRaw(map, type)).hasMessageContaining("repeats");
      }
    }
  }

  private Order order() {
    return new Order(
        random.nextLong(),
        random.nextBoolean() ? null : new UUID(random.nextLong(), random.nextLong()),
        random.nextBoolean() ? OptionalLong.empty() : OptionalLong.of(random.nextLong()),
        random.nextInt(5) == 0
            ? null
            : Stream.generate(this::line).limit(random.nextInt(4)).toList(),
        random
            .ints(random.nextInt(3))
            .boxed()
            .collect(Collectors.toMap(key -> "é" + key, key -> event())));
  }

  private Line line() {
    if (random.nextInt(5) == 0) {
      return null;
    }
    return new Line(
        (char) random.nextInt(0xd800),
        new BigInteger(120, random).negate(),
        Optional.of(LocalDate.ofEpochDay(random.nextInt())).filter(day -> random.nextBoolean()),
        Set.of(DayOfWeek.of(random.nextInt(1, 8))));
  }

  private Pair<Instant, List<Duration>> event() {
    Duration duration = Duration.of(random.nextLong(), ChronoUnit.MICROS);
    return new Pair<>(Instant.EPOCH.plus(duration), Arrays.asList(duration, null));
  }

  @Test
  void batchesKeepToBothLimitsAndALargeRowTravelsAlone() {
    List<String> texts = List.of("a", "b", "c", "d", "x".repeat(500), "e", "f");
    List<Integer> sizes = new ArrayList<>();
    try (BatchSource source = source(texts.iterator(), String.class, new BatchLimit(3, 100))) {
      assertThat(source.schema().get(0).getName()).isEqualTo("value");
      for (Batch batch = source.next(); batch != null; batch = source.next()) {
        sizes.add(batch.rows());
        assertThat(batch.rows() == 1 || batch.bytes() <= 100).isTrue();
        batch.close();
      }
    }
    assertThat(sizes).containsExactly(3, 1, 1, 2);
  }

  @Test
  void aSourceIsLazyAndPassesOnWhatItsIteratorThrows() {
    ValueException own = new ValueException("the iterator's own");
    Iterator<Long> numbers =
        Stream.iterate(0L, n -> n + 1)
            .map(n -> Optional.of(n).filter(m -> m < 2).orElseThrow(() -> own))
            .iterator();
    try (BatchSource source = source(numbers, Long.class, BatchLimit.DEFAULT.withRows(2));
        Batch first = source.next()) {
      assertThat(first.rows()).isEqualTo(2);
      assertThatThrownBy(source::next).isSameAs(own);
    }
  }

  @Test
  void aMisfitCountsRowsFromTheStartOfTheSource() {
    Iterator<String> texts = List.of("a", "b", "c", "\udc00").iterator();
    BatchSource source = source(texts, String.class, BatchLimit.DEFAULT.withRows(2));
    assertThatThrownBy(() -> drain(source, columns("value string"), String.class))
        .isInstanceOf(ValueException.class)
        .hasMessageContainingAll("Row 3", "\\udc00", "string at value");
  }

  @Test
  void nothingLeaksWhenMemoryRunsOut() {
    allocator.setLimit(2048);
    BatchSource source = rows("a int, b array<string>", List.of(1, List.of("x".repeat(5000))));
    assertThatThrownBy(source::next).isInstanceOf(OutOfMemoryException.class);
    assertThat(allocator.getAllocatedMemory()).isZero();
  }

  @Test
  void componentsFindTheirColumns() {
    assertThat(JavaRows.columnsFor(List.of("x", "SLOPE", "CUSTOMER_ID"), Fit.class))
        .containsExactly(2, 1);
    assertThat(JavaRows.columnsFor(List.of("customerid", "customer_id", "slope"), Fit.class))
        .containsExactly(1, 2);
    assertThat(JavaRows.columnsFor(List.of("customer_id", "customerId", "slope"), Fit.class))
        .containsExactly(1, 2);
  }

  @Test
  void aRowThatDoesNotFitNamesTheComponent() {
    String ddl = "slope double, customer_id bigint";
    Map<List<?>, String> problems =
        Map.of(
            Arrays.asList(1.0, null), "NULL does not fit the Java type int at Fit.customerId",
            List.of(1.0, 1L << 40), "1099511627776 (bigint) does not fit the Java type int",
            List.of(1.0, -1), "negative customer");
    problems.forEach(
        (row, problem) ->
            assertThatThrownBy(() -> drain(rows(ddl, List.of(2, 3), row), columns(ddl), Fit.class))
                .isInstanceOf(ValueException.class)
                .hasMessageContainingAll("Row 1", problem));
  }

  @Test
  void impossiblePairingsFailBeforeAnyRow() {
    assertThatThrownBy(
            () -> JavaRows.reader(columns("customer_id string, slope double"), Fit.class))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("int at Fit.customerId cannot hold string");
    assertThatThrownBy(() -> JavaRows.reader(columns("slope double"), Fit.class))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("needs a column called customer_id");
    assertThatThrownBy(() -> JavaRows.reader(columns("a int, b int"), Long.class))
        .isInstanceOf(SetupException.class);
    assertThatThrownBy(() -> JavaRows.typeOf(Node.class))
        .isInstanceOf(SetupException.class)
        .hasMessageContainingAll("Node.", "holds itself");
    assertThatThrownBy(() -> JavaRows.typeOf(Pair.class))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("Object at Pair.first");
    assertThatThrownBy(() -> JavaRows.writer(List.of(String.class), columns("a int"), "UTC"))
        .isInstanceOf(SetupException.class);
  }

  @Test
  void aWriterTakesSeveralArguments() {
    DataType.Struct columns = columns("n bigint, fit struct<slope:double,customer_id:int>");
    BatchWriter writer = JavaRows.writer(List.of(int.class, Fit.class), columns, "UTC");
    Object[] good = {1, new Fit(2, null)};
    try (Batch batch = writer.write(List.<Object[]>of(good), allocator)) {
      assertThat(JavaRows.reader(columns, Row.class).bind(batch).apply(0))
          .hasToString("Row[n=1, fit=Row[slope=null, customer_id=2]]");
    }
    assertThatThrownBy(() -> writer.write(List.of(good, new Object[] {"1", null}), allocator))
        .isInstanceOfSatisfying(ValueException.class, e -> assertThat(e.row()).isEqualTo(1));
  }

  @Test
  void manyShapesFitAStruct() {
    String type = "struct<customer_id:int,slope:double>";
    for (Object value :
        List.of(
            new Fit(1, null),
            Arrays.asList(1, null),
            Map.of("CUSTOMER_ID", 1L),
            Row.of(List.of("slope", "customer_id"), Arrays.asList(null, 1)))) {
      assertThat(cross(value, type, Fit.class)).isEqualTo(new Fit(1, null));
    }
    for (Object value : List.of(List.of(1), Map.of("other", 1), new Pair<>(1, 2), "text")) {
      assertThatThrownBy(() -> cell(type, value)).isInstanceOf(ValueException.class);
    }
  }
}
