package dev.udfbridge.core.net;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.util.NetUtil;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HandshakeTest {
  private static final String SECRET = "\0\0\0\6secret";
  private static final String OK = "\0\0\0\2ok";
  private static final String PID = "\0\0\1\2";
  private static final int PATIENCE_MILLIS = 60_000;

  private final List<Channel> greeted = new ArrayList<>();

  private EmbeddedChannel listening(String secret) {
    return new EmbeddedChannel(new Handshake(secret, greeted::add));
  }

  private static void send(EmbeddedChannel channel, String bytes) {
    channel.writeInbound(Unpooled.copiedBuffer(bytes, ISO_8859_1));
  }

  @Test
  void onAUnixSocketTheProcessIdIsEnough() {
    EmbeddedChannel channel = listening(null);
    send(channel, PID);
    assertThat(greeted).containsExactly(channel);
    assertThat(channel.outboundMessages()).isEmpty();
    assertThat(channel.pipeline().get(Handshake.class)).isNull();
  }

  @Test
  void theRightSecretIsAnsweredEvenAByteAtATime() {
    EmbeddedChannel channel = listening("secret");
    SECRET.chars().forEach(c -> send(channel, Character.toString(c)));
    assertThat(channel.<ByteBuf>readOutbound().toString(ISO_8859_1)).isEqualTo(OK);
    assertThat(greeted).isEmpty();
    PID.chars().forEach(c -> send(channel, Character.toString(c)));
    assertThat(greeted).containsExactly(channel);
  }

  @ParameterizedTest
  @ValueSource(strings = {"\0\0\0\6secreT", "\0\0\0\7secret", SECRET + PID, "GET / HTTP/1.1\r\n"})
  void anythingElseIsDroppedWithNoAnswer(String bytes) {
    EmbeddedChannel channel = listening("secret");
    send(channel, bytes);
    assertThat(channel.isOpen()).isFalse();
    assertThat(channel.outboundMessages()).isEmpty();
    assertThat(greeted).isEmpty();
  }

  @Test
  void strangersWhoComeFirstNeitherGetTheTaskNorKeepTheWorkerOut(@TempDir Path folder)
      throws IOException {
    try (Transport transport = new Transport(true)) {
      Transport.Endpoint endpoint = transport.listen(folder.resolve("unused"), false);
      endpoint.connection().send(Unpooled.copiedBuffer("task", ISO_8859_1));
      String secret = endpoint.address().get("PYTHON_WORKER_FACTORY_SECRET");
      try (Socket silent = connect(endpoint);
          Socket wrong = connect(endpoint);
          Socket worker = connect(endpoint)) {
        prove(wrong, "x".repeat(secret.length()));
        assertThat(wrong.getInputStream().read()).isEqualTo(-1);

        prove(worker, secret);
        assertThat(worker.getInputStream().readNBytes(OK.length())).asString(UTF_8).isEqualTo(OK);
        worker.getOutputStream().write(PID.getBytes(ISO_8859_1));
        assertThat(worker.getInputStream().readNBytes(4)).asString(UTF_8).isEqualTo("task");
        assertThat(silent.getInputStream().available()).isZero();
      } finally {
        endpoint.connection().close();
      }
    }
  }

  private static Socket connect(Transport.Endpoint endpoint) throws IOException {
    int port = Integer.parseInt(endpoint.address().get("PYTHON_WORKER_FACTORY_PORT"));
    Socket socket = new Socket(NetUtil.LOCALHOST4, port);
    socket.setSoTimeout(PATIENCE_MILLIS);
    return socket;
  }

  private static void prove(Socket socket, String secret) throws IOException {
    DataOutputStream out = new DataOutputStream(socket.getOutputStream());
    out.writeInt(secret.length());
    out.writeBytes(secret);
  }
}
