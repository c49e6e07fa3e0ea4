package dev.udfbridge.pickle;

import java.math.BigDecimal;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Says what a call in a pickle would give, without making it. */
final class Reductions {
  /** Parsing is quadratic in the digits. The exact value of any double has fewer than this. */
  private static final int MAX_DECIMAL_LENGTH = 1100;

  private static final Map<Character, String> NUMPY_KINDS =
      Map.of('i', "int", 'u', "uint", 'f', "float", 'c', "complex");

  private Reductions() {}

  static Object call(@Nullable Object callable, @Nullable Object[] arguments) {
    Object first = arguments.length == 0 ? null : arguments[0];
    if (!(callable instanceof Py.Global global)) {
      return foreign("object");
    }
    return switch (global.name()) {
      case "decimal.Decimal" -> decimal(first);
      case "collections.OrderedDict", "collections.defaultdict" -> new Py.Container("dict");
      case "collections.Counter" -> first instanceof Py.Container ? first : foreign(global.name());
      case "numpy.dtype" -> new Py.Foreign(global.name(), numpyName(first));
      default -> foreign(className(global.name(), first));
    };
  }

  static Object decimal(@Nullable Object argument) {
    if (!(argument instanceof Py.Chars digits) || digits.length() > MAX_DECIMAL_LENGTH) {
      return new Py.Foreign("Decimal", "a number of over a thousand digits");
    }
    try {
      return new BigDecimal(digits.head(MAX_DECIMAL_LENGTH));
    } catch (NumberFormatException e) {
      // NaN and the infinities.
      return new Py.Foreign("Decimal", digits.head(40));
    }
  }

  // Many classes pickle as a call of a helper, whose name would mean nothing to a user.
  private static String className(String callable, @Nullable Object first) {
    if (callable.endsWith("._reconstructor") && first instanceof Py.Global type) {
      return type.name();
    } else if (callable.equals("pyspark.sql.types._create_row")) {
      return "pyspark.sql.Row";
    } else if (!callable.startsWith("numpy.")) {
      return callable;
    } else if (callable.endsWith(".scalar") && first instanceof Py.Foreign dtype) {
      return "numpy." + dtype.shown();
    }
    return "numpy.ndarray";
  }

  /** Turns a dtype's code, such as {@code f8}, into its name, {@code float64}. */
  private static String numpyName(@Nullable Object argument) {
    String code = argument instanceof Py.Chars chars ? chars.head(8) : "";
    if (code.matches("[iufc][0-9]{1,2}")) {
      return NUMPY_KINDS.get(code.charAt(0)) + Byte.SIZE * Integer.parseInt(code.substring(1));
    }
    return code.equals("b1") ? "bool" : code.startsWith("U") ? "str_" : "generic";
  }

  private static Py.Foreign foreign(String type) {
    return new Py.Foreign(type, "an object");
  }
}
