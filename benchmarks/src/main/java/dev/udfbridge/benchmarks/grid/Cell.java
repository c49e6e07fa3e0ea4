package dev.udfbridge.benchmarks.grid;

import dev.udfbridge.Mode;
import dev.udfbridge.PythonModule;
import dev.udfbridge.Serializer;
import dev.udfbridge.Step;
import dev.udfbridge.Udf;
import dev.udfbridge.Window;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A cell of race_cells.py, and the files that hold its input. */
record Cell(
    String source,
    List<String> inputs,
    String function,
    String mode,
    @Nullable String serializer,
    String returns,
    List<String> arguments,
    List<String> keys,
    List<Integer> frame) {
  private static final Set<String> WITH_OWN_COLUMNS =
      Set.of("map", "grouped-map", "cogrouped-map", "table");

  Udf udf(PythonModule module) {
    Udf udf = module.udf(function).mode(Mode.valueOf(constant(mode))).returns(returns);
    return serializer == null ? udf : udf.serializer(Serializer.valueOf(constant(serializer)));
  }

  Step step(PythonModule module) {
    Step step = Step.of(udf(module).on(arguments.toArray(String[]::new))).groupBy(keys);
    if (!frame.isEmpty()) {
      step = step.over(Window.orderedBy("id").rows(frame.get(0), frame.get(1)));
    }
    return WITH_OWN_COLUMNS.contains(mode) ? step : step.as("result");
  }

  /** The input as DuckDB names it, where that is a folder of Parquet files. */
  String parquet() {
    return "'" + inputs.get(0).replace("'", "''") + "/*.parquet'";
  }

  private static String constant(String name) {
    return name.toUpperCase(Locale.ROOT).replace('-', '_');
  }
}
