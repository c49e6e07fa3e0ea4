package dev.udfbridge.e2e;

import dev.udfbridge.types.DataType;
import dev.udfbridge.types.DataType.Member;
import dev.udfbridge.types.DataType.Simple;
import dev.udfbridge.types.Row;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/** Seeded types and values, in the classes that a {@link Row} holds, with many edge cases. */
final class RandomData {
  private static final long MICROS_PER_DAY = 86_400_000_000L;
  private static final long FIRST_DAY = LocalDate.of(1, 1, 2).toEpochDay();
  private static final long LAST_DAY = LocalDate.of(9999, 12, 30).toEpochDay();
  private static final List<String> TEXTS =
      List.of("", "a", "NULL", "nan", "naïve", "日本語", "😀", "\0", "two\nlines", "x".repeat(300));
  private static final List<String> NAMES = List.of("a", "B", "two words", "é");
  private static final List<DataType> KEYS = List.of(Simple.STRING, Simple.INT, Simple.DATE);

  /** Which values a way to Python and back can hold. */
  enum Reach {
    ALL,
    /** To pandas NaN means NULL, and a DataFrame cannot show a NULL struct. */
    PANDAS,
    /** Also no far dates and no integers past 2^53, which PySpark refuses or rounds. */
    PYSPARK
  }

  private final Random random;
  private final Reach reach;

  RandomData(long seed, Reach reach) {
    this.random = new Random(seed);
    this.reach = reach;
  }

  DataType type(int depth) {
    return switch (random.nextInt(depth == 0 ? 6 : 12)) {
      case 0 -> decimalType();
      case 6, 7 -> new DataType.ArrayOf(type(depth - 1));
      case 8, 9 -> new DataType.MapOf(oneOf(KEYS), type(depth - 1));
      case 10, 11 ->
          new DataType.Struct(
              NAMES.stream()
                  .skip(random.nextInt(NAMES.size()))
                  .map(name -> new Member(name, type(depth - 1)))
                  .toList());
      default -> oneOf(Stream.of(Simple.values()).filter(type -> type != Simple.VOID).toList());
    };
  }

  /** A value for a column. */
  Object cell(DataType type) {
    return reach != Reach.ALL && type instanceof DataType.Struct ? present(type) : nullable(type);
  }

  private Object nullable(DataType type) {
    return random.nextInt(6) == 0 ? null : present(type);
  }

  private Object present(DataType type) {
    if (type instanceof DataType.ArrayOf array) {
      return Stream.generate(() -> nullable(array.element())).limit(random.nextInt(4)).toList();
    } else if (type instanceof DataType.MapOf map) {
      Map<Object, Object> entries = new LinkedHashMap<>();
      for (int left = random.nextInt(4); left > 0; left--) {
        entries.put(present(map.key()), nullable(map.value()));
      }
      return entries;
    } else if (type instanceof DataType.Struct struct) {
      return Row.of(
          struct.names(), struct.members().stream().map(m -> nullable(m.type())).toList());
    } else if (type instanceof DataType.Decimal decimal) {
      BigInteger digits = new BigInteger(130, random).mod(BigInteger.TEN.pow(decimal.precision()));
      return new BigDecimal(random.nextBoolean() ? digits : digits.negate(), decimal.scale());
    }
    return simple((Simple) type);
  }

  private Object simple(Simple type) {
    return switch (type) {
      case BOOLEAN -> random.nextBoolean();
      case TINYINT -> (byte) integer(8);
      case SMALLINT -> (short) integer(16);
      case INT -> (int) integer(32);
      case BIGINT -> integer(reach == Reach.PYSPARK ? 53 : 64);
      case FLOAT -> (float) fraction();
      case DOUBLE -> fraction();
      case STRING -> oneOf(TEXTS);
      case BINARY -> new BigInteger(random.nextInt(100), random).toByteArray();
      case DATE -> LocalDate.ofEpochDay(day());
      case TIME -> time();
      case TIMESTAMP -> LocalDate.ofEpochDay(day()).atTime(time()).toInstant(ZoneOffset.UTC);
      case TIMESTAMP_NTZ -> LocalDate.ofEpochDay(day()).atTime(time());
      case INTERVAL -> Duration.ofDays(day()).plusNanos(time().toNanoOfDay());
      case VOID -> null;
    };
  }

  private DataType decimalType() {
    int precision = random.nextInt(1, DataType.Decimal.MAX_PRECISION + 1);
    return new DataType.Decimal(precision, random.nextInt(precision + 1));
  }

  private long integer(int bits) {
    return oneOf(List.of(Long.MIN_VALUE, Long.MAX_VALUE, 0L, random.nextLong())) >> (64 - bits);
  }

  private double fraction() {
    double odd = reach == Reach.ALL ? Double.NaN : 0.1;
    return oneOf(List.of(odd, -0.0, Double.MIN_VALUE, 1 / 0.0, 3.0, random.nextGaussian() * 1e6));
  }

  private long day() {
    boolean far = reach != Reach.PYSPARK && random.nextInt(4) == 0;
    return far ? random.nextLong(FIRST_DAY, LAST_DAY) : random.nextLong(-20_000, 30_000);
  }

  private LocalTime time() {
    return LocalTime.ofNanoOfDay(1000 * random.nextLong(MICROS_PER_DAY));
  }

  private <T> T oneOf(List<T> options) {
    return options.get(random.nextInt(options.size()));
  }
}
