package dev.udfbridge.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.udfbridge.arrow.ArrowDecoder;
import dev.udfbridge.core.protocol.OutputDecoder;
import dev.udfbridge.core.protocol.Reply;
import dev.udfbridge.core.schema.ArrowFields;
import dev.udfbridge.core.value.JavaRows;
import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.error.SetupException;
import dev.udfbridge.error.ValueException;
import dev.udfbridge.pickle.PickleDecoder;
import dev.udfbridge.types.DataType;
import dev.udfbridge.types.Row;
import io.netty.buffer.Unpooled;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * Feeds results to a serializer's decoder, and reads back the rows that it accepts.
 *
 * <p>An input is one line of DDL for the declared columns, then the worker's bytes. So a kept input
 * means the same however the seeds change.
 */
record Results(DataType.Struct columns, byte[] payload) {
  private static final long MAX_VECTOR_BYTES = 256L << 20;

  /** Rows of void take no bytes, so a small batch may rightly hold millions. */
  private static final int MAX_ROWS_READ = 1000;

  /** The payload is one pickle. It goes in twice, as a decoder must work on after a refusal. */
  static boolean acceptsPickle(byte[] input, PickleDecoder.Shape shape) {
    return parse(input).map(results -> results.unpickle(shape)).orElse(false);
  }

  /**
   * The payload is a byte that is odd if the columns lie in one struct, then the worker's bytes.
   */
  static boolean acceptsArrow(byte[] input) {
    return parse(input).map(Results::readArrow).orElse(false);
  }

  private static Optional<Results> parse(byte[] input) {
    String text = new String(input, ISO_8859_1);
    int end = text.indexOf('\n');
    if (end < 0 || end == input.length - 1) {
      return Optional.empty();
    }
    try {
      return DataType.parse(text.substring(0, end)) instanceof DataType.Struct columns
          ? Optional.of(new Results(columns, Arrays.copyOfRange(input, end + 1, input.length)))
          : Optional.empty();
    } catch (SetupException e) {
      return Optional.empty();
    }
  }

  // Here and below, closing the allocator throws if anything is still held.
  private boolean unpickle(PickleDecoder.Shape shape) {
    try (BufferAllocator allocator = new RootAllocator(MAX_VECTOR_BYTES)) {
      var decoder = new PickleDecoder(fields(), shape, allocator);
      var frame = new Reply.Pickled(Unpooled.wrappedBuffer(payload));
      boolean accepted = decode(decoder, frame);
      assertThat(decode(decoder, frame)).isEqualTo(accepted);
      return accepted;
    }
  }

  private boolean readArrow() {
    try (BufferAllocator allocator = new RootAllocator(MAX_VECTOR_BYTES)) {
      var decoder = new ArrowDecoder(fields(), (payload[0] & 1) == 1, allocator);
      List<Boolean> verdicts = new ArrayList<>();
      Frames.decode(
          Arrays.copyOfRange(payload, 1, payload.length),
          true,
          payload.length,
          reply -> verdicts.add(reply instanceof Reply.Output output && decode(decoder, output)));
      return verdicts.size() > 1 && !verdicts.contains(false);
    }
  }

  private List<Field> fields() {
    return ArrowFields.of(columns, "UTC");
  }

  private boolean decode(OutputDecoder decoder, Reply.Output output) {
    try (Batch batch = decoder.decode(output)) {
      if (batch != null) {
        readRows(batch);
      }
      return true;
    } catch (ValueException | UncheckedIOException e) {
      return false;
    }
  }

  private void readRows(Batch batch) {
    batch.vectors().forEach(vector -> assertThat(vector.getValueCount()).isEqualTo(batch.rows()));
    IntFunction<Row> rows = JavaRows.reader(columns, Row.class).bind(batch);
    for (int row = 0; row < Math.min(batch.rows(), MAX_ROWS_READ); row++) {
      assertThat(rows.apply(row).size()).isEqualTo(batch.width());
    }
  }
}
