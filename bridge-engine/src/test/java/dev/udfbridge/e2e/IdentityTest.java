package dev.udfbridge.e2e;

import static dev.udfbridge.e2e.Rows.column;
import static dev.udfbridge.e2e.Rows.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.udfbridge.Bridge;
import dev.udfbridge.BridgeBuilder;
import dev.udfbridge.PandasTypes;
import dev.udfbridge.Pipeline;
import dev.udfbridge.PythonModule;
import dev.udfbridge.Serializer;
import dev.udfbridge.Udf;
import dev.udfbridge.WorkerKind;
import dev.udfbridge.e2e.RandomData.Reach;
import dev.udfbridge.error.ValueException;
import dev.udfbridge.types.DataType;
import dev.udfbridge.types.Row;
import java.nio.ByteBuffer;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Random nested values come back from an identity function as they went, whatever the settings. */
class IdentityTest {
  private static final int TYPES = 30;
  private static final PythonModule CODE =
      PythonModule.source(
          """
          import pandas as pd
          import pyarrow as pa

          def row(v):
              return v

          def pandas(v: pd.Series) -> pd.Series:
              return v

          def pyarrow(v: pa.Array) -> pa.Array:
              return v

          def frame(frame: pd.DataFrame) -> pd.DataFrame:
              return frame

          def shown(v) -> str:
              return repr(v)
          """);

  /** One column {@code v} of random values. */
  private record Sample(long seed, DataType type, List<Object> cells) {
    static Sample of(long seed, Reach reach) {
      RandomData data = new RandomData(seed, reach);
      DataType type = data.type(3);
      return new Sample(seed, type, Stream.generate(() -> data.cell(type)).limit(25).toList());
    }

    Pipeline on(Rig rig) {
      return rig.bridge.fromRows("v " + type, cells.stream().map(Rows::row).toList());
    }

    void assertCameBack(String way, Pipeline result) {
      assertThat(comparable(column(result, "v")))
          .as("%s through %s, seed %d", type, way, seed)
          .isEqualTo(comparable(cells));
    }

    void assertComesBackWithoutPandas(Rig rig) {
      for (Serializer serializer : Serializer.values()) {
        assertComesBack(rig, serializer.name(), CODE.udf("row").serializer(serializer));
      }
      assertComesBack(rig, "pyarrow", CODE.udf("pyarrow"));
    }

    void assertComesBack(Rig rig, String way, Udf identity) {
      assertCameBack(way, on(rig).withColumn("v", identity.returns(type)));
    }
  }

  /** Byte arrays are equal only to themselves, so they become buffers, at any depth. */
  private static Object comparable(Object value) {
    if (value instanceof byte[] bytes) {
      return ByteBuffer.wrap(bytes);
    } else if (value instanceof List<?> items) {
      return items.stream().map(IdentityTest::comparable).toList();
    } else if (value instanceof Map<?, ?> map) {
      return comparable(map.entrySet().stream().map(e -> row(e.getKey(), e.getValue())).toList());
    } else if (value instanceof Row struct) {
      return row(struct.names(), comparable(struct.values()));
    }
    return value;
  }

  private static BridgeBuilder randomOptions(long seed) {
    Random random = new Random(seed * 7919);
    return Bridge.builder()
        .workers(random.nextInt(1, 4))
        .maxRecordsPerBatch(random.nextInt(1, 30))
        .maxBytesPerBatch(random.nextBoolean() ? 500 : 1 << 20);
  }

  private static List<Sample> samples(long seed, Reach reach) {
    return new Random(seed).longs(TYPES).mapToObj(each -> Sample.of(each, reach)).toList();
  }

  @ParameterizedTest
  @CsvSource({"1, UTC, SPARK", "2, Asia/Kolkata, EXACT", "3, America/New_York, EXACT"})
  void everyValueCrossesExactly(long seed, ZoneId zone, PandasTypes types) {
    try (Rig rig = new Rig(randomOptions(seed).timeZone(zone).pandasTypes(types))) {
      for (Sample sample : samples(seed, Reach.ALL)) {
        sample.assertComesBackWithoutPandas(rig);
      }
      for (Sample sample : samples(seed, Reach.PANDAS)) {
        sample.assertComesBack(rig, "pandas", CODE.udf("pandas"));
        Udf frame = CODE.udf("frame").returns("v " + sample.type);
        sample.assertCameBack("a group", sample.on(rig).groupBy().apply(frame));
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void aDoubleDeclaredFloatIsRoundedOrRefused(Serializer serializer) {
    Udf narrowed = CODE.udf("row").serializer(serializer).returns("float");
    Udf shown = CODE.udf("shown").serializer(serializer);
    try (Rig rig = new Rig(Bridge.builder().workers(1))) {
      Pipeline fitting =
          rig.bridge
              .fromRows("v double", List.of(row(0.1), row((Object) null), row(-1e-50)))
              .withColumn("v", narrowed);
      assertThat(column(fitting, "v")).containsExactly(0.1f, null, -0.0f);
      assertThat(column(fitting.withColumn("v", shown), "v"))
          .containsExactly("0.10000000149011612", "None", "-0.0");
      for (Double first : Arrays.asList(1.0, null)) {
        Pipeline large = rig.bridge.fromRows("v double", List.of(row(first), row(1e39)));
        assertThatThrownBy(() -> large.withColumn("v", narrowed).count())
            .isInstanceOf(ValueException.class)
            .hasMessageContainingAll("row 1", "out of range");
      }
    }
  }

  @Test
  void functionsSeeWhatTheyWouldSeeInPySpark() {
    Map<Sample, List<Object>> inPySpark = new LinkedHashMap<>();
    try (Rig stock = new Rig(randomOptions(4).workers(1).worker(WorkerKind.PYSPARK))) {
      for (Sample sample : samples(4, Reach.PYSPARK)) {
        inPySpark.put(sample, shown(sample.on(stock), Serializer.PICKLE));
        sample.assertComesBackWithoutPandas(stock);
        // PySpark's pandas functions turn a NULL into NaN inside some nested floats.
        if (!sample.type.toString().matches(".+(float|double).+")) {
          sample.assertComesBack(stock, "pandas", CODE.udf("pandas"));
        }
      }
    }
    try (Rig ours = new Rig(randomOptions(5))) {
      for (Serializer serializer : Serializer.values()) {
        inPySpark.forEach(
            (sample, expected) ->
                assertThat(shown(sample.on(ours), serializer))
                    .as("%s through %s, seed %d", sample.type, serializer, sample.seed)
                    .isEqualTo(expected));
      }
    }
  }

  private static List<Object> shown(Pipeline input, Serializer serializer) {
    return column(input.withColumn("v", CODE.udf("shown").serializer(serializer)), "v");
  }
}
