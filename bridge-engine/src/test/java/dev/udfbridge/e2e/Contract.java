package dev.udfbridge.e2e;

import dev.udfbridge.Bridge;
import dev.udfbridge.Pipeline;
import dev.udfbridge.PythonModule;
import dev.udfbridge.Udf;
import dev.udfbridge.WorkerKind;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * What must hold on our worker and on the unmodified {@code pyspark.worker} alike. Batches are
 * tiny, so that a few dozen rows already spread over both workers.
 */
@ParameterizedClass(name = "{0} worker")
@EnumSource(WorkerKind.class)
abstract class Contract {
  static final int BATCH = 7;
  static final int WORKERS = 2;
  static Rig rig;

  @Parameter WorkerKind worker;

  /** The two kinds of batch function. A module has {@code NAME_pandas} and {@code NAME_pyarrow}. */
  enum Form {
    PANDAS,
    PYARROW;

    Udf of(PythonModule module, String name) {
      return module.udf(name + "_" + name().toLowerCase(Locale.ROOT));
    }
  }

  @BeforeParameterizedClassInvocation
  static void openBridge(WorkerKind kind) {
    rig = new Rig(Bridge.builder().worker(kind).workers(WORKERS).maxRecordsPerBatch(BATCH));
  }

  @AfterEach
  void checkMemory() {
    rig.assertNoMemoryIsHeld();
  }

  @AfterParameterizedClassInvocation
  static void closeBridge() {
    rig.close();
  }

  /** The names of the plan's nodes that call Python, last step first. */
  static List<String> crossings(Pipeline pipeline) {
    return pipeline
        .explain()
        .lines()
        .filter(line -> line.contains("eval type"))
        .map(line -> line.replaceFirst("^\\W*(\\w+).*", "$1"))
        .toList();
  }
}
