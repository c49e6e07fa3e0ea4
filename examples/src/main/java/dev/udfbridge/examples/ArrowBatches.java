package dev.udfbridge.examples;

import dev.udfbridge.Bridge;
import dev.udfbridge.PythonModule;
import dev.udfbridge.Udf;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;

/** Arrow vectors in and out, through a function of pyarrow arrays. */
public final class ArrowBatches {
  public static void main(String[] args) throws IOException {
    Udf withTax = PythonModule.file(Path.of("udfs/prices.py")).udf("with_tax");

    // The bridge shares the allocator, so it takes the input without a copy.
    try (BufferAllocator allocator = new RootAllocator();
        Bridge bridge = Bridge.builder().allocator(allocator).build();
        VectorSchemaRoot input = prices(allocator, 10, 24, 100);
        ArrowReader output = bridge.from(input).withColumn("gross", withTax).toArrow()) {
      while (output.loadNextBatch()) {
        System.out.print(output.getVectorSchemaRoot().contentToTSVString());
      }
    }
  }

  /** The caller closes the batch. */
  private static VectorSchemaRoot prices(BufferAllocator allocator, double... values) {
    var price = new Float8Vector("price", allocator);
    for (int row = 0; row < values.length; row++) {
      price.setSafe(row, values[row]);
    }
    price.setValueCount(values.length);
    return VectorSchemaRoot.of(price);
  }
}
