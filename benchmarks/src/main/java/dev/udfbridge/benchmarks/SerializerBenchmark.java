package dev.udfbridge.benchmarks;

import dev.udfbridge.Bridge;
import dev.udfbridge.PythonModule;
import dev.udfbridge.Serializer;
import dev.udfbridge.Udf;
import dev.udfbridge.arrow.ArrowDecoder;
import dev.udfbridge.arrow.ArrowEncoder;
import dev.udfbridge.core.protocol.InputEncoder;
import dev.udfbridge.core.protocol.OutputDecoder;
import dev.udfbridge.core.protocol.Reply;
import dev.udfbridge.core.protocol.ReplyDecoder;
import dev.udfbridge.core.value.JavaRows;
import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.core.vector.BatchLimit;
import dev.udfbridge.core.vector.BatchSource;
import dev.udfbridge.pickle.PickleDecoder;
import dev.udfbridge.pickle.PickleEncoder;
import dev.udfbridge.types.DataType;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.types.pojo.Field;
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

/**
 * The Java half of each serializer, in nanoseconds a row: vectors to bytes, and bytes to vectors.
 */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(SerializerBenchmark.ROWS)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 1)
@Fork(1)
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls setUp.
public class SerializerBenchmark {
  static final int ROWS = 10_000;

  @Param public Serializer serializer;
  @Param public Sample sample;

  private final BufferAllocator allocator = new RootAllocator();
  private final ByteBuf out = Unpooled.directBuffer();
  private final List<Reply.Output> outputs = new ArrayList<>();
  private Batch batch;
  private InputEncoder encoder;
  private OutputDecoder decoder;

  @Setup
  public void setUp() {
    var rows = sample.rows(ROWS);
    var columns = (DataType.Struct) DataType.parse(sample.columns());
    var limit = BatchLimit.DEFAULT.withRows(ROWS);
    try (BatchSource source = JavaRows.rows(rows.iterator(), columns, limit, "UTC", allocator)) {
      batch = Objects.requireNonNull(source.next());
      chooseCodecs(source.schema());
    }
    keepOutputs(echoedByPython(rows));
    if (serializer == Serializer.ARROW) {
      Reply.Output schema = outputs.remove(0);
      decoder.decode(schema);
      Reply.discard(schema);
    }
    if (batch.rows() != ROWS || decode() != ROWS) {
      throw new IllegalStateException("The scores are for " + ROWS + " rows, and some are missing");
    }
  }

  @Benchmark
  public ByteBuf encode() {
    encoder.write(batch, out.clear());
    return out;
  }

  /** A worker may answer one batch in several pieces. */
  @Benchmark
  public int decode() {
    int rows = 0;
    for (Reply.Output output : outputs) {
      try (Batch decoded = Objects.requireNonNull(decoder.decode(output))) {
        rows += decoded.rows();
      }
    }
    return rows;
  }

  @TearDown
  public void tearDown() {
    outputs.forEach(Reply::discard);
    out.release();
    batch.close();
    allocator.close();
  }

  private void chooseCodecs(List<Field> fields) {
    if (serializer == Serializer.ARROW) {
      encoder = new ArrowEncoder(fields, false);
      decoder = new ArrowDecoder(fields, false, allocator);
    } else {
      encoder = new PickleEncoder(List.of(sample.type()), true);
      decoder = new PickleDecoder(fields, PickleDecoder.Shape.COLUMNS, allocator);
    }
  }

  /** A real worker's bytes: Python's pickles differ from ours, and it is they that get decoded. */
  private byte[] echoedByPython(List<List<Object>> rows) {
    Udf echo =
        PythonModule.source("def echo(value): return value")
            .udf("echo")
            .returns(sample.type())
            .serializer(serializer);
    var wire = new ByteArrayOutputStream();
    try (Bridge bridge = Bridge.builder().workers(1).maxRecordsPerBatch(ROWS).build()) {
      bridge
          .fromRows(sample.columns(), rows)
          .withColumn("result", echo)
          .onWire(
              (worker, toWorker, bytes) -> {
                if (!toWorker) {
                  wire.writeBytes(bytes);
                }
              })
          .count();
    }
    return wire.toByteArray();
  }

  private void keepOutputs(byte[] wire) {
    try (var replies = new ReplyDecoder(true, this::keep)) {
      replies.feed(Unpooled.directBuffer(wire.length).writeBytes(wire));
    }
  }

  private void keep(Reply reply) {
    if (reply instanceof Reply.Output output) {
      outputs.add(output);
    }
  }
}
