package dev.udfbridge.core.schema;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.udfbridge.error.SetupException;
import dev.udfbridge.types.DataType;
import dev.udfbridge.types.DataType.Member;
import dev.udfbridge.types.DataType.Simple;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.UnionMode;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A type's three spellings, as DDL, as an Arrow field and in Spark's JSON, agree. */
class SchemaTest {
  private static final List<String> NAMES = List.of("a", "A", "int", "x y", "`", "\"é\"", "1");

  /** Prints the Arrow schema that PySpark makes for each struct, in JSON, on its input. */
  private static final String PYSPARK =
      """
      import json, sys
      from pyspark.sql.pandas.types import to_arrow_schema
      from pyspark.sql.types import StructType

      for line in sys.stdin.buffer:
          schema = to_arrow_schema(StructType.fromJson(json.loads(line)), timezone="UTC")
          print(schema.serialize().to_pybytes().hex())
      """;

  private static List<DataType.Struct> randomTables() {
    Random random = new Random(1);
    return Stream.generate(() -> struct(random, 3)).limit(300).toList();
  }

  private static DataType.Struct struct(Random random, int depth) {
    return new DataType.Struct(
        NAMES.stream()
            .filter(name -> random.nextInt(3) == 0)
            .map(name -> new Member(name, type(random, depth)))
            .toList());
  }

  private static DataType type(Random random, int depth) {
    return switch (random.nextInt(depth == 0 ? 4 : 7)) {
      case 0 -> new DataType.Decimal(random.nextInt(10, 39), random.nextInt(11));
      case 4 -> new DataType.ArrayOf(type(random, depth - 1));
      case 5 -> {
        DataType key = type(random, depth - 1);
        yield new DataType.MapOf(key == Simple.VOID ? Simple.INT : key, type(random, depth - 1));
      }
      case 6 -> struct(random, depth - 1);
      default -> Simple.values()[random.nextInt(Simple.values().length)];
    };
  }

  @Test
  void aTypeSurvivesDdlAndArrow() {
    for (DataType.Struct table : randomTables()) {
      assertThat(DataType.parse(table.toString())).isEqualTo(table);
      assertThat(ArrowFields.typeOf(ArrowFields.of(table, "Asia/Tokyo"))).isEqualTo(table);
    }
  }

  @Test
  void pySparkReadsOurJsonAndMakesOurArrowFields(@TempDir Path folder) throws Exception {
    List<DataType.Struct> tables = randomTables();
    Path json = Files.write(folder.resolve("types"), tables.stream().map(SparkJson::of).toList());
    Process python =
        new ProcessBuilder(
                System.getenv().getOrDefault("UDF_BRIDGE_PYTHON", "python3"), "-c", PYSPARK)
            .redirectInput(json.toFile())
            .redirectErrorStream(true)
            .start();
    List<String> schemas = python.inputReader(UTF_8).lines().toList();
    assertThat(python.waitFor()).as(() -> String.join("\n", schemas)).isZero();
    assertThat(schemas).hasSameSizeAs(tables);
    for (int i = 0; i < tables.size(); i++) {
      Schema theirs =
          Schema.deserializeMessage(ByteBuffer.wrap(HexFormat.of().parseHex(schemas.get(i))));
      assertThat(ArrowFields.of(tables.get(i), "UTC")).isEqualTo(theirs.getFields());
    }
  }

  @ParameterizedTest
  @CsvSource({"8, smallint", "16, int", "32, bigint", "64, 'decimal(20,0)'"})
  void anUnsignedIntegerGetsATypeThatHoldsIt(int bits, String type) {
    assertThat(ArrowFields.typeOf(Field.nullable("n", new ArrowType.Int(bits, false))))
        .hasToString(type);
  }

  @Test
  void aFieldWithNoTypeOrTooDeepIsRefusedByName() {
    Field union = Field.nullable("choice", new ArrowType.Union(UnionMode.Dense, new int[0]));
    assertThatThrownBy(() -> ArrowFields.typeOf(union))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("Column choice");
    DataType deep =
        Stream.<DataType>iterate(Simple.INT, DataType.ArrayOf::new)
            .skip(DataType.MAX_DEPTH + 1)
            .findFirst()
            .orElseThrow();
    assertThatThrownBy(() -> ArrowFields.typeOf(ArrowFields.of("deep", deep, "UTC")))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("Column deep");
  }
}
