package dev.udfbridge.engine.plan;

import dev.udfbridge.core.schema.ColumnNames;
import dev.udfbridge.core.vector.BatchSource;
import dev.udfbridge.engine.run.EvalType;
import dev.udfbridge.engine.run.Job;
import dev.udfbridge.error.SetupException;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * One step of a plan.
 *
 * @param name as Spark would call it, such as {@code ArrowEvalPython}
 * @param detail what {@code explain} prints after the name
 */
public record Node(
    String name, String detail, List<Field> schema, List<Node> inputs, Operator operator) {

  /** Makes the step's output from its inputs. */
  @FunctionalInterface
  public interface Operator {
    /** The result owns {@code inputs}. It reads nothing until it is asked for a batch. */
    BatchSource open(List<BatchSource> inputs, Job job);
  }

  public List<String> names() {
    return ColumnNames.of(schema);
  }

  /** Opens this step and all below it, which reserves a worker for each that needs one. */
  public BatchSource open(Job job) {
    List<BatchSource> opened = new ArrayList<>();
    try {
      inputs.forEach(input -> opened.add(input.open(job)));
      return operator.open(opened, job);
    } catch (Throwable e) {
      opened.forEach(BatchSource::close);
      throw e;
    }
  }

  /**
   * Whether this step or one below it has the name.
   *
   * @throws SetupException if no node could have it: a check for a misspelt name would never fail
   */
  public boolean has(String wanted) {
    List<String> known = new ArrayList<>(EvalType.nodeNames());
    known.addAll(List.of("Scan", "Project", "Filter"));
    if (known.stream().noneMatch(wanted::equalsIgnoreCase)) {
      throw new SetupException(
          "No plan node is called %s. The names are: %s."
              .formatted(wanted, String.join(", ", known)));
    }
    return name.equalsIgnoreCase(wanted) || inputs.stream().anyMatch(input -> input.has(wanted));
  }

  /** The plan as a tree, with the last step on top. */
  public String explain() {
    StringBuilder text = new StringBuilder(name + " " + detail + "\n");
    for (int i = 0; i < inputs.size(); i++) {
      boolean last = i == inputs.size() - 1;
      String prefix = last ? "+- " : ":- ";
      for (String line : inputs.get(i).explain().lines().toList()) {
        text.append(prefix).append(line).append('\n');
        prefix = last ? "   " : ":  ";
      }
    }
    return text.toString();
  }
}
