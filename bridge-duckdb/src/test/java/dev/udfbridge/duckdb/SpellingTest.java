package dev.udfbridge.duckdb;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Random;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.TimeStampMicroTZVector;
import org.apache.arrow.vector.dictionary.DictionaryProvider.MapDictionaryProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Our own quick spellings, beside the libraries'. */
class SpellingTest extends FileFixture {
  private final Random random = new Random(11);

  @Test
  void doublesHaveTheShortestDigits() {
    for (int i = 0; i < 100_000; i++) {
      double near = BigDecimal.valueOf(anySize(), random.nextInt(20)).doubleValue();
      double value = i % 4 == 0 ? Math.nextUp(near) : near;
      Text text = new Text();
      text.addDouble(value);
      assertThat(text).hasToString(NumberOutput.toString(value, true));
    }
  }

  @Test
  void decimalsArePlain() {
    for (int scale = 0; scale <= 20; scale++) {
      try (DecimalVector vector = new DecimalVector("d", allocator, 38, scale)) {
        for (int i = 0; i < 300; i++) {
          BigDecimal value = BigDecimal.valueOf(i == 0 ? Long.MIN_VALUE : anySize(), scale);
          vector.setSafe(0, i % 5 == 1 ? value.add(value).add(value) : value);
          assertThat(text(vector, ZoneOffset.UTC)).isEqualTo(vector.getObject(0).toPlainString());
        }
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTC", "Europe/Amsterdam", "America/St_Johns", "-05:30"})
  void instantsAreIso8601(String name) {
    ZoneId zone = ZoneId.of(name);
    try (var vector = new TimeStampMicroTZVector("t", allocator, name)) {
      for (int i = 0; i < 5000; i++) {
        long micros = i % 2 == 0 ? anySize() : anySize() / 100_000 * 100_000;
        vector.setSafe(0, micros);
        Instant instant = Instant.EPOCH.plus(Duration.of(micros, ChronoUnit.MICROS));
        assertThat(text(vector, zone))
            .isEqualTo(DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(instant.atZone(zone)));
      }
    }
  }

  private long anySize() {
    return random.nextLong() >> random.nextInt(64);
  }

  private static String text(FieldVector vector, ZoneId zone) {
    vector.setValueCount(1);
    return new Cells(new MapDictionaryProvider(), zone).of(List.of(vector)).get(0).text(0);
  }
}
