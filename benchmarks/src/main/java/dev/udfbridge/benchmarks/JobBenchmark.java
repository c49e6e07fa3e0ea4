package dev.udfbridge.benchmarks;

import dev.udfbridge.Bridge;
import dev.udfbridge.Pipeline;
import dev.udfbridge.PythonModule;
import dev.udfbridge.Serializer;
import dev.udfbridge.Table;
import dev.udfbridge.Udf;
import java.util.concurrent.TimeUnit;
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

/** Whole jobs that add one to a bigint, on warm workers, in nanoseconds a row. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(JobBenchmark.ROWS)
@Warmup(iterations = 3, time = 2)
@Measurement(iterations = 5, time = 2)
@Fork(1)
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls setUp.
public class JobBenchmark {
  static final int ROWS = 1_000_000;

  private static final PythonModule CODE =
      PythonModule.source(
          """
          import pandas as pd
          import pyarrow as pa
          import pyarrow.compute as pc

          def on_value(value: int) -> int:
              return value + 1

          def on_series(value: pd.Series) -> pd.Series:
              return value + 1

          def on_array(value: pa.Array) -> pa.Array:
              return pc.add(value, 1)
          """);

  /** The ways to write the one function. */
  public enum Style {
    ROW_PICKLE,
    ROW_ARROW,
    PANDAS,
    PYARROW
  }

  @Param public Style style;

  @Param({"100", "1000", "10000", "100000"})
  public int batchRows;

  private Bridge bridge;
  private Table input;
  private Pipeline job;

  @Setup
  public void setUp() {
    bridge = Bridge.builder().maxRecordsPerBatch(batchRows).build();
    input = bridge.fromRows(Sample.BIGINT.columns(), Sample.BIGINT.rows(ROWS)).toTable();
    Udf addOne = function().returns(Sample.BIGINT.type());
    bridge.warmUp(addOne);
    job = bridge.from(input).withColumn("result", addOne);
  }

  @Benchmark
  public long run() {
    return job.count();
  }

  @TearDown
  public void tearDown() {
    input.close();
    bridge.close();
  }

  private Udf function() {
    return switch (style) {
      case ROW_PICKLE -> CODE.udf("on_value").serializer(Serializer.PICKLE);
      case ROW_ARROW -> CODE.udf("on_value").serializer(Serializer.ARROW);
      case PANDAS -> CODE.udf("on_series");
      case PYARROW -> CODE.udf("on_array");
    };
  }
}
