package dev.udfbridge.core.value;

import dev.udfbridge.error.SetupException;
import dev.udfbridge.types.DataType;
import dev.udfbridge.types.DataType.Member;
import dev.udfbridge.types.DataType.Simple;
import dev.udfbridge.types.Row;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds the type of a Java type, or of one value. */
final class Inference {
  /** Numbers of two of these types are sent as the later; the writer checks each. */
  private static final List<DataType> WIDENING =
      List.of(
          Simple.TINYINT, Simple.SMALLINT, Simple.INT, Simple.BIGINT, Simple.FLOAT, Simple.DOUBLE);

  private Inference() {}

  static DataType ofType(JavaType java, String path, int depth) {
    if (depth > DataType.MAX_DEPTH) {
      throw java.cannot(
          "cross to Python",
          path,
          "It holds itself, or nests more than %d levels deep. Flatten it."
              .formatted(DataType.MAX_DEPTH));
    }
    JavaType content = java.optionalContent();
    DataType leaf = Leaves.typeOf(java.boxed());
    if (leaf != null) {
      return leaf;
    } else if (content != null) {
      return ofType(content, path, depth);
    } else if (java.isSequence()) {
      return new DataType.ArrayOf(ofType(java.argument(0), path, depth + 1));
    } else if (java.isMap()) {
      return new DataType.MapOf(
          ofType(java.argument(0), path, depth + 1), ofType(java.argument(1), path, depth + 1));
    } else if (java.raw().isRecord()) {
      List<Member> members = new ArrayList<>();
      for (RecordType.Component part : new RecordType(java).components()) {
        DataType type =
            ofType(part.type(), java.raw().getSimpleName() + "." + part.name(), depth + 1);
        members.add(new Member(part.column(), type));
      }
      return struct(members);
    }
    throw java.cannot(
        "be given a column type",
        path,
        "Use a record, a number, String, an enum, a java.time class, or an array, List or Map of those; or declare the columns.");
  }

  static DataType ofValue(@Nullable Object given, int depth) {
    Object value = Optionals.unwrap(given);
    if (depth > DataType.MAX_DEPTH) {
      throw new SetupException(
          "A value holds itself, or nests more than %d levels deep. Flatten it."
              .formatted(DataType.MAX_DEPTH));
    } else if (value == null) {
      return Simple.VOID;
    } else if (value instanceof BigDecimal number) {
      long whole = (long) number.precision() - number.scale();
      return decimal(number.signum() == 0 ? 0 : whole, number.scale());
    } else if (value instanceof Collection<?> items) {
      return new DataType.ArrayOf(common(items, depth));
    } else if (value instanceof Object[] items) {
      return new DataType.ArrayOf(common(Arrays.asList(items), depth));
    } else if (value instanceof Map<?, ?> map) {
      DataType key = common(map.keySet(), depth);
      return new DataType.MapOf(
          key == Simple.VOID ? Simple.STRING : key, common(map.values(), depth));
    } else if (value instanceof Row row) {
      return struct(
          IntStream.range(0, row.size())
              .mapToObj(i -> new Member(row.names().get(i), ofValue(row.get(i), depth + 1)))
              .toList());
    } else if (value instanceof Record) {
      return struct(
          new RecordType(JavaType.of(value.getClass()))
              .components().stream()
                  .map(part -> new Member(part.column(), ofValue(part.of(value), depth + 1)))
                  .toList());
    }
    return ofType(JavaType.of(value.getClass()), "", depth);
  }

  private static DataType.Struct struct(List<Member> members) {
    DataType.Struct struct = new DataType.Struct(members);
    if (Set.copyOf(struct.names()).size() < members.size()) {
      throw new SetupException(
          "Two of the fields %s have one name. Rename one.".formatted(struct.names()));
    }
    return struct;
  }

  /** The smallest decimal with these digits, or the nearest, whose writer then refuses. */
  private static DataType decimal(long whole, int scale) {
    int most = DataType.Decimal.MAX_PRECISION;
    int before = (int) Math.max(0, Math.min(whole, most));
    int after = Math.max(0, Math.min(scale, most - before));
    return new DataType.Decimal(Math.max(1, before + after), after);
  }

  private static DataType common(Collection<?> values, int depth) {
    DataType common = Simple.VOID;
    for (Object value : values) {
      common = merge(common, ofValue(value, depth + 1));
    }
    return common;
  }

  private static DataType merge(DataType left, DataType right) {
    if (left.equals(right) || right == Simple.VOID) {
      return left;
    } else if (left == Simple.VOID) {
      return right;
    } else if (WIDENING.contains(left) && WIDENING.contains(right)) {
      DataType wider = WIDENING.indexOf(left) > WIDENING.indexOf(right) ? left : right;
      return wider == Simple.FLOAT ? Simple.DOUBLE : wider;
    } else if (left instanceof DataType.Decimal a && right instanceof DataType.Decimal b) {
      int whole = Math.max(a.precision() - a.scale(), b.precision() - b.scale());
      return decimal(whole, Math.max(a.scale(), b.scale()));
    } else if (left instanceof DataType.ArrayOf a && right instanceof DataType.ArrayOf b) {
      return new DataType.ArrayOf(merge(a.element(), b.element()));
    } else if (left instanceof DataType.MapOf a && right instanceof DataType.MapOf b) {
      return new DataType.MapOf(merge(a.key(), b.key()), merge(a.value(), b.value()));
    } else if (left instanceof DataType.Struct a
        && right instanceof DataType.Struct b
        && a.names().equals(b.names())) {
      return mergeFields(a.members(), b.members());
    }
    throw new SetupException(
        "One list or map holds both %s and %s. Give its values one type, or use a record."
            .formatted(left, right));
  }

  private static DataType mergeFields(List<Member> left, List<Member> right) {
    return new DataType.Struct(
        IntStream.range(0, left.size())
            .mapToObj(
                i -> new Member(left.get(i).name(), merge(left.get(i).type(), right.get(i).type())))
            .toList());
  }
}
