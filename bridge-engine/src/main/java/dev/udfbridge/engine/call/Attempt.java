package dev.udfbridge.engine.call;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.udfbridge.Mode;
import dev.udfbridge.core.pool.Autopsy;
import dev.udfbridge.core.value.CellReader;
import dev.udfbridge.core.value.Cells;
import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.core.vector.Gather;
import dev.udfbridge.engine.run.OpenTask;
import dev.udfbridge.error.BridgeException;
import dev.udfbridge.error.FunctionException;
import dev.udfbridge.error.Site;
import dev.udfbridge.error.ValueException;
import dev.udfbridge.types.DataType;
import java.util.HashMap;
import java.util.Map;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;

/**
 * Runs a batch so that each row gets a value or an error. Only a worker's death, or a failure to
 * start, is thrown.
 *
 * @param repeats whether the function may be called again on the halves of a batch that it fails on
 */
record Attempt(
    CallPlan plan,
    OpenTask task,
    OpenTask.Patience patience,
    boolean repeats,
    BufferAllocator allocator) {

  private static final ObjectMapper JSON = new ObjectMapper();

  /** Takes what becomes of the rows, in order. Rows are numbered as the caller numbered them. */
  interface Sink {
    /** Borrows the results of the rows from {@code first} on, in the plan's columns. */
    void answered(long first, Batch results);

    void failed(long first, int rows, BridgeException error);
  }

  /** Borrows {@code arguments}. */
  void run(Batch arguments, long first, Sink sink) {
    int rows = arguments.rows();
    if (rows > 1 && arguments.bytes() > plan.task().limit().bytes()) {
      inHalves(arguments, first, sink);
      return;
    }
    Batch results;
    try {
      results = task.call(arguments, first, patience);
    } catch (OpenTask.Unsent unsent) {
      settle(arguments, first, sink, true, unsent.misfit());
      return;
    } catch (FunctionException | ValueException e) {
      settle(arguments, first, sink, repeats && plan.function().mode() == Mode.SCALAR, e);
      return;
    }
    try (results) {
      sink.answered(first, results);
    }
  }

  private void settle(Batch arguments, long first, Sink sink, boolean again, BridgeException e) {
    if (again && arguments.rows() > 1) {
      inHalves(arguments, first, sink);
    } else {
      sink.failed(first, arguments.rows(), e);
    }
  }

  private void inHalves(Batch arguments, long first, Sink sink) {
    int half = arguments.rows() / 2;
    try (Batch left = Gather.slice(plan.arguments(), arguments, 0, half, allocator)) {
      run(left, first, sink);
    }
    int rest = arguments.rows() - half;
    try (Batch right = Gather.slice(plan.arguments(), arguments, half, rest, allocator)) {
      run(right, first + half, sink);
    }
  }

  /**
   * The errors in a batch that ends with a plan's results, by their index. Each names the row
   * {@code first} plus that index.
   */
  static Map<Integer, BridgeException> errorsIn(CallPlan plan, Batch results, long first) {
    FieldVector last = results.vector(results.width() - 1);
    if (!plan.guarded() || last.getNullCount() == results.rows()) {
      return Map.of();
    }
    CellReader texts = Cells.reader(last, DataType.Simple.STRING);
    Map<Integer, BridgeException> errors = new HashMap<>();
    for (int i = 0; i < results.rows(); i++) {
      if (!texts.isNull(i)) {
        errors.put(i, parse((String) texts.getValue(i), plan.site().atRows(first + i, 1)));
      }
    }
    return errors;
  }

  private static BridgeException parse(String text, Site site) {
    try {
      JsonNode error = JSON.readTree(text);
      return error.has("problem")
          ? new ValueException(site, error.get("problem").asText())
          : new FunctionException(
              site, error.path("type").asText(), error.path("traceback").asText());
    } catch (JsonProcessingException e) {
      return Autopsy.garbled(site, "a row's error is no JSON");
    }
  }
}
