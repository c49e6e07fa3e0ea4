package dev.udfbridge.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.udfbridge.Argument;
import dev.udfbridge.Bridge;
import dev.udfbridge.BridgeBuilder;
import dev.udfbridge.Pipeline;
import dev.udfbridge.PythonModule;
import dev.udfbridge.Serializer;
import dev.udfbridge.Udf;
import dev.udfbridge.error.BridgeException;
import dev.udfbridge.error.FunctionException;
import dev.udfbridge.error.FunctionTimeoutException;
import dev.udfbridge.error.SetupException;
import dev.udfbridge.error.Site;
import dev.udfbridge.error.ValueException;
import dev.udfbridge.error.WorkerCrashException;
import dev.udfbridge.types.Row;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each way for a function to fail: its class, its place, its evidence, and what it leaves. */
class FailureTest {
  private static final Duration TIMEOUT = Duration.ofSeconds(3);
  private static final int BATCH = 10;
  private static final int BAD_ROW = 37;
  private static final String SOURCE =
      """
      import ctypes, os, pathlib, resource, signal, stat, subprocess, sys, time

      resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

      def raises():
          raise KeyError("no such shop")

      def exits():
          sys.exit(4)

      def runs_out_of_memory():
          raise MemoryError

      def overflows():
          return 2**40

      def has_a_fraction():
          return 3.5

      def leave_a_child():
          child = subprocess.Popen(["sleep", "600"])
          pathlib.Path(__file__).with_name("pids").write_text(f"{os.getpid()} {child.pid}")

      def segfaults():
          leave_a_child()
          print("my last words")
          ctypes.string_at(0)

      def ends_itself():
          leave_a_child()
          os._exit(7)

      def is_killed():
          leave_a_child()
          os.kill(os.getpid(), signal.SIGKILL)

      def writes_garbage():
          leave_a_child()
          for fd in range(3, 64):
              if os.path.exists(f"/dev/fd/{fd}") and stat.S_ISSOCK(os.fstat(fd).st_mode):
                  os.write(fd, b"\\x7f\\xff\\xff\\xffgarbage")
          time.sleep(600)

      def ignores_signals():
          leave_a_child()
          for number in (signal.SIGINT, signal.SIGTERM, signal.SIGALRM):
              signal.signal(number, signal.SIG_IGN)
          ctypes.PyDLL(None).sleep(600)
          ctypes.PyDLL(None).sleep(600)

      def plus_one(x) -> int:
          return x + 1

      def on_row(x, how):
          return globals()[how]() if x == 37 else x

      def on_group(frame: "pd.DataFrame", *, how) -> "pd.DataFrame":
          return frame.assign(x=[on_row(x, how) for x in frame["x"]])

      def slow_group(x: "pd.Series") -> int:
          time.sleep(0.1)
          return 1

      def too_short(x: "pd.Series") -> "pd.Series":
          return x[1:]

      def reordered(x: "pd.Series") -> "pd.Series":
          return x.sort_values(ascending=False)

      def megabyte(x) -> bytes:
          return bytes(1 << 20)
      """;

  @TempDir static Path folder;
  private static PythonModule code;
  private static Rig rig;

  /** {@code how} names the Python function that fails. */
  record Case(String how, Class<? extends BridgeException> type, List<String> evidence) {
    Case(String how, Class<? extends BridgeException> type, String... evidence) {
      this(how, type, List.of(evidence));
    }

    boolean endsTheWorker() {
      return type == WorkerCrashException.class || type == FunctionTimeoutException.class;
    }

    @Override
    public String toString() {
      return how;
    }
  }

  static List<Case> cases() {
    return List.of(
        new Case("raises", FunctionException.class, "KeyError", "no such shop", "in raises"),
        new Case("exits", FunctionException.class, "SystemExit"),
        new Case("runs_out_of_memory", FunctionException.class, "MemoryError"),
        new Case("overflows", ValueException.class, "1099511627776", "int"),
        new Case("has_a_fraction", ValueException.class, "3.5", "float"),
        new Case("segfaults", WorkerCrashException.class, "SIGSEGV", "in segfaults", "last words"),
        new Case("ends_itself", WorkerCrashException.class, "exit code 7"),
        new Case("is_killed", WorkerCrashException.class, "SIGKILL"),
        new Case("writes_garbage", WorkerCrashException.class, "broke the protocol"),
        new Case("ignores_signals", FunctionTimeoutException.class, "3 s", "in ignores_signals"));
  }

  static Stream<Arguments> casesAndSerializers() {
    return cases().stream()
        .flatMap(c -> Stream.of(Serializer.values()).map(serializer -> arguments(c, serializer)));
  }

  @BeforeAll
  static void open() throws IOException {
    code = PythonModule.file(Files.writeString(folder.resolve("failing.py"), SOURCE));
    rig = new Rig(options());
  }

  private static BridgeBuilder options() {
    return Bridge.builder().workers(2).maxRecordsPerBatch(BATCH);
  }

  @AfterEach
  void checkRecovery() {
    rig.assertRecovered(code);
  }

  @AfterAll
  static void close() {
    rig.close();
  }

  @ParameterizedTest
  @MethodSource("casesAndSerializers")
  void aRowFunctionFailsAtItsRow(Case failure, Serializer serializer) throws IOException {
    Udf udf = failing("on_row", failure).returns("int").serializer(serializer);
    Site site = siteOf(failure, rows -> rows.withColumn("y", udf));
    assertThat(List.of(site.function(), site.mode())).containsExactly("on_row", "row");
    // A dead worker cannot name its row, so then the batch is named.
    assertThat(List.of(site.firstRow(), site.rows()))
        .isEqualTo(failure.endsTheWorker() ? List.of(30L, 10L) : List.of((long) BAD_ROW, 1L));
  }

  @ParameterizedTest
  @MethodSource("cases")
  void aGroupedFunctionFailsAtItsKeyThoughGroupsTravelPacked(Case failure) throws IOException {
    Udf udf = failing("on_group", failure).returns("x int");
    Site site = siteOf(failure, rows -> rows.groupBy("x").apply(udf));
    assertThat(List.of(site.function(), site.mode(), site.group()))
        .containsExactly("on_group", "grouped-map", "x=" + BAD_ROW);
  }

  private static Udf failing(String name, Case failure) {
    return code.udf(name).with(Argument.constant(failure.how).named("how"));
  }

  /** Only the case that needs a timeout has one, so that a slow machine cannot fail the others. */
  private static Site siteOf(Case failure, UnaryOperator<Pipeline> step) throws IOException {
    if (failure.type != FunctionTimeoutException.class) {
      return siteOf(failure, step.apply(rig.range(200)));
    }
    try (Rig timed = new Rig(options().timeout(TIMEOUT))) {
      Site site = siteOf(failure, step.apply(timed.range(200)));
      timed.assertRecovered(code);
      return site;
    }
  }

  private static Site siteOf(Case failure, Pipeline pipeline) throws IOException {
    BridgeException thrown = catchThrowableOfType(failure.type, pipeline::count);
    assertThat(thrown)
        .hasMessageContainingAll(failure.evidence.toArray(String[]::new))
        .hasMessageNotContaining("/udfbridge/_");
    if (failure.endsTheWorker()) {
      Path pids = folder.resolve("pids");
      Stream.of(Files.readString(pids).split(" ")).map(Long::valueOf).forEach(Rig::awaitGone);
      Files.delete(pids);
    }
    return thrown.site().orElseThrow();
  }

  @Test
  void ofSeveralFunctionsInACrossingTheGuiltyOneIsNamed() {
    Udf guilty = failing("on_row", cases().get(0)).returns("int");
    Pipeline pipeline = rig.range(50).withColumn("a", code.udf("plus_one")).withColumn("b", guilty);
    assertThat(catchThrowableOfType(FunctionException.class, pipeline::count).site())
        .contains(new Site("on_row", "row").atRows(BAD_ROW, 1));
  }

  @ParameterizedTest
  @ValueSource(strings = {"too_short", "reordered"})
  void aScalarResultMustMatchItsRows(String name) {
    assertThatThrownBy(rig.range(5).withColumn("y", code.udf(name).returns("long"))::count)
        .isInstanceOf(ValueException.class)
        .hasMessageContainingAll(name, "scalar mode");
  }

  @Test
  void theTimeoutIsForEachGroupAndNotForTheirBatch() {
    int groups = 35;
    try (Rig packing = new Rig(Bridge.builder().workers(1).timeout(TIMEOUT))) {
      Pipeline slow =
          packing.range(groups).groupBy("x").aggregate("n", code.udf("slow_group"), "x");
      assertThat(slow.count()).isEqualTo(groups);
    }
  }

  @Test
  void theTimeoutDoesNotRunWhileASlowReaderHoldsTheWorkersBack() {
    try (Rig timed = new Rig(options().timeout(TIMEOUT));
        Stream<Row> rows =
            timed.range(100).withColumn("y", code.udf("megabyte")).stream(Row.class)) {
      Iterator<Row> reader = rows.iterator();
      Object last = reader.next().get("x");
      Rig.pause(TIMEOUT.plusSeconds(1));
      while (reader.hasNext()) {
        last = reader.next().get("x");
      }
      assertThat(last).isEqualTo(99L);
    }
  }

  @Test
  void aJobThatCannotStartSaysWhy() {
    assertCannotStart(code.udf("plus_two"), "plus_two");
    assertCannotStart(code.udf("plus_one").on("z"), "z");
    assertCannotStart(code.udf("plus_one").on("x", "x"), "2 arguments");
    assertCannotStart(code.udf("on_row").on("x", "x"), "return type");
    assertCannotStart(code.udf("slow_group"), "grouped-agg");
    assertCannotStart(PythonModule.source("def f(:").udf("f"), "SyntaxError");
    assertCannotStart(PythonModule.source("import not_installed").udf("f"), "not_installed");
  }

  private static void assertCannotStart(Udf udf, String cause) {
    assertThatThrownBy(() -> rig.range(1).withColumn("y", udf).count())
        .isInstanceOf(SetupException.class)
        .hasMessageContaining(cause);
  }
}
