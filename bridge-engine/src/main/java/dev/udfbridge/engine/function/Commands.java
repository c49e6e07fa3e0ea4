package dev.udfbridge.engine.function;

import dev.udfbridge.Mode;
import dev.udfbridge.PandasTypes;
import dev.udfbridge.core.process.Workspace;
import dev.udfbridge.core.protocol.Init;
import dev.udfbridge.core.schema.ArrowFields;
import dev.udfbridge.core.schema.SparkJson;
import dev.udfbridge.engine.config.Settings;
import dev.udfbridge.engine.run.EvalType;
import dev.udfbridge.engine.run.EvalType.Container;
import dev.udfbridge.engine.run.EvalType.Trait;
import dev.udfbridge.engine.run.Task;
import dev.udfbridge.pickle.PickledCall;
import dev.udfbridge.types.DataType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** Writes what workers are told: the pickles that load functions, and the init that holds them. */
public final class Commands {
  static final String MODULE = "udfbridge._worker.command";

  /** The runner conf under which a row function's results are followed by a column of errors. */
  public static final String OUTCOMES = "udfbridge.outcomes";

  private static final String STOCK_MODULE = "udfbridge._worker.stock";

  /** A function with its arguments as the worker gets them, and the field of its result. */
  public record Call(Bound function, List<Init.Argument> arguments, String result) {}

  public final Launches launches;

  private final Settings settings;
  private final Workspace workspace;

  Commands(Settings settings, Workspace workspace) {
    this.settings = settings;
    this.workspace = workspace;
    this.launches = new Launches(settings);
  }

  /** The task that runs these functions, all of one module and eval type, on these inputs. */
  public Task running(List<Call> calls, List<DataType.Struct> inputs, Map<String, String> conf) {
    Bound first = calls.get(0).function;
    EvalType type = first.type();
    List<Init.Function> functions =
        calls.stream()
            .map(call -> new Init.Function(call.arguments, command(call, inputs)))
            .toList();
    Init.Work work =
        type.has(Trait.TABLE)
            ? new Init.TableFunction(functions.get(0), SparkJson.of(first.returns()), first.name())
            : new Init.Functions(functions);
    List<Field> results =
        type.returnsTable()
            ? ArrowFields.of((DataType.Struct) first.returns(), settings.zone())
            : calls.stream()
                .map(call -> ArrowFields.of(call.result, call.function.returns(), settings.zone()))
                .toList();
    if (conf.containsKey(OUTCOMES)) {
      Field errors = ArrowFields.of("error", DataType.Simple.STRING, settings.zone());
      results = ArrowFields.concat(results, List.of(errors));
    }
    return new Task(
        launches.of(first.udf().module()),
        type,
        init(first.udf(), type, work, inputs, profiling(conf)),
        calls.stream().map(call -> call.function.name()).toList(),
        results,
        settings.batch(),
        settings.timeout());
  }

  /** A task that answers each row, which has no columns, with the answer to {@code question}. */
  Task asking(UdfSpec udf, PickledCall question) {
    EvalType type = EvalType.of(Mode.ROW.toString(), Container.PICKLED_ROWS, false);
    byte[] command = forWorker(question, type, List.of());
    Init.Work work = new Init.Functions(List.of(new Init.Function(List.of(), command)));
    return new Task(
        launches.of(udf.module()),
        type,
        init(udf, type, work, List.of(new DataType.Struct(List.of())), Map.of()),
        List.of(udf.name()),
        List.of(ArrowFields.of("description", DataType.Simple.STRING, settings.zone())),
        settings.batch().withRows(1),
        null);
  }

  PickledCall listing(UdfSpec any) {
    return PickledCall.of(MODULE, "functions", code(any));
  }

  PickledCall question(UdfSpec udf) {
    return PickledCall.of(
        MODULE,
        "describe",
        code(udf),
        udf.mode() == null ? null : udf.mode().toString(),
        udf.serializer() == null ? null : udf.serializer().name().toLowerCase(Locale.ROOT));
  }

  private byte[] command(Call call, List<DataType.Struct> inputs) {
    Bound function = call.function;
    EvalType type = function.type();
    Map<String, Object> spec =
        Map.of(
            "code", code(function.udf()),
            "returns", SparkJson.of(function.returns()),
            "constants", function.constants(),
            "table", type.has(Trait.TABLE),
            "frames", type.has(Trait.KEY_LAYOUT) ? inputs.size() : 0);
    List<@Nullable Object[]> pickledTypes = new ArrayList<>();
    if (settings.stock() && type.isPickled()) {
      for (Init.Argument argument : call.arguments) {
        DataType column = inputs.get(0).members().get(argument.column()).type();
        pickledTypes.add(new @Nullable Object[] {argument.keyword(), SparkJson.of(column)});
      }
    }
    return forWorker(PickledCall.of(MODULE, "load", spec), type, pickledTypes);
  }

  private byte[] forWorker(PickledCall command, EvalType type, List<?> pickledTypes) {
    String adapter = type.has(Trait.TABLE) ? "table" : "function";
    return (settings.stock()
            ? PickledCall.of(STOCK_MODULE, adapter, command, pickledTypes)
            : command)
        .toBytes();
  }

  private Map<String, @Nullable Object> code(UdfSpec udf) {
    Map<String, @Nullable Object> code = new HashMap<>(udf.module().locate(workspace));
    code.put("name", udf.name());
    code.put("factory", udf.factoryArguments());
    return code;
  }

  private Map<String, String> profiling(Map<String, String> conf) {
    Map<String, String> all = new HashMap<>(conf);
    if (settings.profile() != null) {
      all.put("udfbridge.profile", settings.profile().toString());
    }
    return all;
  }

  private Init init(
      UdfSpec udf,
      EvalType type,
      Init.Work work,
      List<DataType.Struct> inputs,
      Map<String, String> conf) {
    Map<String, String> runner = new HashMap<>(conf);
    Map<String, String> eval = new HashMap<>(Map.of("input_type", SparkJson.of(inputs.get(0))));
    runner.put("spark.sql.session.timeZone", settings.zone());
    if (settings.stock()) {
      boolean exact = settings.pandasTypes() == PandasTypes.EXACT;
      runner.put("spark.sql.execution.pandas.convertToArrowArraySafely", "true");
      runner.put("spark.sql.execution.pythonUDF.pandas.preferIntExtensionDtype", "" + exact);
    } else {
      runner.put("udfbridge.pandasTypes", settings.pandasTypes().name().toLowerCase(Locale.ROOT));
      if (inputs.size() > 1) {
        eval.put("udfbridge.rightInputType", SparkJson.of(inputs.get(1)));
      }
    }
    String folder = workspace.library().toString();
    return new Init(launches.pythonVersion(udf.module()), folder, type.code(), runner, eval, work);
  }
}
