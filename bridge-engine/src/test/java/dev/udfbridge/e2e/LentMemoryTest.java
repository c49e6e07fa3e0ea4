package dev.udfbridge.e2e;

import static dev.udfbridge.e2e.Rows.column;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.udfbridge.Bridge;
import dev.udfbridge.Pipeline;
import dev.udfbridge.PythonModule;
import dev.udfbridge.WorkerKind;
import dev.udfbridge.arrow.ArrowEncoder;
import dev.udfbridge.core.vector.ArrowSources;
import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.core.vector.BatchSource;
import dev.udfbridge.e2e.RandomData.Reach;
import dev.udfbridge.error.FunctionException;
import dev.udfbridge.error.FunctionTimeoutException;
import dev.udfbridge.error.WorkerCrashException;
import dev.udfbridge.types.DataType;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Under {@code --add-opens}, sockets send large Arrow batches from the vectors' own memory. */
@Tag("add-opens")
class LentMemoryTest {
  private static final String FILLER = "x".repeat(1 << 16);
  private static final PythonModule CODE =
      PythonModule.source(
          """
          import os, time

          def same(text: str) -> str:
              return text

          def plus_one(x: int) -> int:
              return x + 1

          def raises(text: str) -> str:
              raise ValueError

          def exits(text: str) -> str:
              os._exit(3)

          def hangs(text: str) -> str:
              time.sleep(600)

          def hangs_later(text: str) -> str:
              return text if int(text[:3]) < 32 else time.sleep(600)
          """);

  /** Far more than a socket holds, so that some of it is still lent when a job ends early. */
  private static final List<String> TEXTS =
      IntStream.range(0, 500).mapToObj(row -> "%03d%s".formatted(row, FILLER)).toList();

  private static Pipeline through(String function, Rig rig) {
    return rig.bridge
        .fromRows("text string", TEXTS.stream().map(Rows::row).toList())
        .withColumn("text", CODE.udf(function));
  }

  @Test
  void aViewHasTheBytesOfACopy() {
    try (Rig rig = new Rig(Bridge.builder())) {
      for (long seed : new Random(1).longs(100).toArray()) {
        RandomData data = new RandomData(seed, Reach.ALL);
        DataType type = data.type(3);
        var rows = Stream.generate(() -> Rows.row(data.cell(type), FILLER)).limit(1 + (seed & 15));
        Pipeline input = rig.bridge.fromRows("v " + type + ", filler string", rows.toList());
        try (BatchSource source = ArrowSources.of(input.toArrow(), rig.bridge.allocator());
            Batch batch = source.next()) {
          ArrowEncoder encoder = new ArrowEncoder(source.schema(), (seed & 16) == 0);
          ByteBuf copy = Unpooled.buffer();
          encoder.write(batch, copy);
          ByteBuf view = encoder.view(batch);
          assertThat(ByteBufUtil.getBytes(view))
              .as("%s, seed %d", type, seed)
              .isEqualTo(ByteBufUtil.getBytes(copy));
          view.release();
        }
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void valuesComeBack(WorkerKind worker) {
    try (Rig rig = new Rig(Bridge.builder().workers(2).worker(worker))) {
      assertThat(column(through("same", rig), "text").equals(TEXTS)).isTrue();
      rig.assertNoMemoryIsHeld();
    }
  }

  @Test
  void aFailedJobTakesItsMemoryBack() {
    try (Rig rig = new Rig(Bridge.builder().workers(2).timeout(Duration.ofSeconds(1)))) {
      Map.of(
              "raises", FunctionException.class,
              "exits", WorkerCrashException.class,
              "hangs", FunctionTimeoutException.class)
          .forEach(
              (function, failure) -> {
                assertThatThrownBy(through(function, rig)::count).isInstanceOf(failure);
                rig.assertRecovered(CODE);
              });
    }
  }

  @Test
  void aDroppedJobTakesItsMemoryBack() {
    try (Rig rig = new Rig(Bridge.builder().workers(1).maxRecordsPerBatch(16))) {
      try (Stream<String> texts = through("hangs_later", rig).stream(String.class)) {
        assertThat(texts.findFirst()).contains(TEXTS.get(0));
      }
      rig.assertRecovered(CODE);
    }
  }
}
