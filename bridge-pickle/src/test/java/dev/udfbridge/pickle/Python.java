package dev.udfbridge.pickle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.HexFormat;

/** A real interpreter that evaluates expressions, as the outside witness of the codec. */
final class Python implements AutoCloseable {
  private static final String SERVER =
      """
      import collections, datetime, io, pickle, sys
      from decimal import Decimal

      def flat(value):
          out = io.BytesIO()
          pickler = pickle.Pickler(out, 5)
          pickler.fast = True
          pickler.dump(value)
          return out.getvalue()

      def memo(value):
          return pickle.dumps(value, 5)

      def text(value):
          return repr(value).encode()

      def bomb(depth):
          return [bomb(depth - 1)] * 1000 if depth else 'x' * 1000

      def cycle():
          items = []
          items.append(items)
          return items

      for line in sys.stdin:
          expression, given = (bytes.fromhex(part) for part in line.split(','))
          x = pickle.loads(given) if given else None
          print(eval(expression).hex(), flush=True)
      """;
  private static final HexFormat HEX = HexFormat.of();

  private final Process process;
  private final Writer requests;
  private final BufferedReader replies;

  Python() {
    String python = System.getenv().getOrDefault("UDF_BRIDGE_PYTHON", "python3");
    try {
      process =
          new ProcessBuilder(python, "-c", SERVER)
              .redirectError(ProcessBuilder.Redirect.INHERIT)
              .start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    requests = process.outputWriter(UTF_8);
    replies = process.inputReader(UTF_8);
  }

  /** The bytes that an expression gives, in which {@code x} is the loaded pickle. */
  byte[] eval(String expression, byte[] pickle) {
    try {
      requests.write(
          HEX.formatHex(expression.getBytes(UTF_8)) + "," + HEX.formatHex(pickle) + "\n");
      requests.flush();
      String reply = replies.readLine();
      assertThat(reply).as("Python's answer to %s", expression).isNotNull();
      return HEX.parseHex(reply);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  byte[] eval(String expression) {
    return eval(expression, new byte[0]);
  }

  String repr(byte[] pickle) {
    return new String(eval("text(x)", pickle), UTF_8);
  }

  @Override
  public void close() {
    process.destroy();
    process.onExit().join();
  }
}
