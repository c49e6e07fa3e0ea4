package dev.udfbridge.core.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The message that starts a task, as PySpark 4.3's worker reads it.
 *
 * @param pythonVersion such as {@code 3.11}; the stock worker refuses any but its own
 * @param folder a folder that the stock worker puts on its module path
 */
public record Init(
    String pythonVersion,
    String folder,
    int evalType,
    Map<String, String> runnerConf,
    Map<String, String> evalConf,
    Work work) {

  private static final String TASK_CONTEXT =
      """
      {"isBarrier":false,"connInfo":null,"secret":null,"stageId":0,"partitionId":%d,\
      "attemptNumber":0,"taskAttemptId":0,"cpus":1,"cpuAmount":"1","resources":{},\
      "localProperties":{}}""";

  /** What the task runs. */
  public sealed interface Work {}

  /** One input column, given by position or under a keyword. */
  public record Argument(int column, @Nullable String keyword) {}

  /** A function: its arguments, and the pickle that loads it with its return type. */
  public record Function(List<Argument> arguments, byte[] command) {}

  /** Functions that share one crossing. */
  public record Functions(List<Function> functions) implements Work {}

  /** A table function, whose pickle loads a class. */
  public record TableFunction(Function function, String returnsJson, String name) implements Work {}

  /** Writes the message for the worker that a job counts as number {@code partition}. */
  public void write(int partition, ByteBuf out) {
    out.writeInt(Marker.INIT);
    int sizeAt = out.writerIndex();
    out.writeInt(0).writeInt(partition);
    writeString(pythonVersion, out);
    writeString(TASK_CONTEXT.replace("%d", Integer.toString(partition)), out);
    writeString(folder, out);
    out.writeInt(0); // archives
    out.writeBoolean(false).writeInt(0); // broadcasts: not encrypted, none
    out.writeInt(evalType);
    writeMap(runnerConf, out);
    writeMap(evalConf, out);
    if (work instanceof TableFunction table) {
      write(table, out);
    } else {
      write((Functions) work, out);
    }
    out.setInt(sizeAt, out.writerIndex() - sizeAt - Integer.BYTES);
  }

  private static void write(Functions all, ByteBuf out) {
    out.writeInt(all.functions.size());
    for (Function function : all.functions) {
      writeArguments(function.arguments, out);
      out.writeInt(1); // a chain of one command
      writeBytes(function.command, out);
      out.writeLong(0); // profiler id
    }
  }

  private static void write(TableFunction table, ByteBuf out) {
    writeArguments(table.function.arguments, out);
    out.writeInt(0).writeBoolean(false); // no partition fields, no analyze result
    writeBytes(table.function.command, out);
    writeString(table.returnsJson, out);
    writeString(table.name, out);
  }

  private static void writeArguments(List<Argument> arguments, ByteBuf out) {
    out.writeInt(arguments.size());
    for (Argument argument : arguments) {
      out.writeInt(argument.column).writeBoolean(argument.keyword != null);
      if (argument.keyword != null) {
        writeString(argument.keyword, out);
      }
    }
  }

  private static void writeMap(Map<String, String> map, ByteBuf out) {
    out.writeInt(map.size());
    new TreeMap<>(map)
        .forEach(
            (key, value) -> {
              writeString(key, out);
              writeString(value, out);
            });
  }

  private static void writeString(String text, ByteBuf out) {
    writeBytes(text.getBytes(UTF_8), out);
  }

  private static void writeBytes(byte[] bytes, ByteBuf out) {
    out.writeInt(bytes.length).writeBytes(bytes);
  }
}
