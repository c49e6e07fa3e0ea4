package dev.udfbridge.pickle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.error.ValueException;
import dev.udfbridge.types.DataType;
import dev.udfbridge.types.DataType.Simple;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.UncheckedIOException;
import java.util.HexFormat;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BrokenFrameTest extends CodecTest {
  private static ByteBuf hex(String digits) {
    return Unpooled.wrappedBuffer(HexFormat.of().parseHex(digits));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "", // nothing
        "2e", // an empty stack
        "4e2e", // no list
        "5d2e2e", // bytes after the end
        "5d58ffffff7f612e", // text of 2 GiB
        "5d58ffffffff612e", // a negative length
        "5d96ffffffffffffff7f612e", // a bytearray of 2^63 bytes
        "5d8bffffff7f612e", // an integer of 2 GiB
        "5d6805612e", // an unknown memo entry
        "5d28612e", // a mark as a value
        "7d284e752e", // half an entry
        "636f730a6765747069640a29522e", // an opcode of protocol 0
      })
  void aMalformedFrameIsAnIoError(String digits) {
    assertThatThrownBy(() -> unpickler(Simple.STRING).values(hex(digits)))
        .isInstanceOf(UncheckedIOException.class);
  }

  @Test
  void columnsMustMatchTheFieldsAndEachOther() {
    for (String wrong : new String[] {"([1],)", "([1], [1, 2])", "[[1], [1]]", "([1], 1)"}) {
      assertThatThrownBy(
              () -> unpickler(Simple.INT, Simple.INT).columns(frame("flat(" + wrong + ")")))
          .isInstanceOf(UncheckedIOException.class);
    }
  }

  @Test
  void aMemoBombIsRefused() {
    BatchUnpickler unpickler = unpickler(DataType.parse("array<array<array<string>>>"));
    assertThatThrownBy(() -> unpickler.values(frame("memo(bomb(4))")))
        .isInstanceOf(ValueException.class)
        .hasMessageContaining("unfold to more than");
  }

  @Test
  void deepNestingUsesNoStackEvenAsAKey() {
    String deepKey = "29" + "85".repeat(200_000);
    BatchUnpickler unpickler = unpickler(DataType.parse("map<int,int>"));
    assertThatThrownBy(() -> unpickler.values(hex("5d7d" + deepKey + "4e73612e")))
        .isInstanceOf(ValueException.class)
        .hasMessageContaining("(tuple)");
  }

  @Test
  void aDamagedFrameIsReadOrRefused() {
    DataType type = DataType.parse("a array<bigint>, b map<string,decimal(9,2)>, c binary");
    byte[] good =
        python.eval("memo([([1, 2**40, None], {'k': Decimal('1.5'), 'l': 2.0}, b'xy'), None] * 2)");
    BatchUnpickler unpickler = unpickler(type);
    Random random = new Random(5);
    int refused = 0;
    for (int i = 0; i < 20_000; i++) {
      byte[] bad = good.clone();
      for (int damage = random.nextInt(3); damage >= 0; damage--) {
        int other = random.nextBoolean() ? random.nextInt() : good[random.nextInt(good.length)];
        bad[random.nextInt(bad.length)] = (byte) other;
      }
      try (Batch batch = unpickler.values(Unpooled.wrappedBuffer(bad))) {
        assertThat(batch.vector(0).getValueCount()).isEqualTo(batch.rows());
      } catch (ValueException | UncheckedIOException e) {
        refused++;
      }
    }
    assertThat(refused).isBetween(1, 19_999);
  }
}
