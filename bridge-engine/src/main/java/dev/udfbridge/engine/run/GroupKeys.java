package dev.udfbridge.engine.run;

import dev.udfbridge.core.schema.ArrowFields;
import dev.udfbridge.core.value.JavaRows;
import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.core.vector.Gather;
import dev.udfbridge.core.vector.Normalizer;
import dev.udfbridge.core.vector.Spans;
import dev.udfbridge.error.ValueException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.types.pojo.Field;

/** The keys of a parcel's groups: the key columns of an aggregate, and names for failures. */
final class GroupKeys implements AutoCloseable {
  /** The keys that one input supplies: those of the groups in which it is the first with rows. */
  private record Part(List<Field> schema, Batch keys, int[] groups) {}

  private final List<Part> parts = new ArrayList<>(2);
  private final List<int[]> sizes;
  private final Job job;

  /** {@code sizes} has, for each input, the rows of each group. */
  GroupKeys(List<int[]> sizes, Job job) {
    this.sizes = sizes;
    this.job = job;
  }

  /** Borrows {@code columns}, in which {@code rows} has one row for each of {@code groups}. */
  void add(List<Field> schema, Batch columns, Spans rows, int[] groups) {
    // With no keys there is still one group, even if it has no rows.
    Batch keys =
        schema.isEmpty()
            ? Batch.of(List.of(), groups.length)
            : Gather.copy(schema, List.of(columns), rows, job.allocator());
    parts.add(new Part(schema, keys, groups));
    keys.vectors().forEach(GroupKeys::unsignZeros);
  }

  int count() {
    return sizes.get(0).length;
  }

  /** The rows of one group, in all inputs. */
  long rows(int group) {
    return sizes.stream().mapToLong(input -> input[group]).sum();
  }

  /** The rows of all groups. */
  long rows() {
    return sizes.stream().flatMapToInt(Arrays::stream).asLongStream().sum();
  }

  /** Lends the keys of a single input, a row for each group. */
  Batch batch() {
    return parts.get(0).keys;
  }

  /** Such as {@code shop='york', day=3}. */
  String name(int group) {
    for (Part part : parts) {
      int row = Arrays.binarySearch(part.groups, group);
      if (row >= 0 && !part.schema.isEmpty()) {
        StringJoiner name = new StringJoiner(", ");
        for (int i = 0; i < part.schema.size(); i++) {
          name.add(part.schema.get(i).getName() + "=" + show(part, i, row));
        }
        return name.toString();
      }
    }
    return "(all rows)";
  }

  private String show(Part part, int column, int row) {
    List<Field> field = List.of(part.schema.get(column));
    try (Batch all = part.keys.select(column);
        Batch one = Gather.slice(field, all, row, 1, job.allocator());
        Batch canonical = new Normalizer(field, job.zone(), job.allocator()).apply(one)) {
      return JavaRows.show(canonical.vector(0), ArrowFields.typeOf(field.get(0)), 0);
    } catch (ValueException finerThanPython) {
      return String.valueOf(part.keys.vector(column).getObject(row));
    }
  }

  /** -0.0 is in the group of 0.0, whichever came first. The vector is our own fresh copy. */
  private static void unsignZeros(FieldVector vector) {
    for (int i = 0; vector instanceof Float8Vector doubles && i < doubles.getValueCount(); i++) {
      if (!doubles.isNull(i)) {
        doubles.set(i, doubles.get(i) + 0.0);
      }
    }
    for (int i = 0; vector instanceof Float4Vector floats && i < floats.getValueCount(); i++) {
      if (!floats.isNull(i)) {
        floats.set(i, floats.get(i) + 0.0f);
      }
    }
  }

  @Override
  public void close() {
    parts.forEach(part -> part.keys.close());
  }
}
