package dev.udfbridge.core.vector;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.udfbridge.error.InputException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.UuidVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.complex.RunEndEncodedVector;
import org.apache.arrow.vector.extension.UuidType;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.arrow.vector.types.Types;
import org.apache.arrow.vector.types.UnionMode;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class GatherTest {
  private static final ArrowType INT = new ArrowType.Int(32, true);

  private final BufferAllocator allocator = new RootAllocator();
  private final BufferAllocator foreign = new RootAllocator();

  @AfterEach
  void nothingLeaks() {
    foreign.close();
    allocator.close();
  }

  @Test
  void copiesAnyRangesOfAnyType() {
    for (int seed = 0; seed < 400; seed++) {
      Random random = new Random(seed);
      RandomVectors vectors = new RandomVectors(random, seed % 2 == 0 ? allocator : foreign);
      List<Field> schema = vectors.schema();
      List<Batch> sources =
          Stream.generate(() -> vectors.batch(schema, random.nextInt(200))).limit(3).toList();
      List<List<List<Object>>> model = sources.stream().map(Rows::of).toList();
      Spans spans = new Spans();
      List<List<Object>> expected = new ArrayList<>();
      for (int i = random.nextInt(20); i > 0; i--) {
        int source = random.nextInt(3);
        int start = random.nextInt(model.get(source).size() + 1);
        int most = model.get(source).size() - start;
        int length = random.nextBoolean() ? Math.min(1, most) : random.nextInt(most + 1);
        if (random.nextInt(12) == 0) {
          spans.addNulls(length);
          expected.addAll(Collections.nCopies(length, Collections.nCopies(schema.size(), null)));
        } else {
          spans.add(source, start, length);
          expected.addAll(model.get(source).subList(start, start + length));
        }
      }
      try (Batch copy = Gather.copy(schema, sources, spans, allocator)) {
        sources.forEach(Batch::close);
        assertThat(Rows.of(copy)).as("seed %d: %s", seed, schema).isEqualTo(expected);
      }
    }
  }

  @Test
  void slicesOutliveTheirSource() {
    for (int seed = 0; seed < 300; seed++) {
      Random random = new Random(seed);
      RandomVectors vectors = new RandomVectors(random, seed % 2 == 0 ? allocator : foreign);
      List<Field> schema = vectors.schema();
      Batch source = vectors.batch(schema, 200);
      int start = random.nextInt(201);
      int end = start + random.nextInt(201 - start);
      List<List<Object>> expected = Rows.of(source).subList(start, end);
      try (Batch slice = Gather.slice(schema, source, start, end - start, allocator);
          Batch empty = Gather.empty(schema, allocator)) {
        source.close();
        assertThat(Rows.of(slice)).as("seed %d: %s", seed, schema).isEqualTo(expected);
        assertThat(Rows.of(empty)).isEmpty();
        assertThat(empty.bytes()).isLessThan(200);
      }
    }
  }

  @Test
  void aSliceSharesItsValues() {
    List<Field> schema = List.of(Field.nullable("n", INT));
    try (Batch source = new RandomVectors(new Random(0), allocator).batch(schema, 100);
        Batch slice = Gather.slice(schema, source, 13, 50, allocator)) {
      assertThat(slice.vector(0).getDataBufferAddress())
          .isEqualTo(source.vector(0).getDataBufferAddress() + 13 * 4);
    }
  }

  @Test
  void keepsUnions() {
    for (UnionMode mode : UnionMode.values()) {
      int[] ids = {Types.MinorType.INT.ordinal(), Types.MinorType.VARCHAR.ordinal()};
      Field field =
          RandomVectors.nested(
              "u",
              new ArrowType.Union(mode, ids),
              Field.nullable("int", INT),
              Field.nullable("varchar", ArrowType.Utf8.INSTANCE));
      FieldVector union = field.createVector(allocator);
      try (ArrowBuf types = allocator.buffer(2);
          ArrowBuf offsets = allocator.buffer(8)) {
        types.setBytes(0, new byte[] {(byte) ids[0], (byte) ids[1]});
        offsets.setLong(0, 1L << 32);
        union.loadFieldBuffers(
            new ArrowFieldNode(2, 0),
            mode == UnionMode.Dense ? List.of(types, offsets) : List.of(types));
      }
      ((IntVector) union.getChildrenFromFields().get(0)).setSafe(0, 7);
      ((VarCharVector) union.getChildrenFromFields().get(1)).setSafe(1, new byte[] {'x'});
      union.getChildrenFromFields().forEach(child -> child.setValueCount(2));
      assertThat(shuffle(field, union)).containsExactly("x", "null", "7", "x");
    }
  }

  @Test
  void keepsRuns() {
    Field field =
        RandomVectors.nested(
            "r",
            ArrowType.RunEndEncoded.INSTANCE,
            Field.notNullable("run_ends", INT),
            Field.nullable("values", INT));
    RunEndEncodedVector runs = (RunEndEncodedVector) field.createVector(allocator);
    for (int run = 0; run < 2; run++) {
      ((IntVector) runs.getRunEndsVector()).setSafe(run, 1 + 4 * run);
      ((IntVector) runs.getValuesVector()).setSafe(run, 7 + run);
    }
    runs.getChildrenFromFields().forEach(child -> child.setValueCount(2));
    runs.setValueCount(5);
    assertThat(shuffle(field, runs)).containsExactly("8", "null", "7", "8");
  }

  @Test
  void keepsExtensionTypes() {
    Field field = Field.nullable("id", UuidType.INSTANCE);
    UuidVector ids = (UuidVector) field.createVector(allocator);
    UUID id = new UUID(1, 2);
    ids.setSafe(1, id);
    ids.setValueCount(2);
    assertThat(shuffle(field, ids)).containsExactly(id.toString(), "null", "null", id.toString());
  }

  /** Row 1, a NULL, then rows 0 and 1, as text. Closes the vector. */
  private List<String> shuffle(Field field, FieldVector vector) {
    Spans spans = new Spans();
    spans.add(0, 1, 1);
    spans.addNulls(1);
    spans.add(0, 0, 2);
    try (Batch source = Batch.of(List.of(vector), vector.getValueCount());
        Batch copy = Gather.copy(List.of(field), List.of(source), spans, allocator)) {
      return IntStream.range(0, 4).mapToObj(i -> "" + copy.vector(0).getObject(i)).toList();
    }
  }

  @Test
  void refusesToReadOutsideABuffer() {
    List<Field> schema = List.of(Field.nullable("s", ArrowType.Utf8.INSTANCE));
    try (Batch source = new RandomVectors(new Random(0), allocator).batch(schema, 10)) {
      assertThatThrownBy(() -> Gather.slice(schema, source, 5, 6, allocator))
          .isInstanceOf(IndexOutOfBoundsException.class);
      source.vector(0).getOffsetBuffer().setInt(4 * 3, 1 << 30);
      assertThatThrownBy(() -> Gather.slice(schema, source, 1, 5, allocator))
          .isInstanceOf(InputException.class)
          .hasMessageContaining("damaged");
    }
  }

  @Test
  void leaksNothingWhereverMemoryRunsOut() {
    int failures = 0;
    for (int seed = 0; seed < 200; seed++) {
      RandomVectors vectors = new RandomVectors(new Random(seed), foreign);
      List<Field> schema = vectors.schema();
      try (Batch source = vectors.batch(schema, 100);
          BufferAllocator small = new RootAllocator(10L * seed)) {
        try {
          Gather.slice(schema, source, 1, 99, small).close();
        } catch (OutOfMemoryException e) {
          failures++;
        }
        assertThat(small.getAllocatedMemory()).isZero();
      }
    }
    assertThat(failures).isGreaterThan(20);
  }
}
