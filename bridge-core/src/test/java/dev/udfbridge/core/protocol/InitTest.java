package dev.udfbridge.core.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Spells out the bytes that PySpark 4.3's worker reads. */
class InitTest {
  private static final String CONTEXT =
      """
      {"isBarrier":false,"connInfo":null,"secret":null,"stageId":0,"partitionId":3,\
      "attemptNumber":0,"taskAttemptId":0,"cpus":1,"cpuAmount":"1","resources":{},\
      "localProperties":{}}""";
  private static final String PREAMBLE =
      """
      00000003           # partition
      00000004 332e3131  # "3.11"
      %08x %s            # task context
      00000003 2fc3a9    # folder, in UTF-8
      00000000           # archives
      00 00000000        # broadcasts
      """
          .formatted(CONTEXT.length(), HexFormat.of().formatHex(CONTEXT.getBytes(UTF_8)));
  private static final Init.Function FUNCTION =
      new Init.Function(
          List.of(new Init.Argument(2, null), new Init.Argument(0, "k")), new byte[] {-128, 2});

  @Test
  void functionsFollowTheSortedConfs() {
    Init.Function noArguments = new Init.Function(List.of(), new byte[] {46});
    Init.Work work = new Init.Functions(List.of(FUNCTION, noArguments));
    assertBytes(
        new Init("3.11", "/é", 200, Map.of("b", "2", "a", "1"), Map.of("c", ""), work),
        """
        000000c8                                                  # eval type
        00000002 00000001 61 00000001 31 00000001 62 00000001 32  # runner conf
        00000001 00000001 63 00000000                             # eval conf
        00000002                                                  # functions
        00000002 00000002 00 00000000 01 00000001 6b              # arguments
        00000001 00000002 8002 0000000000000000                   # commands, profiler id
        00000000
        00000001 00000001 2e 0000000000000000
        """);
  }

  @Test
  void aTableFunctionHasNoCountAndEndsWithItsTypeAndName() {
    assertBytes(
        new Init(
            "3.11", "/é", 300, Map.of(), Map.of(), new Init.TableFunction(FUNCTION, "{}", "T")),
        """
        0000012c 00000000 00000000                    # eval type, confs
        00000002 00000002 00 00000000 01 00000001 6b  # arguments
        00000000 00                                   # partition fields, analyze result
        00000002 8002                                 # command
        00000002 7b7d 00000001 54                     # return type, name
        """);
  }

  private static void assertBytes(Init init, String rest) {
    String body = (PREAMBLE + rest).replaceAll("#.*|\\s", "");
    // A byte is there already, as the size must count from the message and not from the buffer.
    ByteBuf out = Unpooled.buffer().writeByte(0x55);
    init.write(3, out);
    assertThat(ByteBufUtil.hexDump(out))
        .isEqualTo("55fffffff8%08x%s".formatted(body.length() / 2, body));
  }
}
