package dev.udfbridge.arrow;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.udfbridge.core.protocol.Marker;
import dev.udfbridge.core.protocol.Reply;
import dev.udfbridge.core.protocol.ReplyDecoder;
import dev.udfbridge.core.schema.ArrowFields;
import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.error.ValueException;
import dev.udfbridge.types.DataType;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.types.pojo.Field;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Real pyarrow reads what Java writes, and the reverse. */
class ArrowCodecTest {
  /** The limit turns an allocation on the word of a forged length into a failure. */
  @AutoClose private final BufferAllocator allocator = new RootAllocator(16 << 20);

  /** What a script prints, given these bytes. */
  private static byte[] python(String script, byte... input) throws Exception {
    String interpreter = System.getenv().getOrDefault("UDF_BRIDGE_PYTHON", "python3");
    Process python = new ProcessBuilder(interpreter, "-c", Sample.PYTHON + script).start();
    try (OutputStream in = python.getOutputStream()) {
      in.write(input);
    }
    byte[] output = python.getInputStream().readAllBytes();
    String errors = new String(python.getErrorStream().readAllBytes(), UTF_8);
    assertThat(python.waitFor()).as(errors).isZero();
    return output;
  }

  /** Takes a stream the way of a worker's output, and reads every value in it. */
  private List<List<Object>> decode(byte[] stream, List<Field> declared, boolean inStruct) {
    List<Reply> replies = new ArrayList<>();
    try (ReplyDecoder framing = new ReplyDecoder(false, replies::add)) {
      framing.feed(Unpooled.buffer().writeInt(Marker.ARROW_OUTPUT).writeBytes(stream));
      ArrowDecoder decoder = new ArrowDecoder(declared, inStruct, allocator);
      List<List<Object>> rows = new ArrayList<>();
      for (Reply reply : replies) {
        Batch batch = reply instanceof Reply.Output output ? decoder.decode(output) : null;
        rows.addAll(batch == null ? List.of() : Sample.rowsOf(batch));
      }
      return rows;
    } finally {
      replies.forEach(Reply::discard);
    }
  }

  private byte[] encode(boolean asStruct, int batches) {
    ByteBuf out = Unpooled.buffer();
    ArrowEncoder encoder = new ArrowEncoder(Sample.FIELDS, asStruct);
    encoder.begin(out);
    try (Batch batch = Sample.batch(Sample.ROWS, allocator)) {
      IntStream.range(0, batches).forEach(i -> encoder.write(batch, out));
    }
    encoder.end(out);
    return ByteBufUtil.getBytes(out);
  }

  @ParameterizedTest
  @CsvSource({"false, batch", "true, wrapped"})
  void pyarrowReadsWhatJavaWrites(boolean asStruct, String expected) throws Exception {
    String script =
        """
        for got in pa.ipc.open_stream(sys.stdin.buffer):
            got.validate(full=True)
            print(got.equals(%s) or got)
        """;
    assertThat(python(script.formatted(expected), encode(asStruct, 2)))
        .asString(UTF_8)
        .isEqualTo("True\nTrue\n");
  }

  @ParameterizedTest
  @CsvSource({"false, batch", "true, wrapped"})
  void javaReadsWholeEmptyAndSlicedBatchesFromPyarrow(boolean inStruct, String name)
      throws Exception {
    byte[] stream = python("b = " + name + "; write(b, b.slice(0, 0), b.slice(1), b.slice(0, 1))");
    assertThat(decode(stream, Sample.FIELDS, inStruct))
        .isEqualTo(IntStream.of(0, 1, 2, 1, 2, 0).mapToObj(Sample.ROWS::get).toList());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          n long         | n double           | in column n
          array<int>     | array<long>        | in column items
          decimal(5,2)   | decimal(5,1)       | in column price
          at timestamp   | at timestamp_ntz   | in column at
          flag boolean,  | ''                 | 9 columns where 8 are declared
          """)
  void aStreamOfOtherTypesIsRefused(String sent, String declared, String message) {
    DataType type = DataType.parse(Sample.COLUMNS.replace(sent, declared));
    List<Field> fields = ArrowFields.of((DataType.Struct) type, "UTC");
    assertThatThrownBy(() -> decode(encode(false, 1), fields, false))
        .isInstanceOf(ValueException.class)
        .hasMessageContaining(message);
  }

  @Test
  void aCompressedBatchIsRefused() throws Exception {
    byte[] stream = python("write(batch, compression='zstd')");
    assertThatThrownBy(() -> decode(stream, Sample.FIELDS, false))
        .isInstanceOf(UncheckedIOException.class)
        .hasMessageContaining("compressed");
  }

  @Test
  void aBatchBeforeItsSchemaIsRefused() {
    byte[] whole = encode(false, 1);
    int schemaLength = encode(false, 0).length - Long.BYTES;
    byte[] headless = Arrays.copyOfRange(whole, schemaLength, whole.length);
    assertThatThrownBy(() -> decode(headless, Sample.FIELDS, false))
        .isInstanceOf(UncheckedIOException.class)
        .hasMessageContaining("out of order");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void damageToAnyByteIsRefusedOrHarmless(boolean inStruct) {
    byte[] stream = encode(inStruct, 1);
    int refused = 0;
    for (int at = 0; at < stream.length; at++) {
      for (int flipped : new int[] {0x01, 0x40, 0xff}) {
        byte[] damaged = stream.clone();
        damaged[at] = (byte) (damaged[at] ^ flipped);
        Throwable thrown = catchThrowable(() -> decode(damaged, Sample.FIELDS, inStruct));
        if (thrown != null) {
          refused++;
          assertThat(thrown)
              .as("byte %d ^ %x", at, flipped)
              .isInstanceOfAny(UncheckedIOException.class, ValueException.class);
        }
        assertThat(allocator.getAllocatedMemory()).as("byte %d ^ %x", at, flipped).isZero();
      }
    }
    assertThat(refused).isPositive();
  }
}
