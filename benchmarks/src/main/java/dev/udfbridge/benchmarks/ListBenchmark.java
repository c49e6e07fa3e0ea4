package dev.udfbridge.benchmarks;

import dev.udfbridge.Bridge;
import dev.udfbridge.CallOptions;
import dev.udfbridge.PythonEnvironment;
import dev.udfbridge.PythonModule;
import dev.udfbridge.Udf;
import dev.udfbridge.UdfFunction;
import dev.udfbridge.engine.env.Programs;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import pemja.core.PythonInterpreter;
import pemja.core.PythonInterpreterConfig;

/**
 * A list through a row function, in nanoseconds a row: on two workers, and in Pemja at one call a
 * row. Pemja needs {@code pip install pemja==0.5.6} in the active Python.
 */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(ListBenchmark.ROWS)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 4, time = 1)
@Fork(1)
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH sets the parameter and calls each setUp.
public class ListBenchmark {
  static final int ROWS = 100_000;

  private static final String CODE =
      """
      def plus_one(x):
          return x + 1

      def mask_email(email):
          name, _, domain = email.partition("@")
          return name[:1] + "***@" + domain
      """;

  @Param({"plus_one", "mask_email"})
  public String function;

  private List<Object> inputs;

  @Setup
  public void setUp() {
    boolean numbers = function.equals("plus_one");
    inputs =
        LongStream.range(0, ROWS)
            .<Object>mapToObj(i -> numbers ? (Object) i : "user" + i + "@example.com")
            .toList();
  }

  @State(Scope.Thread)
  public static class Workers {
    private Bridge bridge;
    private UdfFunction<Object, Object> function;

    @Setup
    @SuppressWarnings("unchecked") // Each function gives the type that it takes.
    public void setUp(ListBenchmark job) {
      bridge = Bridge.builder().workers(2).build();
      Class<Object> type = (Class<Object>) job.inputs.get(0).getClass();
      Udf udf = PythonModule.source(CODE).udf(job.function);
      function = bridge.function(udf, type, type, CallOptions.defaults().warmedUp());
    }

    @TearDown
    public void tearDown() {
      bridge.close();
    }
  }

  @State(Scope.Thread)
  public static class Embedded {
    private PythonInterpreter python;

    @Setup
    public void setUp() {
      String interpreter = PythonEnvironment.active().map(Object::toString).orElse("python3");
      String script = "import sysconfig; print(sysconfig.get_path('platlib'))";
      String packages = Programs.run(List.of(interpreter, "-c", script), "Name a working Python.");
      python =
          new PythonInterpreter(
              PythonInterpreterConfig.newBuilder()
                  .setPythonExec(interpreter)
                  .addPythonPaths(packages)
                  .build());
      python.exec(CODE);
    }

    @TearDown
    public void tearDown() {
      python.close();
    }
  }

  @Benchmark
  public List<Object> bridge(Workers workers) {
    return workers.function.applyAll(inputs);
  }

  @Benchmark
  public List<Object> pemja(Embedded embedded) {
    List<Object> results = new ArrayList<>(ROWS);
    for (Object input : inputs) {
      results.add(embedded.python.invoke(function, input));
    }
    return results;
  }
}
