package dev.udfbridge.pickle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.error.ValueException;
import dev.udfbridge.types.DataType;
import dev.udfbridge.types.DataType.Simple;
import io.netty.buffer.Unpooled;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BatchUnpicklerTest extends CodecTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          int             | 3.0                              | 3
          int             | True                             | 1
          bigint          | -2**63                           | -9223372036854775808
          boolean         | 1                                | true
          double          | 2**53                            | 9.007199254740992E15
          double          | 2**64                            | 1.8446744073709552E19
          double          | Decimal('0.1')                   | 0.1
          float           | 0.1                              | 0.1
          decimal(5,2)    | Decimal('-1.005')                | -1.01
          decimal(5,2)    | Decimal('0.005')                 | 0.01
          decimal(5,2)    | Decimal('1E-999999999')          | 0.00
          decimal(5,2)    | 2.675                            | 2.68
          decimal(38,0)   | 2e23                             | 200000000000000000000000
          decimal(38,0)   | -10**37                          | -10000000000000000000000000000000000000
          string          | 12                               | 12
          string          | True                             | true
          string          | 1e-5                             | 1e-05
          string          | 100.0                            | 100.0
          string          | 1.5e16                           | 1.5e+16
          binary          | bytearray(b'A')                  | [65]
          binary          | 'A'                              | [65]
          array<int>      | (1, None)                        | [1, null]
          array<int>      | {4}                              | [4]
          map<string,int> | dict(b=1, a=None)                | {b=1, a=null}
          map<string,int> | collections.Counter('aa')        | {a=2}
          map<string,int> | collections.defaultdict(int, a=1) | {a=1}
          a int, b string | (1, 'x')                         | [1, x]
          """)
  void takesWhatFits(String ddl, String value, String expected) {
    try (Batch batch = unpickler(DataType.parse(ddl)).values(frame("memo([" + value + "] * 2)"))) {
      assertThat(Arrays.deepToString(values(batch, 0).toArray()))
          .isEqualTo(List.of(expected, expected).toString());
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          int             | 5000000123              | returned 5000000123 (int), which does not fit int: its range
          tinyint         | 128                     | -128 to 127
          bigint          | 2**63                   | 9223372036854775808 (int)
          bigint          | 2**100000               | bytes (int)
          bigint          | 3.5                     | 3.5 (float)
          bigint          | 1e17                    | past 2^53
          bigint          | '1'                     | '1' (str)
          boolean         | 2                       | 2 (int)
          double          | 2**53 + 1               | lose digits
          double          | 2**63 - 1               | lose digits
          float           | 1e39                    | out of range
          decimal(3,2)    | Decimal('9.995')        | before the point
          decimal(3,2)    | Decimal('1E+999999999') | before the point
          decimal(3,2)    | Decimal('NaN')          | NaN (Decimal)
          string          | chr(0xd800)             | lone surrogate
          binary          | chr(0xd800)             | lone surrogate
          string          | b'a'                    | (bytes)
          string          | [1]                     | 1 item (list)
          date            | datetime.date.today()   | (datetime.date)
          time            | -1                      | its range
          void            | 0                       | only NULL
          array<int>      | [1, 2**40]              | fit int at []
          array<int>      | cycle()                 | (list)
          map<int,int>    | {None: 1}               | never NULL
          map<float,int>  | {0.1: 1, 0.1 + 1e-12: 2} | repeats an earlier key
          a int, b int    | (1,)                    | needs 2 items
          a int, b int    | (1, 'x')                | fit int at b
          """)
  void refusesWhatDoesNot(String ddl, String value, String problem) {
    BatchUnpickler unpickler = unpickler(DataType.parse(ddl));
    assertThatThrownBy(() -> unpickler.values(frame("memo([None, " + value + "])")))
        .isInstanceOf(ValueException.class)
        .hasMessageContainingAll("Row 1:", problem);
    try (Batch next = unpickler.values(frame("memo([None])"))) {
      assertThat(values(next, 0)).containsExactly((Object) null);
    }
  }

  @Test
  void namesANumpyScalar() {
    // What NumPy 2 writes for [numpy.float64(1.5)], in short.
    PickledCall scalar =
        PickledCall.of(
            "numpy._core.multiarray",
            "scalar",
            PickledCall.of("numpy", "dtype", "f8"),
            new byte[8]);
    byte[] pickle =
        written(out -> RawPickler.dump(p -> p.save(List.of(scalar)), new byte[64], out));
    assertThatThrownBy(() -> unpickler(Simple.DOUBLE).values(Unpooled.wrappedBuffer(pickle)))
        .isInstanceOf(ValueException.class)
        .hasMessageContaining("(numpy.float64)");
  }

  @Test
  void saysWhichFieldFailed() {
    BatchUnpickler unpickler = unpickler(Simple.INT, Simple.INT);
    assertThatThrownBy(() -> unpickler.columns(frame("flat(([1] * 3000, [1] * 2999 + [2**31]))")))
        .isInstanceOfSatisfying(ValueException.class, e -> assertThat(e.row()).isEqualTo(2999));
    assertThat(unpickler.failedField()).isEqualTo(1);
    assertThatThrownBy(() -> unpickler.values(frame("memo([(1, 1), ('x', 1)])")))
        .isInstanceOfSatisfying(ValueException.class, e -> assertThat(e.row()).isEqualTo(1));
    assertThat(unpickler.failedField()).isZero();
  }

  @Test
  void takesDecimalsAsTextOnlyFromOurWorker() {
    BatchUnpickler unpickler = unpickler(DataType.parse("decimal(9,7)"));
    try (Batch batch = unpickler.columns(frame("flat((['-1.5000000', None, '0E-7'],))"))) {
      assertThat(values(batch, 0)).hasToString("[-1.5000000, null, 0E-7]");
    }
    assertThatThrownBy(() -> unpickler.columns(frame("flat((['100.0000000'],))")))
        .hasMessageContaining("before the point");
    assertThatThrownBy(() -> unpickler.values(frame("memo(['1.5'])")))
        .hasMessageContaining("'1.5' (str)");
  }

  @Test
  void readsADictWhoseEntriesComeInSeveralRuns() {
    BatchUnpickler unpickler = unpickler(DataType.parse("map<bigint,decimal(9,0)>"));
    String dict = "{i: Decimal(i) if i == 1500 else i for i in range(3001)}";
    try (Batch batch = unpickler.columns(frame("flat(([" + dict + "],))"))) {
      Map<?, ?> map = (Map<?, ?>) values(batch, 0).get(0);
      assertThat(map).hasSize(3001).allSatisfy((k, v) -> assertThat(v).hasToString(k.toString()));
    }
  }

  @Test
  void readsATablesRows() {
    BatchUnpickler unpickler = unpickler(Simple.INT, Simple.STRING);
    try (Batch some = unpickler.tableRows(frame("memo([((1, 'a'), None, (2, 'a'))])"));
        Batch none = unpickler.tableRows(frame("memo([()])"))) {
      assertThat(values(some, 0)).containsExactly(1, null, 2);
      assertThat(values(some, 1)).containsExactly("a", null, "a");
      assertThat(none.rows()).isZero();
    }
  }
}
