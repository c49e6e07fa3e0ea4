package dev.udfbridge.lab;

import dev.udfbridge.core.schema.ArrowFields;
import dev.udfbridge.core.schema.ColumnNames;
import dev.udfbridge.core.value.CellWriter;
import dev.udfbridge.core.value.Cells;
import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.core.vector.BatchSource;
import dev.udfbridge.core.vector.MappedSource;
import dev.udfbridge.engine.group.Grouping;
import dev.udfbridge.lab.ComparisonReport.Side;
import dev.udfbridge.lab.ComparisonReport.Surplus;
import dev.udfbridge.types.DataType;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * Spark's {@code exceptAll} in both directions, in bounded memory: both results are grouped by all
 * their columns, and each group's two sizes compared. Columns match by position.
 */
final class RowDiff {
  private static final Field TEXT = ArrowFields.of("canonical", DataType.Simple.STRING, "UTC");

  /** Rows under a label. Whoever opened them closes them. */
  record Rows(String label, BatchSource batches) {}

  private final Grouping grouping;
  private final BufferAllocator allocator;
  private final Canonical canonical;
  private final int examples;

  RowDiff(Grouping grouping, BufferAllocator allocator, Canonical canonical, int examples) {
    this.grouping = grouping;
    this.allocator = allocator;
    this.canonical = canonical;
    this.examples = examples;
  }

  ComparisonReport between(Rows left, Rows right) {
    List<Field> first = left.batches.schema();
    List<Field> second = right.batches.schema();
    boolean sameWidth = first.size() == second.size();
    int[] asText =
        IntStream.range(0, sameWidth ? first.size() : 0)
            .filter(i -> !groupsAlike(first.get(i), second.get(i)))
            .toArray();
    try (GroupWalk walk = new GroupWalk()) {
      Tally ours = new Tally(left, sameWidth ? asText : all(first), walk);
      Tally theirs = new Tally(right, sameWidth ? asText : all(second), walk);
      while (walk.next()) {
        ours.count(theirs);
        theirs.count(ours);
      }
      boolean same = sameWidth && ours.alone == 0 && theirs.alone == 0;
      return new ComparisonReport(same, ours.finish(), theirs.finish());
    }
  }

  /** Whether grouping gives equal keys to exactly the equal values of these two columns. */
  private boolean groupsAlike(Field one, Field other) {
    ArrowType type = one.getType();
    if (type instanceof ArrowType.Int && other.getType() instanceof ArrowType.Int) {
      return true;
    } else if (type instanceof ArrowType.Timestamp a
        && other.getType() instanceof ArrowType.Timestamp b) {
      return (a.getTimezone() == null) == (b.getTimezone() == null);
    }
    return type.equals(other.getType())
        && !(type instanceof ArrowType.Map)
        && !(type instanceof ArrowType.FloatingPoint && canonical.rounds())
        && one.getChildren().size() == other.getChildren().size()
        && IntStream.of(all(one.getChildren()))
            .allMatch(i -> groupsAlike(one.getChildren().get(i), other.getChildren().get(i)));
  }

  private static int[] all(List<Field> columns) {
    return IntStream.range(0, columns.size()).toArray();
  }

  /** One result. Its {@code asText} columns are grouped by canonical copies, added at the end. */
  private final class Tally {
    private final Rows result;
    private final int width;
    private final List<Field> schema;
    private final GroupWalk.Side group;
    private final List<Surplus> shown = new ArrayList<>();
    private long rows;
    private long alone;

    Tally(Rows result, int[] asText, GroupWalk walk) {
      this.result = result;
      schema = new ArrayList<>(result.batches.schema());
      width = schema.size();
      int[] keys = all(schema);
      for (int column : asText) {
        keys[column] = schema.size();
        schema.add(TEXT);
      }
      var keyed = new MappedSource(result.batches, schema, batch -> withTexts(batch, asText));
      group = walk.add(grouping.group(keyed, keys), batch -> GroupWalk.Scale.NONE);
    }

    private Batch withTexts(Batch batch, int[] columns) {
      List<CellWriter> texts = new ArrayList<>();
      for (int column : columns) {
        CellWriter writer = Cells.writer(TEXT);
        Values.of(schema, batch, column, allocator).forEach(v -> writer.add(canonical.of(v)));
        texts.add(writer);
      }
      try (Batch added = Cells.finish(texts, batch.rows(), allocator)) {
        return batch.beside(added);
      }
    }

    void count(Tally other) {
      long surplus = Math.max(0, group.rows() - other.group.rows());
      rows += group.rows();
      alone += surplus;
      if (surplus > 0 && shown.size() < examples) {
        var values = Values.literals(schema, group.batch(), group.row(), width, allocator);
        shown.add(new Surplus(surplus, values));
      }
    }

    Side finish() {
      return new Side(result.label, ColumnNames.of(schema.subList(0, width)), rows, alone, shown);
    }
  }
}
