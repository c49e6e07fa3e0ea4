package dev.udfbridge.duckdb;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.arrow.vector.TinyIntVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.dictionary.DictionaryProvider.MapDictionaryProvider;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DictionaryTest extends FileFixture {
  @ParameterizedTest
  @ValueSource(strings = {"out.arrow", "out.parquet", "out.jsonl"})
  void filesWithDictionariesOfTheirOwnKeepTheirValues(String name) throws IOException {
    saveStream("in/1.arrow", 0, "a", "b");
    saveStream("in/2.arrow", 5, "c", "a");
    Path output = convert(folder.resolve("in"), DEFAULTS.withBatchRows(2), name);
    assertThat(read(output)).isEqualTo(new Table("s:string", "b\n\na\na\n\nc\n"));
  }

  /** Saves the second word, a NULL and the first word. */
  private void saveStream(String name, long id, String... words) throws IOException {
    ArrowType.Int index = new ArrowType.Int(8, true);
    DictionaryEncoding encoding = new DictionaryEncoding(id, false, index);
    try (VarCharVector values = new VarCharVector("values", allocator);
        TinyIntVector indexes =
            new TinyIntVector("s", new FieldType(true, index, encoding), allocator)) {
      for (int i = 0; i < words.length; i++) {
        values.setSafe(i, words[i].getBytes(StandardCharsets.UTF_8));
      }
      values.setValueCount(words.length);
      indexes.setSafe(0, 1);
      indexes.setSafe(2, 0);
      indexes.setValueCount(3);
      try (ArrowStreamWriter writer =
          new ArrowStreamWriter(
              VectorSchemaRoot.of(indexes),
              new MapDictionaryProvider(new Dictionary(values, encoding)),
              Files.newOutputStream(save(name, "")))) {
        writer.writeBatch();
      }
    }
  }
}
