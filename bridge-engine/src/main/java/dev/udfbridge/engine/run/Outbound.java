package dev.udfbridge.engine.run;

import dev.udfbridge.core.protocol.InputEncoder;
import dev.udfbridge.core.schema.ArrowFields;
import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.core.vector.Gather;
import dev.udfbridge.core.vector.Normalizer;
import io.netty.buffer.ByteBuf;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Field;

/** The way of one input to the wire: choose the columns that cross, normalise them, encode them. */
final class Outbound {
  private final int[] columns;
  private final Normalizer normalizer;
  private final InputEncoder encoder;
  private final Job job;

  Outbound(List<Field> input, int[] columns, Task task, Job job) {
    this.columns = columns;
    this.job = job;
    this.normalizer =
        new Normalizer(ArrowFields.select(input, columns), job.zone(), job.allocator());
    this.encoder = task.encoder(normalizer.schema());
  }

  InputEncoder encoder() {
    return encoder;
  }

  /**
   * The columns that cross, in canonical form. Borrows {@code rows}; the caller closes the result.
   */
  Batch arguments(Batch rows) {
    try (Batch chosen = rows.select(columns)) {
      return normalizer.apply(chosen);
    }
  }

  /** Writes a stream of its own that holds one batch: a range of {@code arguments}. */
  void writeStream(Batch arguments, int start, int length, ByteBuf out) {
    try (Batch range =
        Gather.slice(normalizer.schema(), arguments, start, length, job.allocator())) {
      encoder.begin(out);
      encoder.write(range, out);
      encoder.end(out);
    }
  }
}
