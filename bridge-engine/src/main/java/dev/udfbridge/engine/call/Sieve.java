package dev.udfbridge.engine.call;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.udfbridge.Mode;
import dev.udfbridge.core.schema.ArrowFields;
import dev.udfbridge.core.schema.ColumnNames;
import dev.udfbridge.core.value.CellWriter;
import dev.udfbridge.core.value.Cells;
import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.core.vector.BatchSource;
import dev.udfbridge.core.vector.Gather;
import dev.udfbridge.core.vector.Normalizer;
import dev.udfbridge.core.vector.Rebatcher;
import dev.udfbridge.core.vector.Spans;
import dev.udfbridge.engine.function.Wire;
import dev.udfbridge.engine.plan.Node;
import dev.udfbridge.engine.run.Batches;
import dev.udfbridge.engine.run.Crossing;
import dev.udfbridge.engine.run.Job;
import dev.udfbridge.engine.run.OpenTask;
import dev.udfbridge.error.BridgeException;
import dev.udfbridge.error.FunctionException;
import dev.udfbridge.error.SetupException;
import dev.udfbridge.error.ValueException;
import dev.udfbridge.types.DataType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** A step that adds a function's result to each row, and sets aside the rows that it fails on. */
public final class Sieve implements BatchSource {
  /** Rows with their result as the column after the input's, and the errors among them by index. */
  private record Tried(Batch rows, Map<Integer, BridgeException> errors) {}

  private record Setting(CallPlan plan, List<Field> input, Consumer<VectorSchemaRoot> rejects) {}

  private final Setting setting;
  private final CallPlan plan;
  private final List<Field> schema;
  private final Job job;
  private final BatchSource source;

  /** Null for a row function, whose crossing brings the results and errors. */
  private final @Nullable OpenTask task;

  private long row;
  private boolean reported;

  /** {@code rejects} borrows each batch of rejected rows. */
  public static Node node(
      CallPlan plan, Node input, String name, Consumer<VectorSchemaRoot> rejects) {
    if (!plan.guarded() && plan.function().mode() != Mode.SCALAR) {
      throw new SetupException(
          "Rejects need a scalar function, or a row function on our own worker, and %s is neither. Catch the error inside it, or change its mode."
              .formatted(plan.function().name()));
    }
    Setting setting = new Setting(plan, input.schema(), rejects);
    List<Field> schema =
        ArrowFields.concat(input.schema(), List.of(ArrowFields.renamed(plan.result(), name)));
    return new Node(
        plan.task().type().node(),
        "[" + Wire.show(plan.function(), input.names(), name) + "], setting rejects aside",
        schema,
        List.of(input),
        (inputs, job) -> new Sieve(setting, schema, inputs.get(0), job));
  }

  private Sieve(Setting setting, List<Field> schema, BatchSource input, Job job) {
    this.setting = setting;
    this.plan = setting.plan;
    this.schema = schema;
    this.job = job;
    if (plan.guarded()) {
      List<Field> crossed = ArrowFields.concat(input.schema(), plan.task().results());
      source = Crossing.ofBatches(input, plan.columns(), crossed, plan.task(), job);
      task = null;
    } else {
      source = new Rebatcher(input, plan.task().limit(), job.allocator());
      task = new OpenTask(plan.task(), plan.arguments(), job, Runnable::run);
    }
  }

  @Override
  public List<Field> schema() {
    return schema;
  }

  @Override
  public @Nullable Batch next() {
    try (Batch batch = source.next()) {
      if (batch == null) {
        if (!reported) {
          reject(List.of(), new Spans(), List.of());
        }
        return null;
      }
      Tried tried = task == null ? crossed(batch) : tryOn(task, batch);
      row += batch.rows();
      try (Batch rows = tried.rows) {
        return tried.errors.isEmpty() ? rows.share() : sift(rows, tried.errors);
      }
    }
  }

  private Tried crossed(Batch batch) {
    Map<Integer, BridgeException> errors = Attempt.errorsIn(plan, batch, row);
    return new Tried(batch.leftmost(schema.size()), errors);
  }

  private Tried tryOn(OpenTask worker, Batch batch) {
    List<Field> fields = ArrowFields.select(setting.input, plan.columns());
    Normalizer normalizer = new Normalizer(fields, job.zone(), job.allocator());
    Pieces pieces = new Pieces();
    try (Batch chosen = batch.select(plan.columns());
        Batch arguments = plan.normalized(normalizer, chosen, row)) {
      new Attempt(plan, worker, OpenTask.Patience.ENDLESS, true, job.allocator())
          .run(arguments, row, pieces);
      try (Batch results =
          Gather.copy(plan.task().results(), pieces.results, pieces.spans, job.allocator())) {
        return new Tried(batch.beside(results), pieces.errors);
      }
    } finally {
      pieces.results.forEach(Batch::close);
    }
  }

  private Batch sift(Batch rows, Map<Integer, BridgeException> errors) {
    Spans good = new Spans();
    Spans bad = new Spans();
    List<String> reasons = new ArrayList<>();
    for (int i = 0; i < rows.rows(); i++) {
      BridgeException error = errors.get(i);
      (error == null ? good : bad).add(0, i, 1);
      if (error != null) {
        reasons.add(reason(error));
      }
    }
    try (Batch input = rows.leftmost(setting.input.size())) {
      reject(List.of(input), bad, reasons);
    }
    return Gather.copy(schema, List.of(rows), good, job.allocator());
  }

  private void reject(List<Batch> input, Spans which, List<String> reasons) {
    reported = true;
    String name = "error";
    while (ColumnNames.find(ColumnNames.of(setting.input), name) >= 0) {
      name = "_" + name;
    }
    Field field = ArrowFields.of(name, DataType.Simple.STRING, job.zone());
    List<Field> fields = ArrowFields.concat(setting.input, List.of(field));
    CellWriter texts = Cells.writer(field);
    reasons.forEach(texts::add);
    try (Batch rows = Gather.copy(setting.input, input, which, job.allocator());
        Batch errors = Cells.finish(List.of(texts), reasons.size(), job.allocator());
        VectorSchemaRoot root = Batches.toRoot(fields, rows.beside(errors), job.allocator())) {
      setting.rejects.accept(root);
    }
  }

  /** Such as {@code KeyError: 'york'}: what follows the traceback's last frame. */
  private static String reason(BridgeException error) {
    String text = error instanceof ValueException misfit ? misfit.problem() : error.toString();
    if (error instanceof FunctionException raised) {
      String trace = raised.traceback();
      List<String> end = trace.substring(trace.lastIndexOf("\n  File ") + 1).lines().toList();
      text =
          String.join(
              "\n",
              end.stream()
                  .dropWhile(line -> line.startsWith(" ") || line.startsWith("Traceback ("))
                  .toList());
      text = text.isEmpty() ? raised.pythonType() : text;
    }
    return new String(text.getBytes(UTF_8), UTF_8); // A message may quote a lone surrogate.
  }

  @Override
  public void close() {
    try (task) {
      source.close();
    }
  }

  /** The results of one batch as they come, with NULL for each row that failed. */
  private final class Pieces implements Attempt.Sink {
    private final List<Batch> results = new ArrayList<>();
    private final Spans spans = new Spans();
    private final Map<Integer, BridgeException> errors = new HashMap<>();

    @Override
    public void answered(long first, Batch piece) {
      spans.add(results.size(), 0, piece.rows());
      results.add(piece.share());
    }

    @Override
    public void failed(long first, int rows, BridgeException error) {
      IntStream.range(0, rows).forEach(i -> errors.put((int) (first - row) + i, error));
      spans.addNulls(rows);
    }
  }
}
