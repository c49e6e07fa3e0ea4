package dev.udfbridge.core.vector;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.udfbridge.core.schema.ArrowFields;
import dev.udfbridge.error.InputException;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.UInt1Vector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ArrowSourcesTest {
  private static final List<Field> NUMBERS =
      List.of(Field.nullable("n", new ArrowType.Int(32, true)));

  private final BufferAllocator allocator = new RootAllocator();
  private final BufferAllocator foreign = new RootAllocator();

  private interface Step {
    void load(VectorSchemaRoot root, ArrowReader reader) throws IOException;
  }

  @AfterEach
  void nothingLeaks() {
    foreign.close();
    allocator.close();
  }

  @Test
  void rowsSurviveTheWayThroughAReader() {
    for (int seed = 0; seed < 300; seed++) {
      Random random = new Random(seed);
      BufferAllocator theirs = seed % 2 == 0 ? allocator : foreign;
      RandomVectors vectors = new RandomVectors(random, theirs);
      List<Field> schema = vectors.schema();
      List<Batch> input =
          Stream.generate(() -> vectors.batch(schema, random.nextInt(3) * 9)).limit(4).toList();
      List<List<Object>> expected = input.stream().flatMap(b -> Rows.of(b).stream()).toList();
      BatchSource tidy =
          new Rebatcher(Rows.source(schema, input), new BatchLimit(7, 1 << 20), theirs);
      BatchSource back = ArrowSources.of(ArrowSources.reader(tidy, theirs), allocator);
      assertThat(back.schema()).isEqualTo(schema);
      assertThat(Rows.drain(back)).as("seed %d: %s", seed, schema).isEqualTo(expected);
    }
  }

  @Test
  void aReaderSharesBuffersUnderTheSchemasNames() throws IOException {
    Batch batch = new RandomVectors(new Random(0), allocator).batch(NUMBERS, 5);
    long address = batch.vector(0).getDataBufferAddress();
    List<Field> renamed = List.of(ArrowFields.renamed(NUMBERS.get(0), "m"));
    try (ArrowReader reader =
        ArrowSources.reader(Rows.source(renamed, List.of(batch)), allocator)) {
      assertThat(reader.loadNextBatch()).isTrue();
      FieldVector vector = reader.getVectorSchemaRoot().getVector("m");
      assertThat(vector.getDataBufferAddress()).isEqualTo(address);
      assertThat(reader.loadNextBatch()).isFalse();
    }
  }

  @Test
  void batchesSurviveAReaderThatRefillsItsBuffers() {
    ArrowReader reader = reader(NUMBERS, (root, r) -> set(root, 1), (root, r) -> set(root, 2));
    assertRefillsAreSafe(ArrowSources.of(reader, allocator));
  }

  @Test
  void batchesSurviveAnOwnerWhoRefillsARoot() {
    try (VectorSchemaRoot root = VectorSchemaRoot.create(new Schema(NUMBERS), foreign)) {
      Iterator<VectorSchemaRoot> refills = Stream.of(1, 2).map(n -> set(root, n)).iterator();
      assertRefillsAreSafe(ArrowSources.of(NUMBERS, () -> refills, allocator));
      assertThat(root.getVector(0).getObject(0)).isEqualTo(2);
    }
  }

  @Test
  void refusesARootOfOtherTypes() {
    List<Field> dates = List.of(Field.nullable("n", new ArrowType.Date(DateUnit.DAY)));
    try (VectorSchemaRoot root = set(VectorSchemaRoot.create(new Schema(NUMBERS), foreign), 1)) {
      assertThatThrownBy(() -> Rows.drain(ArrowSources.of(dates, List.of(root), allocator)))
          .isInstanceOf(InputException.class);
    }
  }

  @Test
  void decodesNestedDictionariesThatAreReplaced() {
    DictionaryEncoding encoding = new DictionaryEncoding(4, false, new ArrowType.Int(8, false));
    Field word = new Field("w", new FieldType(true, ArrowType.Utf8.INSTANCE, encoding), null);
    List<Field> schema = List.of(RandomVectors.nested("s", ArrowType.Struct.INSTANCE, word));
    BatchSource source = ArrowSources.of(reader(schema, words(0xA), words(0xB)), allocator);
    assertThat(source.schema().get(0).getChildren())
        .containsExactly(Field.nullable("w", ArrowType.Utf8.INSTANCE));
    assertThat(Rows.drain(source)).hasToString("[[[0a]], [[null]], [[0b]], [[null]]]");
  }

  /** A dictionary with this byte at index 200, and two rows: that index, and NULL. */
  private static Step words(int value) {
    return (root, reader) -> {
      VarCharVector dictionary = (VarCharVector) reader.lookup(4).getVector();
      dictionary.reset();
      dictionary.setSafe(200, new byte[] {(byte) value});
      dictionary.setValueCount(201);
      StructVector struct = (StructVector) root.getVector(0);
      struct.setIndexDefined(0);
      struct.setIndexDefined(1);
      ((UInt1Vector) struct.getChild("w")).setSafe(0, 200);
      root.setRowCount(2);
    };
  }

  @Test
  void aReadFailureIsAnInputException() {
    Step fails =
        (root, reader) -> {
          throw new IOException("cut short");
        };
    ArrowReader reader = reader(NUMBERS, (root, r) -> set(root, 1), fails);
    assertThatThrownBy(() -> Rows.drain(ArrowSources.of(reader, allocator)))
        .isInstanceOf(InputException.class)
        .hasMessageContaining("cut short");
  }

  private static void assertRefillsAreSafe(BatchSource source) {
    try (source;
        Batch first = source.next();
        Batch second = source.next()) {
      assertThat(first.vector(0).getObject(0)).isEqualTo(1);
      assertThat(second.vector(0).getObject(0)).isEqualTo(2);
      assertThat(source.next()).isNull();
    }
  }

  private static VectorSchemaRoot set(VectorSchemaRoot root, int value) {
    ((IntVector) root.getVector(0)).setSafe(0, value);
    root.setRowCount(1);
    return root;
  }

  private ArrowReader reader(List<Field> schema, Step... steps) {
    Deque<Step> left = new ArrayDeque<>(List.of(steps));
    return new ArrowReader(allocator) {
      @Override
      public boolean loadNextBatch() throws IOException {
        Step step = left.poll();
        if (step != null) {
          step.load(getVectorSchemaRoot(), this);
        }
        return step != null;
      }

      @Override
      public long bytesRead() {
        return 0;
      }

      @Override
      protected void closeReadSource() {}

      @Override
      protected Schema readSchema() {
        return new Schema(schema);
      }
    };
  }
}
