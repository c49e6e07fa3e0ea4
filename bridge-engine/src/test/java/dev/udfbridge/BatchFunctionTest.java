package dev.udfbridge;

import static dev.udfbridge.e2e.Rig.await;
import static dev.udfbridge.types.DataType.Simple.BIGINT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.udfbridge.e2e.Rig;
import dev.udfbridge.error.FunctionException;
import dev.udfbridge.error.WorkerCrashException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

class BatchFunctionTest {
  private static final PythonModule CODE =
      PythonModule.source(
          """
          import os
          def inverse(x: int, top: int = 60) -> int: return top // x
          def pid(x) -> int: return os.getpid()
          def running(batches):
              seen = 0
              for batch in batches:
                  seen += 1
                  yield batch * 0 + seen
          def greedy(batches): yield from list(batches)
          """);
  private static final BufferAllocator MEMORY = new RootAllocator();
  private static final Bridge BRIDGE =
      Bridge.builder().workers(1).maxRecordsPerBatch(3).allocator(MEMORY).build();

  @AfterAll
  static void close() {
    BRIDGE.close();
    MEMORY.close();
  }

  @Test
  void listsAndDescribesFunctions() {
    assertThat(BRIDGE.functionsIn(CODE).stream().map(Udf::name))
        .containsExactly("inverse", "pid", "running", "greedy");
    assertThat(BRIDGE.signatureOf(CODE.udf("inverse")))
        .isEqualTo(new Signature(Mode.ROW, Optional.of(BIGINT), List.of("x", "top"), 1));
  }

  @Test
  void answersBatchesOfAnySizeAndSurvivesAnError() {
    try (BatchFunction inverse = BRIDGE.batchFunction(CODE.udf("inverse"), List.of(BIGINT))) {
      assertThat(call(inverse, 1, 2, 3, 4, 5)).containsExactly(60L, 30L, 20L, 15L, 12L);
      assertThatThrownBy(() -> call(inverse, 1, 2, 3, 4, 0))
          .isInstanceOf(FunctionException.class)
          .hasMessageContaining("at row 4");
      assertThat(call(inverse)).isEmpty();
      assertThat(call(inverse, 6)).containsExactly(10L);
    }
  }

  @Test
  void keepsAnIteratorsStateAndServesOneThatReadsAhead() {
    try (BatchFunction running = iterator("running")) {
      assertThat(call(running, 7)).containsExactly(1L);
      assertThat(call(running, 7, 7)).containsExactly(2L, 2L);
    }
    try (BatchFunction greedy = iterator("greedy")) {
      assertThat(call(greedy, 1, 2)).containsExactly(1L, 2L);
      assertThat(call(greedy, 3)).containsExactly(3L);
    }
  }

  @Test
  void replacesAWorkerThatDiedBetweenCalls() {
    try (BatchFunction pid = BRIDGE.batchFunction(CODE.udf("pid"), List.of(BIGINT))) {
      await("a death that the next call does not see", () -> outlivesItsWorker(pid));
    }
  }

  /** A call that overtakes the news of the death is rightly told of a crash. */
  private static boolean outlivesItsWorker(BatchFunction pid) {
    long first = call(pid, 0).get(0);
    ProcessHandle.of(first).orElseThrow().destroyForcibly();
    Rig.awaitGone(first);
    Rig.pause(Duration.ofMillis(50));
    try {
      assertThat(call(pid, 0)).doesNotContain(first);
      return true;
    } catch (WorkerCrashException overtaken) {
      return false;
    }
  }

  private static BatchFunction iterator(String name) {
    return BRIDGE.batchFunction(
        CODE.udf(name).mode(Mode.ITERATOR).returns(BIGINT), List.of(BIGINT));
  }

  private static List<Long> call(BatchFunction function, long... values) {
    BigIntVector column = new BigIntVector("x", MEMORY);
    IntStream.range(0, values.length).forEach(i -> column.setSafe(i, values[i]));
    column.setValueCount(values.length);
    try (VectorSchemaRoot input = VectorSchemaRoot.of(column);
        VectorSchemaRoot result = function.apply(input)) {
      BigIntVector results = (BigIntVector) result.getVector(0);
      return IntStream.range(0, result.getRowCount()).mapToObj(results::getObject).toList();
    }
  }
}
