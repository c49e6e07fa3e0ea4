package dev.udfbridge.pickle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.udfbridge.core.schema.ArrowFields;
import dev.udfbridge.core.value.CellWriter;
import dev.udfbridge.core.value.Cells;
import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.types.DataType;
import dev.udfbridge.types.DataType.Simple;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.validate.ValidateVectorBufferVisitor;
import org.apache.arrow.vector.validate.ValidateVectorDataVisitor;
import org.junit.jupiter.api.Test;

/** Random nested raw values go into a vector, through Python, and back. */
class RoundTripTest extends CodecTest {
  private final Random random = new Random(11);

  @Test
  void randomValuesComeBackTheSame() {
    for (int i = 0; i < 600; i++) {
      DataType type = type(3);
      int rows = i % 30 == 0 ? 2001 : random.nextInt(20);
      check(type, Stream.generate(() -> value(type)).limit(rows).toList());
    }
  }

  @Test
  void valuesLargerThanAFrameComeBackTheSame() {
    check(Simple.STRING, List.of("a", "é".repeat(100_000), "b".repeat(16_384), "c"));
    check(Simple.BINARY, List.of(new byte[70_000], new byte[255], new byte[256]));
  }

  @Test
  void listsAndDictsAroundTheSizeOfABatchComeBackTheSame() {
    for (int size : new int[] {999, 1000, 1001, 2000}) {
      Map<Object, Object> entries = new LinkedHashMap<>();
      IntStream.range(0, size).forEach(i -> entries.put("k".repeat(i % 70) + i, i));
      check(DataType.parse("map<string,int>"), List.of(entries, Map.of(), entries));
      check(DataType.parse("array<int>"), List.of(List.copyOf(entries.values()), List.of()));
    }
    Map<String, Integer> longKeys = Map.of("é".repeat(9000), 1, "é".repeat(9001), 2, "", 3);
    check(DataType.parse("map<string,int>"), List.of(longKeys, longKeys));
  }

  @Test
  void theGeneralPathMakesNoObjectForEachNumberOfAList() {
    // PySpark's worker sends a repeated text through the memo, which one pass cannot follow.
    byte[] pickle = python.eval("memo(['a', 'a', [*range(100_000)]])");
    Frame frame = new Frame(Arrays.copyOf(pickle, pickle.length + Frame.PADDING), pickle.length);
    var numbers = (Py.Container) ((Py.Container) GuardedUnpickler.read(frame)).items.get(2);
    assertThat(numbers.size).isEqualTo(100_000);
    assertThat(numbers.items).hasSizeLessThanOrEqualTo(100);
  }

  @Test
  void usualResultsAreReadInOnePass() throws IOException {
    String rows =
        """
        [None, (None, None, None), ([], {}, None), ([None], {'a': None}, (None, 1)),
         ([(1, 'a', 1.5, True)], {'a': Decimal('1.5'), 'b': Decimal('2.5')}, (1, 2)), None] * 400
        """;
    DataType type =
        DataType.parse(
            "a array<struct<a:int,b:string,c:float,d:boolean>>, b map<string,decimal(3,1)>,"
                + " c struct<a:int,b:int>");
    CellWriter writer = Cells.writer(ArrowFields.of("_0", type, "UTC"));
    byte[] pickle = python.eval("flat(" + rows + ")[2:]");
    Frame frame = new Frame(Arrays.copyOf(pickle, pickle.length + Frame.PADDING), pickle.length);
    new CellScanner(new CellDecoder(writer, true)).list(frame);
    assertThat(writer.size()).isEqualTo(2400);
  }

  private void check(DataType type, List<?> values) {
    BatchPickler pickler = new BatchPickler(List.of(type));
    BatchUnpickler unpickler = unpickler(type);
    try (Batch batch = column(type, values);
        Batch flat =
            unpickler.columns(echo("flat(x[1:])", written(o -> pickler.columns(batch, o))));
        // With a None that is pushed and popped at its end, a pickle cannot be read in one pass.
        Batch general =
            unpickler.columns(
                echo("flat(x[1:])[:-1] + b'N0.'", written(o -> pickler.columns(batch, o))));
        Batch stock =
            unpickler.values(
                echo("memo([row[0] for row in x])", written(o -> pickler.rows(batch, o))))) {
      for (Batch result : List.of(batch, flat, stock, general)) {
        result.vector(0).accept(new ValidateVectorBufferVisitor(), null);
        result.vector(0).accept(new ValidateVectorDataVisitor(), null);
        assertThat(text(values(result, 0))).as("%s", type).isEqualTo(text(values));
      }
    }
  }

  private static ByteBuf echo(String expression, byte[] pickle) {
    return Unpooled.wrappedBuffer(python.eval(expression, pickle));
  }

  private static String text(Object raw) {
    if (raw instanceof List<?> items) {
      return items.stream().map(RoundTripTest::text).toList().toString();
    } else if (raw instanceof Object[] fields) {
      return "struct" + text(Arrays.asList(fields));
    } else if (raw instanceof Map<?, ?> map) {
      return text(map.keySet().toArray()) + text(map.values().toArray());
    } else if (raw instanceof byte[] bytes) {
      return Arrays.toString(bytes);
    }
    return raw == null ? "null" : raw.getClass().getSimpleName() + ":" + raw;
  }

  private DataType type(int depth) {
    List<DataType> keys = List.of(Simple.STRING, Simple.BIGINT, Simple.DATE, Simple.BOOLEAN);
    return switch (random.nextInt(depth == 0 ? 4 : 8)) {
      case 0 -> new DataType.Decimal(random.nextInt(10, 39), random.nextInt(11));
      case 4, 5 -> new DataType.ArrayOf(type(depth - 1));
      case 6 -> new DataType.MapOf(keys.get(random.nextInt(keys.size())), type(depth - 1));
      case 7 ->
          new DataType.Struct(
              IntStream.range(0, random.nextInt(1, 6))
                  .mapToObj(i -> new DataType.Member("f" + i, type(depth - 1)))
                  .toList());
      default -> Simple.values()[random.nextInt(Simple.values().length)];
    };
  }

  private Object value(DataType type) {
    return random.nextInt(6) == 0 ? null : present(type);
  }

  private Object present(DataType type) {
    if (type instanceof DataType.Decimal decimal) {
      BigInteger digits = new BigInteger(random.nextInt(3 * decimal.precision()), random);
      return new BigDecimal(random.nextBoolean() ? digits : digits.negate(), decimal.scale());
    } else if (type instanceof DataType.ArrayOf array) {
      return Stream.generate(() -> value(array.element())).limit(random.nextInt(4)).toList();
    } else if (type instanceof DataType.Struct struct) {
      return struct.members().stream().map(member -> value(member.type())).toArray();
    } else if (type instanceof DataType.MapOf map) {
      Map<Object, Object> entries = new LinkedHashMap<>();
      for (int i = random.nextInt(4); i > 0; i--) {
        entries.put(present(map.key()), value(map.value()));
      }
      return entries;
    }
    long bits = random.nextLong() >> random.nextInt(64);
    return switch ((Simple) type) {
      case BOOLEAN -> random.nextBoolean();
      case TINYINT -> (byte) bits;
      case SMALLINT -> (short) bits;
      case INT, DATE -> (int) bits;
      case BIGINT, TIMESTAMP, TIMESTAMP_NTZ, INTERVAL -> bits;
      case TIME -> random.nextLong(86_400_000_000_000L);
      case FLOAT -> Float.intBitsToFloat((int) bits);
      case DOUBLE -> Double.longBitsToDouble(bits);
      case STRING -> List.of("", "a", "é\0", "😀", "\uFFFD").get(random.nextInt(5)).repeat(5);
      case BINARY -> BigInteger.valueOf(bits).toByteArray();
      case VOID -> null;
    };
  }
}
