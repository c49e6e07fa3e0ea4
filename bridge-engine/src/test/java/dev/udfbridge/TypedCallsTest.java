package dev.udfbridge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.udfbridge.error.CancelledException;
import dev.udfbridge.error.FunctionException;
import dev.udfbridge.error.SetupException;
import dev.udfbridge.error.ValueException;
import dev.udfbridge.error.WorkerCrashException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

class TypedCallsTest {
  private static final PythonModule CODE =
      PythonModule.source(
          """
          import asyncio, os, time
          calls = []
          def mask_email(email): return email and email[0] + "***@" + email.split("@")[1]
          def add(a, b): return a + b
          def total(amount, unit_count, tax=0): return amount * unit_count + tax
          def whole(order): return order.unit_count
          def split(text): return {"amount": len(text), "unit_count": 1}
          def nothing(): pass
          def picky(x):
              calls.append(x)
              assert calls.count(x) == 1, "called twice"
              return {1: 2**70, 2: "two", 3: None}.get(x, 60 // x)
          def year(day): return day.year
          def crash(x): return x or os._exit(7)
          def vector(x):
              if (x < 0).any(): raise ValueError("negative")
              return x * 2
          def set_up_once(batches):
              calls.append(0)
              for batch in batches: yield batch * 0 + len(calls)
          arrived = []
          async def meet(x):
              arrived.append(x)
              while len(arrived) < 50: await asyncio.sleep(0.001)
              return f"{60 // x}"
          """);
  private static final BufferAllocator MEMORY = new RootAllocator();
  private static final Bridge BRIDGE = Bridge.builder().workers(1).allocator(MEMORY).build();

  record Order(double amount, int unitCount) {}

  interface Text extends AutoCloseable {
    Optional<String> maskEmail(Optional<String> email);

    CompletableFuture<Long> add(long a, int b);

    Order split(String text);

    void nothing();

    default long twice(int x) {
      return add(x, x).join();
    }

    @Override
    void close();
  }

  interface Wrong {
    long add(long only);
  }

  @AfterAll
  static void close() {
    BRIDGE.close();
    MEMORY.close();
  }

  @Test
  void bindsAnInterface() {
    Text text = BRIDGE.bind(Text.class, CODE);
    try (text) {
      assertThat(text.maskEmail(Optional.of("ada@example.com"))).contains("a***@example.com");
      assertThat(text.maskEmail(Optional.empty())).isEmpty();
      assertThat(text.twice(21)).isEqualTo(42);
      assertThat(text.split("abc")).isEqualTo(new Order(3, 1));
      text.nothing();
      assertThat(text).hasToString("Text in Python");
    }
    assertThatThrownBy(text::nothing).isInstanceOf(CancelledException.class);
    assertThatThrownBy(() -> BRIDGE.bind(Wrong.class, CODE))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("(a, b)");
  }

  @Test
  void takesARecordByItsNamesOrWhole() {
    Udf taxed = CODE.udf("total").with(Argument.constant(1).named("tax"));
    try (var total = BRIDGE.function(taxed, Order.class, Double.class)) {
      assertThat(total.apply(new Order(2.5, 4))).isEqualTo(11.0);
      assertThatThrownBy(() -> total.apply(null)).isInstanceOf(ValueException.class);
    }
    try (var whole = BRIDGE.function(CODE.udf("whole"), Order.class, Integer.class)) {
      assertThat(whole.applyAll(List.of(new Order(1, 7), new Order(1, 8)))).containsExactly(7, 8);
      assertThat(whole.applyAll(List.of())).isEmpty();
    }
  }

  @Test
  void givesEachRowItsOwnOutcomeAndCallsItOnce() {
    for (Serializer serializer : Serializer.values()) {
      Udf udf = CODE.env("ROUND", serializer.name()).udf("picky").serializer(serializer);
      try (var picky = BRIDGE.function(udf, Long.class, long.class)) {
        var outcomes = picky.tryAll(List.of(6L, 0L, 1L, 2L, 3L, 5L));
        assertThat(outcomes)
            .extracting(o -> o.failed() ? (Object) o.error().getClass() : o.value())
            .containsExactly(
                10L,
                FunctionException.class,
                ValueException.class,
                ValueException.class,
                ValueException.class,
                12L);
        assertThat(outcomes.get(1).error())
            .hasMessageContainingAll("at row 1", "ZeroDivisionError");
        assertThatThrownBy(() -> picky.applyAll(List.of(7L, 6L))).hasMessageContaining("at row 1");
      }
    }
  }

  @Test
  void failsOnlyTheArgumentThatCannotCross() {
    try (var year = BRIDGE.function(CODE.udf("year"), LocalDate.class, Integer.class)) {
      var days =
          List.of(
              LocalDate.of(2020, 1, 1), LocalDate.MAX, LocalDate.of(12000, 1, 1), LocalDate.EPOCH);
      assertThat(year.tryAll(days))
          .extracting(Outcome::value)
          .containsExactly(2020, null, null, 1970);
    }
  }

  @Test
  void findsAScalarFunctionsBadRowsOnRequest() {
    try (var vector =
        BRIDGE.function(CODE.udf("vector").mode(Mode.SCALAR), Long.class, Long.class)) {
      assertThat(vector.tryAll(List.of(1L, -2L, 3L, 4L, -5L)))
          .extracting(Outcome::value)
          .containsExactly(2L, null, 6L, 8L, null);
    }
  }

  @Test
  void keepsAnIteratorsSetUp() {
    Udf udf = CODE.env("ROUND", "once").udf("set_up_once").mode(Mode.ITERATOR);
    try (var model =
        BRIDGE.function(udf, Long.class, Long.class, CallOptions.defaults().warmedUp())) {
      assertThat(List.of(model.apply(1L), model.apply(2L), model.applyAsync(3L).join()))
          .containsOnly(1L);
    }
  }

  @Test
  void servesOnAfterACrash() {
    try (var crash = BRIDGE.function(CODE.udf("crash"), Long.class, Long.class)) {
      assertThatThrownBy(() -> crash.apply(0L)).isInstanceOf(WorkerCrashException.class);
      assertThat(crash.apply(4L)).isEqualTo(4);
    }
  }

  @Test
  void keepsOutcomesInOrderAcrossBatches() {
    PythonModule code =
        PythonModule.source(
            """
            import os
            seen = set()
            def once(text):
                assert text not in seen
                seen.add(text)
                return os._exit(1) if text == "crash" else int(text)
            """);
    Random random = new Random(8);
    List<String> texts =
        new ArrayList<>(
            IntStream.range(0, 500)
                .mapToObj(i -> (random.nextInt(20) > 0 ? "" : i % 2 == 0 ? "x" : "\ud800") + i)
                .toList());
    texts.set(250, "crash");
    try (Bridge small =
        Bridge.builder().workers(2).maxRecordsPerBatch(8).allocator(MEMORY).build()) {
      var outcomes = small.function(code.udf("once"), String.class, Integer.class).tryAll(texts);
      for (int i = 0; i < texts.size(); i++) {
        Outcome<String, Integer> outcome = outcomes.get(i);
        if (outcome.error() instanceof WorkerCrashException) {
          assertThat(i).isBetween(250 - 8, 250 + 8);
        } else if (texts.get(i).equals("" + i)) {
          assertThat(outcome.get()).isEqualTo(i);
        } else {
          assertThat(outcome.error().site().orElseThrow().firstRow()).isEqualTo(i);
        }
      }
      assertThat(outcomes.get(250).error()).isInstanceOf(WorkerCrashException.class);
    }
  }

  @Test
  void runsAsyncRowsSideBySide() {
    List<Long> fifty = LongStream.range(0, 50).boxed().toList();
    try (var meet = BRIDGE.function(CODE.udf("meet"), Long.class, String.class)) {
      var outcomes = meet.tryAll(fifty);
      assertThat(outcomes)
          .filteredOn(Outcome::failed)
          .extracting(Outcome::input)
          .containsExactly(0L);
      assertThat(outcomes.get(4).get()).isEqualTo("15");
    }
    Udf meet = CODE.udf("meet").returns("string");
    assertThatThrownBy(BRIDGE.from(fifty, Long.class).withColumn("y", meet, "value")::count)
        .hasMessageContainingAll("at row 0", "ZeroDivisionError");
    List<Long> good = fifty.stream().map(x -> x + 1).toList();
    assertThat(
            BRIDGE.from(good, Long.class).withColumn("value", meet, "value").toList(String.class))
        .isEqualTo(good.stream().map(x -> "" + 60 / x).toList());
  }

  @Test
  void servesACallInsideAStreamOnAPoolOfOne() {
    Udf add = CODE.udf("add").with(Argument.constant(1)).returns("long");
    Pipeline doubled =
        BRIDGE
            .from(List.of(1L, 2L), Long.class)
            .withColumn("value", CODE.udf("add").returns("long"), "value", "value");
    try (var next = BRIDGE.function(add, Long.class, Long.class);
        Stream<Long> rows = doubled.stream(Long.class)) {
      assertThat(rows.map(next).toList()).containsExactly(3L, 5L);
    }
  }
}
