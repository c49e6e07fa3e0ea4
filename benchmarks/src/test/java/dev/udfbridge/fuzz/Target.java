package dev.udfbridge.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.udfbridge.error.SetupException;
import dev.udfbridge.pickle.PickleDecoder.Shape;
import dev.udfbridge.types.DataType;
import java.util.Locale;

/** A decoder under test. In lower case, its name is that of its folders of inputs. */
enum Target {
  FRAMES,
  TYPES,
  PICKLE_COLUMNS,
  PICKLE_VALUES,
  PICKLE_TABLE,
  ARROW;

  static Target named(String name) {
    return valueOf(name.toUpperCase(Locale.ROOT));
  }

  /**
   * True if the decoder takes the input, and false if it refuses it in a documented way. Whatever
   * is thrown is a finding.
   */
  boolean accepts(byte[] input) {
    return switch (this) {
      case FRAMES -> Frames.accepts(input);
      case TYPES -> isType(new String(input, UTF_8));
      case PICKLE_COLUMNS -> Results.acceptsPickle(input, Shape.COLUMNS);
      case PICKLE_VALUES -> Results.acceptsPickle(input, Shape.VALUES);
      case PICKLE_TABLE -> Results.acceptsPickle(input, Shape.TABLE_ROWS);
      case ARROW -> Results.acceptsArrow(input);
    };
  }

  private static boolean isType(String text) {
    DataType type;
    try {
      type = DataType.parse(text);
    } catch (SetupException e) {
      return false;
    }
    assertThat(DataType.parse(type.toString())).isEqualTo(type);
    return true;
  }
}
