package dev.udfbridge.duckdb;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.udfbridge.core.schema.ArrowFields;
import dev.udfbridge.core.schema.ColumnNames;
import dev.udfbridge.error.InputException;
import dev.udfbridge.types.DataType;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * Reads JSON objects, one after another or in one array, in two passes: Jackson checks them and
 * settles the columns' types, and DuckDB converts them.
 */
final class JsonInput {
  private static final Pattern LONE_RETURN = Pattern.compile("\r[^\n]");

  private interface RecordAction {
    void take(JsonParser in) throws IOException;
  }

  private final JsonFactory json =
      JsonFactory.builder()
          // Python's json module writes NaN and Infinity.
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .enable(JsonReadFeature.ALLOW_TRAILING_COMMA)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(DataType.MAX_DEPTH)
                  .maxStringLength(TextInput.MAX_RECORD_BYTES)
                  .build())
          .build();
  private final JsonShape shape = JsonShape.ofRecords();

  /** The files that do not hold plainly one record a line. */
  private final Set<Path> irregular = new HashSet<>();

  private final Database database;
  private final ReadOptions options;

  private JsonInput(Database database, ReadOptions options) {
    this.database = database;
    this.options = options;
  }

  static List<Query> queries(List<Path> files, Database database, ReadOptions options)
      throws IOException {
    JsonInput input = new JsonInput(database, options);
    for (Path file : files) {
      input.survey(file);
    }
    List<Field> fields = input.fields(files.get(0));
    List<Query> queries = new ArrayList<>();
    for (Path file : files) {
      queries.add(new Query(file, fields, input.sql(file, fields)));
    }
    return queries;
  }

  private void survey(Path file) throws IOException {
    int[] lastLine = {0};
    forEachRecord(
        file,
        in -> {
          int start = in.currentLocation().getLineNr();
          shape.add(in);
          int end = in.currentLocation().getLineNr();
          if (start == lastLine[0] || start != end || !in.getParsingContext().inRoot()) {
            irregular.add(file);
          }
          lastLine[0] = end;
        });
    // DuckDB knows neither a byte-order mark nor a lone carriage return.
    try (InputStream bytes = TextInput.bytes(file)) {
      String head = new String(bytes.readNBytes(1 << 16), StandardCharsets.ISO_8859_1);
      if (!head.startsWith("{") || LONE_RETURN.matcher(head).find()) {
        irregular.add(file);
      }
    }
  }

  private void forEachRecord(Path file, RecordAction action) {
    try (JsonParser in = json.createParser(TextInput.open(file, options))) {
      long left = options.rowsToJudge();
      for (JsonToken token; left > 0 && (token = in.nextToken()) != null; ) {
        TextInput.checkInterrupt();
        if (token == JsonToken.START_OBJECT) {
          action.take(in);
          left--;
        } else if (!isOuterArray(in)) {
          throw new JsonParseException(in, "a record is no object");
        }
      }
    } catch (JsonProcessingException e) {
      String where = e.getLocation() == null ? "" : "line " + e.getLocation().getLineNr() + " of ";
      String problem = e.getOriginalMessage().replaceAll("(?s)(, from `|\\(start marker|\n).*", "");
      throw new InputException(
          "Cannot read %s%s as JSON: %s. Mend it, so that each line is one object."
              .formatted(where, file, Preview.visible(problem.strip())),
          e);
    } catch (IOException e) {
      throw Failures.unreadable(file, e);
    }
  }

  private static boolean isOuterArray(JsonParser in) {
    return in.currentToken() == JsonToken.END_ARRAY
        || (in.currentToken() == JsonToken.START_ARRAY
            && in.getParsingContext().getParent().inRoot()
            && in.getParsingContext().getParent().getCurrentIndex() == 0);
  }

  private List<Field> fields(Path file) {
    // With no record to show the columns, the schema gives them.
    List<DataType.Member> members = shape.members().isEmpty() ? options.schema() : shape.members();
    if (members.isEmpty()) {
      throw new InputException(
          "%s holds no keys, so its columns are unknown. Check the export that made it, or name them with --schema."
              .formatted(file));
    }
    List<String> names = members.stream().map(DataType.Member::name).toList();
    Map<Integer, DataType> declared = TextInput.declared(names, options);
    List<Field> fields = new ArrayList<>();
    for (DataType.Member member : members) {
      DataType type = declared.getOrDefault(fields.size(), member.type());
      fields.add(ArrowFields.of(member.name(), type, options.zone().getId()));
    }
    return fields;
  }

  private String sql(Path file, List<Field> fields) throws IOException {
    String source =
        "%s, format = 'newline_delimited', maximum_object_size = %d"
            .formatted(
                TextInput.source(readable(file, ArrowFields.typeOf(fields))),
                TextInput.MAX_RECORD_BYTES);
    List<String> names = ColumnNames.of(fields);
    boolean named = JsonShape.suitDuckDb(names);
    List<String> values = new ArrayList<>();
    List<String> cells = new ArrayList<>();
    for (Field field : fields) {
      String own = named ? shape.duckDbType(field.getName(), ArrowFields.typeOf(field)) : null;
      int number = cells.size() + 1;
      Conversion conversion = new Conversion(field.getName(), '.', Spellings.PLAIN_DATES, options);
      values.add(
          (own == null ? conversion.sql("c" + number, field) : "c" + number) + " AS v" + number);
      cells.add(
          named
              ? Sql.name(field.getName()) + ": " + Sql.text(own == null ? "VARCHAR" : own)
              : "texts[%d]".formatted(number));
    }
    String table =
        named
            ? "read_json(%s, records = true, columns = {%s})"
                .formatted(source, String.join(", ", cells))
            : "(SELECT %s FROM (SELECT %s AS texts FROM read_json_objects(%s)))"
                .formatted(String.join(", ", cells), Conversion.members("json", names), source);
    String aliases =
        IntStream.rangeClosed(1, names.size())
            .mapToObj(i -> "c" + i)
            .collect(Collectors.joining(", "));
    return "SELECT %s FROM %s AS records(%s)".formatted(String.join(", ", values), table, aliases);
  }

  private Path readable(Path file, DataType type) throws IOException {
    boolean needsCopy =
        irregular.contains(file)
            || shape.wouldBeRespelled(type)
            || !options.encoding().equals(StandardCharsets.UTF_8)
            || options.rowsToJudge() < Long.MAX_VALUE;
    if (!needsCopy) {
      return file;
    }
    Path copy = Files.createTempFile(database.scratch(), null, ".jsonl");
    try (JsonGenerator out = json.createGenerator(Files.newOutputStream(copy))) {
      JsonCopy records = new JsonCopy(json, type);
      forEachRecord(file, in -> records.add(in, out));
    }
    return copy;
  }
}
