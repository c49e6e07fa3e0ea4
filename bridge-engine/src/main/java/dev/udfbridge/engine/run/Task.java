package dev.udfbridge.engine.run;

import dev.udfbridge.arrow.ArrowDecoder;
import dev.udfbridge.arrow.ArrowEncoder;
import dev.udfbridge.core.process.Launch;
import dev.udfbridge.core.protocol.Init;
import dev.udfbridge.core.protocol.InputEncoder;
import dev.udfbridge.core.protocol.OutputDecoder;
import dev.udfbridge.core.schema.ArrowFields;
import dev.udfbridge.core.vector.BatchLimit;
import dev.udfbridge.engine.run.EvalType.Trait;
import dev.udfbridge.error.Site;
import dev.udfbridge.pickle.PickleDecoder;
import dev.udfbridge.pickle.PickleDecoder.Shape;
import dev.udfbridge.pickle.PickleEncoder;
import dev.udfbridge.types.DataType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * What every worker of one crossing is asked to do.
 *
 * @param functions the names of the functions, for messages
 * @param results the canonical fields of the results
 * @param timeout the longest time for one batch or group, or null for none
 */
public record Task(
    Launch launch,
    EvalType type,
    Init init,
    List<String> functions,
    List<Field> results,
    BatchLimit limit,
    @Nullable Duration timeout) {

  boolean stock() {
    return launch.stock();
  }

  Task withRows(int rows) {
    return new Task(launch, type, init, functions, results, limit.withRows(rows), timeout);
  }

  /** The site of a failure in one function, or in any of them if {@code function} is -1. */
  Site site(int function) {
    boolean known = function >= 0 && function < functions.size();
    return new Site(known ? functions.get(function) : String.join(", ", functions), type.mode());
  }

  InputEncoder encoder(List<Field> columns) {
    if (!type.isPickled()) {
      return new ArrowEncoder(columns, type.has(Trait.STRUCT_IN));
    }
    return new PickleEncoder(columns.stream().map(ArrowFields::typeOf).toList(), !stock());
  }

  /** The columns that come back. Our worker adds, to a lateral result, the row that made it. */
  List<Field> received() {
    List<Field> columns = new ArrayList<>(results);
    if (type.has(Trait.LATERAL) && !stock()) {
      columns.add(ArrowFields.of("row", DataType.Simple.BIGINT, "UTC"));
    }
    return columns;
  }

  OutputDecoder decoder(BufferAllocator allocator) {
    if (!type.isPickled()) {
      return new ArrowDecoder(received(), type.returnsTable(), allocator);
    }
    Shape stockShape = type.has(Trait.LATERAL) ? Shape.TABLE_ROWS : Shape.VALUES;
    return new PickleDecoder(received(), stock() ? stockShape : Shape.COLUMNS, allocator);
  }
}
