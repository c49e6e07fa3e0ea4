package dev.udfbridge.duckdb;

import dev.udfbridge.types.DataType;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.arrow.vector.types.pojo.Field;

/** Reads CSV and TSV in two passes: one settles the columns' types, one converts the text. */
final class CsvInput {

  private final ReadOptions options;
  private final Columns columns = new Columns();

  /** For each file, the position among all columns of each column that it has. */
  private final Map<CsvSurvey, Map<CsvColumn.Place, Integer>> files = new LinkedHashMap<>();

  private CsvInput(ReadOptions options) {
    this.options = options;
  }

  static List<Query> queries(List<Path> paths, Database database, ReadOptions options)
      throws SQLException {
    database.stopOptimising();
    CsvInput input = new CsvInput(options);
    Surveys.of(paths, database, options).forEach(input::add);
    return input.queries();
  }

  private void add(CsvSurvey survey) {
    List<String> header = survey.file().names();
    List<CsvColumn.Place> places = new ArrayList<>();
    List<String> names = new ArrayList<>();
    for (int i = 0; i < header.size(); i++) {
      boolean unnamed = header.get(i).isEmpty();
      // Spreadsheets save empty columns beside a table.
      boolean unused =
          unnamed && options.header() && !survey.tallies().get(i).has(Tally.Mark.FILLED) && i > 0;
      if (!unused) {
        places.add(new CsvColumn.Place(survey, i));
        names.add(unnamed ? "_c" + i : header.get(i));
      }
    }
    int[] at = columns.add(names);
    Map<CsvColumn.Place, Integer> positions = new LinkedHashMap<>();
    for (int i = 0; i < at.length; i++) {
      positions.put(places.get(i), at[i]);
    }
    files.put(survey, positions);
  }

  private List<Query> queries() throws SQLException {
    Map<Integer, DataType> declared = TextInput.declared(columns.names(), options);
    Map<Integer, List<CsvColumn.Place>> places = new HashMap<>();
    for (var file : files.entrySet()) {
      file.getValue()
          .forEach((place, at) -> places.computeIfAbsent(at, k -> new ArrayList<>()).add(place));
      file.getKey().checkEnds(indexesOf(file.getValue(), declared.keySet()));
    }
    List<CsvColumn> settled = new ArrayList<>();
    for (String name : columns.names()) {
      int at = settled.size();
      settled.add(
          new CsvColumn(name, places.getOrDefault(at, List.of()), declared.get(at), options));
    }
    List<Query> queries = new ArrayList<>();
    for (var file : files.entrySet()) {
      queries.add(query(file.getKey().file(), file.getValue(), settled));
    }
    return queries;
  }

  private static Set<Integer> indexesOf(Map<CsvColumn.Place, Integer> file, Set<Integer> wanted) {
    return file.entrySet().stream()
        .filter(entry -> wanted.contains(entry.getValue()))
        .map(entry -> entry.getKey().index())
        .collect(Collectors.toSet());
  }

  private static Query query(
      CsvFile file, Map<CsvColumn.Place, Integer> positions, List<CsvColumn> settled)
      throws SQLException {
    List<Field> fields = new ArrayList<>();
    List<String> values = new ArrayList<>();
    for (var entry : positions.entrySet()) {
      CsvColumn column = settled.get(entry.getValue());
      fields.add(column.field());
      values.add(column.sql(entry.getKey()) + " AS v" + values.size());
    }
    String sql =
        "SELECT %s FROM %s".formatted(String.join(", ", values), file.rows(Long.MAX_VALUE));
    return new Query(file.path(), fields, sql);
  }
}
