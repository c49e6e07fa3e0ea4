package dev.udfbridge.pickle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.error.ValueException;
import dev.udfbridge.types.DataType;
import dev.udfbridge.types.DataType.Simple;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VarCharVector;
import org.junit.jupiter.api.Test;

class BatchPicklerTest extends CodecTest {
  private String seen(String ddl, Object... values) {
    DataType type = DataType.parse(ddl);
    try (Batch batch = column(type, Arrays.asList(values))) {
      byte[] pickle = written(out -> new BatchPickler(List.of(type)).columns(batch, out));
      return python.repr(pickle);
    }
  }

  @Test
  void pythonReadsIntegersAtTheEdgeOfEveryWidth() {
    List<Long> edges = new ArrayList<>();
    for (int bit = 0; bit < 64; bit++) {
      edges.addAll(List.of(1L << bit, (1L << bit) - 1, -(1L << bit), -(1L << bit) - 1));
    }
    assertThat(seen("bigint", edges.toArray())).isEqualTo("(256, " + edges + ")");
  }

  @Test
  void pythonReadsPlainValues() {
    assertThat(seen("double", -0.0, Double.NaN, null)).isEqualTo("(3, [-0.0, nan, None])");
    assertThat(seen("boolean", true, false)).isEqualTo("(2, [True, False])");
    assertThat(seen("string", "", "é😀")).isEqualTo("(2, ['', 'é😀'])");
    assertThat(seen("binary", new byte[] {0, -1}, null)).isEqualTo("(2, [b'\\x00\\xff', None])");
    assertThat(seen("decimal(9,7)", new BigDecimal("1E-7"), BigDecimal.TEN))
        .isEqualTo("(2, [Decimal('1E-7'), Decimal('10.0000000')])");
    assertThat(seen("int")).isEqualTo("(0, [])");
  }

  @Test
  void pythonReadsNestedValues() {
    Object[] struct = {Arrays.asList(1, null), Map.of(new Object[] {"k"}, 2.5)};
    assertThat(seen("a array<int>, b map<struct<s:string>,double>", struct, null))
        .isEqualTo("(2, [([1, None], {('k',): 2.5}), None])");
  }

  @Test
  void rowsAreTuples() {
    try (Batch one = column(Simple.INT, List.of(1, 2));
        Batch two = one.select(0, 0);
        Batch none = one.select()) {
      BatchPickler pairs = new BatchPickler(List.of(Simple.INT, Simple.INT));
      BatchPickler empty = new BatchPickler(List.of());
      assertThat(python.repr(written(out -> pairs.rows(two, out)))).isEqualTo("[(1, 1), (2, 2)]");
      assertThat(python.repr(written(out -> empty.rows(none, out)))).isEqualTo("[(), ()]");
      assertThat(python.repr(written(out -> empty.columns(none, out)))).isEqualTo("(2,)");
    }
  }

  @Test
  void refusesKeysThatPythonCannotHoldApart() {
    assertThatThrownBy(() -> seen("map<array<int>,int>", Map.of(), Map.of(List.of(1), 1)))
        .isInstanceOf(ValueException.class)
        .hasMessageContainingAll("Row 1", "cannot hash");
    assertThatThrownBy(() -> seen("array<map<double,int>>", null, List.of(Map.of(0.0, 1, -0.0, 2))))
        .isInstanceOf(ValueException.class)
        .hasMessageContainingAll("Row 1", "twice");
  }

  @Test
  void refusesATextKeyThatRepeatsButNotKeysThatEndAlike() {
    String end = "x".repeat(40);
    Map<String, Integer> alike = new TreeMap<>(Map.of("a" + end, 1, "b" + end, 2));
    assertThat(seen("map<string,int>", alike)).contains("'a" + end + "': 1, 'b" + end + "': 2");
    DataType type = DataType.parse("map<string,int>");
    try (Batch batch = column(type, List.of(new TreeMap<>(Map.of("a", 1, "b", 2))))) {
      FieldVector entries = batch.vector(0).getChildrenFromFields().get(0);
      entries.getChildrenFromFields().get(0).getDataBuffer().setByte(1, 'a');
      assertThatThrownBy(() -> written(out -> new BatchPickler(List.of(type)).columns(batch, out)))
          .hasMessageContaining("'a' twice");
    }
  }

  @Test
  void longTextIsCheckedWhereverItsCharactersAreCut() {
    for (int shift = 0; shift < 4; shift++) {
      String text = "a".repeat(shift) + "😀".repeat(10_000);
      assertThat(seen("string", text)).isEqualTo("(1, ['" + text + "'])");
      try (Batch batch = column(Simple.STRING, List.of(text))) {
        batch.vector(0).getDataBuffer().setByte(16_383, 0xff);
        BatchPickler pickler = new BatchPickler(List.of(Simple.STRING));
        assertThatThrownBy(() -> written(out -> pickler.columns(batch, out)))
            .hasMessageContaining("not valid UTF-8");
      }
    }
  }

  @Test
  void refusesACharacterThatTwoCellsShare() {
    try (Batch batch = column(Simple.STRING, List.of("a", "é", "b"))) {
      batch.vector(0).getOffsetBuffer().setInt(2 * Integer.BYTES, 2);
      BatchPickler pickler = new BatchPickler(List.of(Simple.STRING));
      assertThatThrownBy(() -> written(out -> pickler.columns(batch, out)))
          .hasMessageContainingAll("Row 1", "not valid UTF-8");
    }
  }

  @Test
  void refusesBrokenTextAndAppendsNothing() {
    VarCharVector vector = new VarCharVector("s", allocator);
    vector.setSafe(0, new byte[100_000]);
    vector.setSafe(1, new byte[] {'a', (byte) 0xff});
    vector.setValueCount(2);
    ByteBuf out = Unpooled.buffer().writeInt(7);
    try (Batch batch = Batch.of(List.of(vector), 2)) {
      assertThatThrownBy(() -> new BatchPickler(List.of(Simple.STRING)).columns(batch, out))
          .isInstanceOf(ValueException.class)
          .hasMessageContainingAll("Row 1", "not valid UTF-8");
      assertThat(out.writerIndex()).isEqualTo(4);
    } finally {
      out.release();
    }
  }

  @Test
  void aPickledCallRunsWhenLoaded() {
    Object[] all = {
      null, true, 1.5f, BigInteger.TWO.pow(70), "é", new byte[] {65}, List.of(1), Map.of("a", 2L),
    };
    PickledCall call =
        PickledCall.of("operator", "add", all, new Object[] {PickledCall.of("math", "sqrt", 9)});
    assertThat(python.repr(call.toBytes()))
        .isEqualTo("(None, True, 1.5, 1180591620717411303424, 'é', b'A', [1], {'a': 2}, 3.0)");
    assertThat(PickledCall.of("m", "f", new byte[] {1}, 2))
        .isEqualTo(PickledCall.of("m", "f", new byte[] {1}, 2L))
        .isNotEqualTo(PickledCall.of("m", "f"));
  }

  @Test
  void aPickledCallRefusesWhatWouldChange() {
    List<Object> cycle = new ArrayList<>();
    cycle.add(cycle);
    for (Object bad :
        List.of(LocalDate.EPOCH, "\ud800", Map.of(List.of(), 1), Map.of(1, 1, 1L, 2), cycle)) {
      assertThatThrownBy(PickledCall.of("m", "f", bad)::toBytes).isInstanceOf(ValueException.class);
    }
  }
}
