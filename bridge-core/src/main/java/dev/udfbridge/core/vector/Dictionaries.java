package dev.udfbridge.core.vector;

import dev.udfbridge.error.InputException;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;

/** Replaces dictionary indexes by their values, at any depth. */
final class Dictionaries {
  private final DictionaryProvider provider;

  /** The provider is asked anew for each column, as a stream may replace its dictionaries. */
  Dictionaries(DictionaryProvider provider) {
    this.provider = provider;
  }

  static boolean areIn(Field field) {
    return field.getDictionary() != null
        || field.getChildren().stream().anyMatch(Dictionaries::areIn);
  }

  /** The field of the decoded values. */
  Field decode(Field field) {
    if (!areIn(field)) {
      return field;
    }
    Field values = field.getDictionary() == null ? field : dictionary(field).getField();
    return new Field(
        field.getName(),
        new FieldType(field.isNullable(), values.getType(), null, field.getMetadata()),
        values.getChildren().stream().map(this::decode).toList());
  }

  /** The decoded values, which share no buffer with a dictionary. */
  Column decode(Field field, Column column, Scratch scratch) {
    if (field.getDictionary() == null) {
      return decodeChildren(field, column, scratch);
    }
    FieldVector dictionary = dictionary(field);
    Column values = Columns.of(dictionary);
    boolean signed = ((ArrowType.Int) field.getType()).getIsSigned();
    Spans spans = new Spans();
    for (int row = 0; row < column.rows; row++) {
      if (column.isNull(row)) {
        spans.addNulls(1);
      } else {
        long index = signed ? column.getLong(row) : column.getUnsigned(row);
        Column.check(index >= 0 && index < values.rows);
        spans.add(0, (int) index, 1);
      }
    }
    Column taken = new Copier(values, false).copy(spans, scratch);
    return decodeChildren(dictionary.getField(), taken, scratch);
  }

  private Column decodeChildren(Field field, Column column, Scratch scratch) {
    if (field.getChildren().stream().noneMatch(Dictionaries::areIn)) {
      return column;
    }
    List<Column> children = new ArrayList<>();
    for (int i = 0; i < column.children.size(); i++) {
      children.add(decode(field.getChildren().get(i), column.child(i), scratch));
    }
    return column.with(column.rows, column.validity, column.buffers, children);
  }

  private FieldVector dictionary(Field field) {
    Dictionary dictionary = provider.lookup(field.getDictionary().getId());
    if (dictionary == null) {
      throw new InputException(
          "The Arrow data has no dictionary for %s. Check the code that wrote it."
              .formatted(field.getName()));
    }
    return dictionary.getVector();
  }
}
