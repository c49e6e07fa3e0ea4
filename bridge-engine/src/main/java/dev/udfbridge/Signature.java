package dev.udfbridge;

import dev.udfbridge.engine.function.Description;
import dev.udfbridge.engine.function.UdfSpec;
import dev.udfbridge.types.DataType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * How a function can be called.
 *
 * @param returns as set on the {@link Udf}, else from its decorator or hint
 * @param parameters the names of those that can be given by position. The last is {@code *name} if
 *     the function takes any number, as an iterator function does.
 * @param required how many of them have no default
 */
public record Signature(
    Mode mode, Optional<DataType> returns, List<String> parameters, int required) {

  public Signature {
    parameters = List.copyOf(parameters);
  }

  static Signature of(UdfSpec udf, Description description) {
    Optional<DataType> returns =
        Optional.ofNullable(udf.returns())
            .or(() -> Optional.ofNullable(description.returns()).map(DataType::parse));
    List<Description.Parameter> all = description.parameters();
    if (all == null || description.mode() == Mode.ITERATOR) {
      return new Signature(description.mode(), returns, List.of("*columns"), all == null ? 0 : 1);
    }
    List<String> names = new ArrayList<>();
    int required = 0;
    for (Description.Parameter each : all) {
      if (each.kind().equals("positional")) {
        names.add(each.name());
        required += each.hasDefault() ? 0 : 1;
      } else if (each.kind().equals("varargs")) {
        names.add("*" + each.name());
      }
    }
    return new Signature(description.mode(), returns, names, required);
  }
}
