package dev.udfbridge.duckdb;

import dev.udfbridge.error.InputException;
import dev.udfbridge.types.DataType;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Iterator;
import java.util.List;
import org.apache.arrow.vector.ipc.ReadChannel;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a Parquet file says of its columns that DuckDB does not pass on: names that differ only in
 * letter case, durations and time zones.
 *
 * @param arrow the Arrow schema that the writer stored, if it did
 */
record ParquetFooter(List<Node> columns, List<Field> arrow) {
  private static final Logger LOG = LoggerFactory.getLogger(ParquetFooter.class);

  /** A column or a group in Parquet's own schema. */
  record Node(String name, boolean int96, boolean list, List<Node> children) {
    boolean holdsInt96() {
      return int96 || children.stream().anyMatch(Node::holdsInt96);
    }
  }

  private record Row(String name, String type, String converted, int precision, int children) {
    static Row of(ResultSet row) throws SQLException {
      return new Row(
          row.getString(1), row.getString(2), row.getString(3), row.getInt(4), row.getInt(5));
    }
  }

  static ParquetFooter read(Path file, Database database) throws IOException, SQLException {
    String schema =
        "SELECT name, concat(type), concat(converted_type), precision, num_children FROM parquet_schema(%s)";
    Node root = node(database.list(schema.formatted(Sql.file(file)), Row::of).iterator(), file);
    String stored =
        "SELECT decode(value) FROM parquet_kv_metadata(%s) WHERE key = 'ARROW:schema'::BLOB";
    List<String> arrow = database.list(stored.formatted(Sql.file(file)), row -> row.getString(1));
    return new ParquetFooter(
        root.children, arrow.isEmpty() ? List.of() : decode(arrow.get(0), file));
  }

  private static Node node(Iterator<Row> rows, Path file) {
    Row row = rows.next();
    if (row.precision > DataType.Decimal.MAX_PRECISION) {
      // DuckDB would read it as a double.
      throw new InputException(
          "Column %s of %s is a decimal of %d digits, and the limit is %d. Write it again as text or with fewer digits."
              .formatted(row.name, file, row.precision, DataType.Decimal.MAX_PRECISION));
    }
    List<Node> children = new ArrayList<>();
    for (int i = 0; i < row.children; i++) {
      children.add(node(rows, file));
    }
    return new Node(row.name, row.type.equals("INT96"), row.converted.equals("LIST"), children);
  }

  private static List<Field> decode(String base64, Path file) {
    var bytes = new ByteArrayInputStream(Base64.getMimeDecoder().decode(base64));
    try (ReadChannel channel = new ReadChannel(Channels.newChannel(bytes))) {
      return MessageSerializer.deserializeSchema(channel).getFields();
    } catch (IOException | RuntimeException e) {
      // Arrow for Java knows fewer types than pyarrow, and Parquet's own types still hold.
      LOG.warn(
          "Durations in {} are read as integers: its Arrow schema is unreadable ({}).",
          file,
          e.getMessage());
      return List.of();
    }
  }

  boolean hasInt96() {
    return columns.stream().anyMatch(Node::holdsInt96);
  }

  /** DuckDB's columns under their own names and types, as far as their layout allows. */
  List<Field> restore(List<Field> read, String zone) {
    return restore(read, columns, arrow, zone);
  }

  private static List<Field> restore(
      List<Field> read, List<Node> nodes, List<Field> hints, String zone) {
    List<Field> fields = new ArrayList<>();
    for (int i = 0; i < read.size(); i++) {
      Node node = nodes.size() == read.size() ? nodes.get(i) : null;
      Field hint = hints.size() == read.size() ? hints.get(i) : null;
      fields.add(restore(read.get(i), node, hint, zone));
    }
    return fields;
  }

  private static Field restore(Field read, @Nullable Node node, @Nullable Field hint, String zone) {
    List<Field> children =
        restore(
            read.getChildren(),
            node == null ? List.of() : childrenOf(node),
            hint == null ? List.of() : hint.getChildren(),
            zone);
    // DuckDB appends a number to a name that it has seen before in any letter case.
    boolean renamed = node != null && read.getName().startsWith(node.name + "_");
    ArrowType type = type(read.getType(), node != null && node.int96, hint, zone);
    // An extension type, such as pandas's Period, lives in the metadata of a column of its storage.
    boolean stored = hint != null && hint.getType().equals(type) && children.isEmpty();
    return new Field(
        node != null && renamed ? node.name : read.getName(),
        new FieldType(
            read.isNullable(), type, null, hint != null && stored ? hint.getMetadata() : null),
        children);
  }

  // Parquet has a group between a list and its element, where Arrow has none.
  private static List<Node> childrenOf(Node node) {
    boolean wrapped = node.list && node.children.get(0).children.size() == 1;
    return wrapped ? node.children.get(0).children : node.children;
  }

  private static ArrowType type(ArrowType read, boolean int96, @Nullable Field hint, String zone) {
    ArrowType hinted = hint == null ? null : hint.getType();
    if (hinted instanceof ArrowType.Duration && read.equals(new ArrowType.Int(64, true))) {
      return hinted;
    } else if (read instanceof ArrowType.Timestamp timestamp) {
      // Spark and Hive write instants as INT96, which has no zone.
      boolean instant = timestamp.getTimezone() != null || (int96 && hint == null);
      String own = hinted instanceof ArrowType.Timestamp stored ? stored.getTimezone() : null;
      String label = own != null && (instant || int96) ? own : instant ? zone : null;
      return new ArrowType.Timestamp(timestamp.getUnit(), label);
    }
    return read;
  }
}
