package dev.udfbridge.benchmarks;

import dev.udfbridge.Bridge;
import dev.udfbridge.CallOptions;
import dev.udfbridge.PythonEnvironment;
import dev.udfbridge.PythonModule;
import dev.udfbridge.Udf;
import dev.udfbridge.UdfFunction;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Threads;
import org.openjdk.jmh.annotations.Warmup;

/** Single calls on two warm workers, beside the bare round trip that they cannot beat. */
@BenchmarkMode(Mode.Throughput)
@OutputTimeUnit(TimeUnit.SECONDS)
@Warmup(iterations = 4, time = 1)
@Measurement(iterations = 5, time = 1)
@Fork(1)
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init") // JMH calls setUp.
public class CallBenchmark {
  private Bridge bridge;
  private UdfFunction<Long, Long> plusOne;
  private BareEcho echo;

  @Setup
  public void setUp() throws IOException {
    bridge = Bridge.builder().workers(2).build();
    Udf udf = PythonModule.source("def plus_one(x): return x + 1").udf("plus_one");
    plusOne = bridge.function(udf, Long.class, Long.class, CallOptions.defaults().warmedUp());
    echo = new BareEcho(PythonEnvironment.active().map(Object::toString).orElse("python3"));
  }

  @TearDown
  public void tearDown() {
    echo.close();
    bridge.close();
  }

  @Benchmark
  public long bareRoundTrip() throws InterruptedException {
    return echo.echo(41);
  }

  @Benchmark
  public @Nullable Long oneThread() {
    return plusOne.apply(41L);
  }

  @Benchmark
  @Threads(32)
  public @Nullable Long thirtyTwoThreads() {
    return plusOne.apply(41L);
  }
}
