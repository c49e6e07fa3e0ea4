package dev.udfbridge.engine.env;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.toml.TomlMapper;
import dev.udfbridge.error.SetupException;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a managed environment holds.
 *
 * @param text in pip's format
 * @param file where that text stands, if in a requirements file, which may name others beside it
 * @param python the versions of Python that will do, such as {@code >=3.11}
 * @param key equal for equal content
 */
public record Requirements(String text, @Nullable String file, @Nullable String python, String key)
    implements Serializable {
  private static final Pattern INCLUDE =
      Pattern.compile("(?m)^\\s*(?:-[rc]|--requirement|--constraint)[\\s=]*(\\S+)");
  private static final Pattern RELATIVE =
      Pattern.compile("(?m)^\\s*(?:\\.|-[ef]|--editable|--find-links|[\\w.-]+/|\\S+\\.(?:whl|gz))");

  public static Requirements of(List<String> lines, @Nullable String python) {
    String text = String.join("\n", lines) + "\n";
    String content = python == null ? text : text + python;
    return new Requirements(text, null, python, Digest.of(content.getBytes(UTF_8)));
  }

  public static Requirements inFile(Path path) {
    Path file = path.toAbsolutePath().normalize();
    String content = withIncluded(file, new HashSet<>());
    return new Requirements(read(file), file.toString(), null, Digest.of(content.getBytes(UTF_8)));
  }

  /** All that decides what gets installed. A relative path means something else in each folder. */
  private static String withIncluded(Path file, Set<Path> seen) {
    String text = seen.add(file) ? read(file) : "";
    StringBuilder content = new StringBuilder(text);
    if (RELATIVE.matcher(text).find()) {
      content.append(file.getParent());
    }
    for (Matcher include = INCLUDE.matcher(text); include.find(); ) {
      if (!include.group(1).contains("://")) {
        content.append(withIncluded(file.resolveSibling(include.group(1)).normalize(), seen));
      }
    }
    return content.toString();
  }

  /** What a script's {@code # /// script} block asks for. */
  public static Optional<Requirements> inScript(Path script) {
    List<String> block =
        read(script)
            .lines()
            .dropWhile(line -> !line.equals("# /// script"))
            .takeWhile(line -> line.equals("#") || line.startsWith("# "))
            .toList();
    int end = block.lastIndexOf("# ///");
    if (end < 0) {
      return Optional.empty(); // PEP 723 says that an unclosed block is ignored.
    }
    List<String> toml = block.subList(1, end).stream().map(line -> line.substring(1)).toList();
    try {
      return Optional.of(ofMetadata(new TomlMapper().readTree(String.join("\n", toml)), script));
    } catch (JsonProcessingException e) {
      throw malformed(script, e.getOriginalMessage());
    }
  }

  private static Requirements ofMetadata(JsonNode metadata, Path script) {
    JsonNode dependencies = metadata.path("dependencies");
    List<String> lines = new ArrayList<>();
    dependencies.forEach(each -> lines.add(each.textValue()));
    if (lines.contains(null) || !(dependencies.isArray() || dependencies.isMissingNode())) {
      throw malformed(script, "dependencies is no list of strings");
    }
    return of(lines, metadata.path("requires-python").textValue());
  }

  private static SetupException malformed(Path script, String problem) {
    return new SetupException(
        "The inline metadata of %s is malformed: %s. Write it as in dependencies = [\"pandas\"]."
            .formatted(script, problem));
  }

  private static String read(Path file) {
    try {
      return new String(Files.readAllBytes(file), UTF_8);
    } catch (IOException e) {
      throw new SetupException("Cannot read " + file + ": " + e + ". Check the path.", e);
    }
  }

  /** Leaves a copy in an environment's folder, and gives the file to install from. */
  String writeIn(Path folder) throws IOException {
    Path copy = Files.writeString(folder.resolve("requirements.txt"), text);
    return file == null || workingFolder() == null ? copy.toString() : file;
  }

  /** Where relative paths start, unless the file was left behind on another machine. */
  @Nullable Path workingFolder() {
    return file == null || !Files.exists(Path.of(file)) ? null : Path.of(file).getParent();
  }

  /** For the log. A file is only named, as it may hold an index's password. */
  @Override
  public String toString() {
    return file == null ? String.join(", ", text.lines().toList()) : file;
  }
}
