package dev.udfbridge.pickle;

import dev.udfbridge.core.schema.ArrowFields;
import dev.udfbridge.core.value.CellReader;
import dev.udfbridge.core.value.CellWriter;
import dev.udfbridge.core.value.Cells;
import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.types.DataType;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;

/** Gives each test Python, and an allocator that fails it on a leak. */
abstract class CodecTest {
  static Python python;
  final RootAllocator allocator = new RootAllocator();

  @BeforeAll
  static void startPython() {
    python = new Python();
  }

  @AfterAll
  static void stopPython() {
    python.close();
  }

  @AfterEach
  void closeAllocator() {
    allocator.close();
  }

  Batch column(DataType type, List<?> values) {
    CellWriter writer = Cells.writer(ArrowFields.of("_0", type, "UTC"));
    values.forEach(writer::add);
    return Cells.finish(List.of(writer), values.size(), allocator);
  }

  BatchUnpickler unpickler(DataType... types) {
    return new BatchUnpickler(
        IntStream.range(0, types.length)
            .mapToObj(i -> ArrowFields.of("_" + i, types[i], "UTC"))
            .toList(),
        allocator);
  }

  static byte[] written(Consumer<ByteBuf> write) {
    ByteBuf out = Unpooled.buffer();
    try {
      write.accept(out);
      return ByteBufUtil.getBytes(out);
    } finally {
      out.release();
    }
  }

  static ByteBuf frame(String expression) {
    return Unpooled.wrappedBuffer(python.eval(expression));
  }

  static List<Object> values(Batch batch, int column) {
    DataType type = ArrowFields.typeOf(batch.vector(column).getField());
    CellReader reader = Cells.reader(batch.vector(column), type);
    return IntStream.range(0, batch.rows()).mapToObj(reader::get).toList();
  }
}
