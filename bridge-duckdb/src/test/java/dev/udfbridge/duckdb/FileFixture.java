package dev.udfbridge.duckdb;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.udfbridge.core.schema.ArrowFields;
import dev.udfbridge.error.InputException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** A folder, an allocator that is checked for leaks, and short ways to use both. */
abstract class FileFixture {
  static final ReadOptions DEFAULTS = ReadOptions.defaults();

  @TempDir Path folder;
  final BufferAllocator allocator = new RootAllocator();

  /** A table's types as DDL, and its rows as CSV. */
  record Table(String types, String rows) {}

  @AfterEach
  void releasesEveryBuffer() {
    allocator.close();
  }

  Path save(String name, String text) throws IOException {
    Path file = folder.resolve(name);
    Files.createDirectories(file.getParent());
    return Files.writeString(file, text);
  }

  ArrowReader open(Path input, ReadOptions options) {
    return DataFiles.read(input.toString(), options, allocator);
  }

  Table read(Path input) throws IOException {
    return read(input, DEFAULTS);
  }

  Table read(Path input, ReadOptions options) throws IOException {
    try (ArrowReader rows = open(input, options)) {
      String types =
          ArrowFields.typeOf(Fields.messageSchema(rows).getFields()).members().stream()
              .map(Object::toString)
              .collect(Collectors.joining(" "));
      ByteArrayOutputStream out = new ByteArrayOutputStream();
      DataFiles.writeCsv(rows, out, "UTC");
      String csv = out.toString(StandardCharsets.UTF_8);
      return new Table(types, csv.substring(csv.indexOf('\n') + 1));
    }
  }

  Path convert(Path input, ReadOptions options, String name) throws IOException {
    Path output = folder.resolve(name);
    Files.createDirectories(output.getParent());
    try (ArrowReader rows = open(input, options)) {
      DataFiles.write(rows, output, "UTC");
    }
    return output;
  }

  AbstractThrowableAssert<?, ?> refusal(Path input, ReadOptions options) {
    return assertThatThrownBy(() -> read(input, options)).isInstanceOf(InputException.class);
  }

  List<String> fileNames() throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.map(file -> file.getFileName().toString()).toList();
    }
  }
}
