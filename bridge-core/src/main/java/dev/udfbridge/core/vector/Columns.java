package dev.udfbridge.core.vector;

import dev.udfbridge.error.SetupException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BaseLargeVariableWidthVector;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.BaseVariableWidthViewVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.ExtensionTypeVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.NullVector;
import org.apache.arrow.vector.complex.DenseUnionVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.LargeListVector;
import org.apache.arrow.vector.complex.LargeListViewVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.ListViewVector;
import org.apache.arrow.vector.complex.RunEndEncodedVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.complex.UnionVector;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** Turns Arrow's vectors into columns and back, sharing their buffers. */
final class Columns {
  private Columns() {}

  /** A view of a vector, valid until that is changed or closed. */
  static Column of(FieldVector vector) {
    if (vector instanceof BaseFixedWidthVector fixed) {
      Layout layout = vector instanceof BitVector ? Layout.BITS : Layout.FIXED;
      return of(vector, layout, fixed.getTypeWidth(), vector.getDataBuffer());
    } else if (vector instanceof BaseVariableWidthVector) {
      return of(vector, Layout.BYTES, 4, vector.getOffsetBuffer(), vector.getDataBuffer());
    } else if (vector instanceof BaseLargeVariableWidthVector) {
      return of(vector, Layout.BYTES, 8, vector.getOffsetBuffer(), vector.getDataBuffer());
    } else if (vector instanceof BaseVariableWidthViewVector views) {
      List<ArrowBuf> buffers = new ArrayList<>(List.of(views.getDataBuffer()));
      buffers.addAll(views.getDataBuffers());
      return of(vector, Layout.VIEW, 16, buffers.toArray(ArrowBuf[]::new));
    } else if (vector instanceof ExtensionTypeVector<?> extension) {
      return of((FieldVector) extension.getUnderlyingVector());
    } else if (vector instanceof NullVector) {
      return of(vector, Layout.NULL, 0);
    }
    return nested(vector);
  }

  private static Column nested(FieldVector vector) {
    if (vector instanceof StructVector) {
      return of(vector, Layout.STRUCT, 0);
    } else if (vector instanceof ListVector) {
      return of(vector, Layout.LIST, 4, vector.getOffsetBuffer());
    } else if (vector instanceof LargeListVector) {
      return of(vector, Layout.LIST, 8, vector.getOffsetBuffer());
    } else if (vector instanceof FixedSizeListVector list) {
      return of(vector, Layout.FIXED_LIST, list.getListSize());
    } else if (vector instanceof ListViewVector list) {
      return of(vector, Layout.LIST_VIEW, 4, list.getOffsetBuffer(), list.getSizeBuffer());
    } else if (vector instanceof LargeListViewVector list) {
      return of(vector, Layout.LIST_VIEW, 8, list.getOffsetBuffer(), list.getSizeBuffer());
    } else if (vector instanceof UnionVector union) {
      return of(vector, Layout.SPARSE_UNION, 1, union.getTypeBuffer());
    } else if (vector instanceof DenseUnionVector union) {
      return of(vector, Layout.DENSE_UNION, 1, union.getTypeBuffer(), union.getOffsetBuffer());
    } else if (vector instanceof RunEndEncodedVector) {
      return of(vector, Layout.RUNS, 0);
    }
    throw new SetupException(
        "Column %s is a %s, which has none of Arrow's layouts. Copy it to a standard vector."
            .formatted(vector.getName(), vector.getClass().getName()));
  }

  private static Column of(FieldVector vector, Layout layout, int width, ArrowBuf... buffers) {
    List<Column> children = new ArrayList<>();
    for (FieldVector child : vector.getChildrenFromFields()) {
      children.add(of(child));
    }
    boolean union = layout == Layout.SPARSE_UNION || layout == Layout.DENSE_UNION;
    return new Column(
        layout,
        width,
        vector.getValueCount(),
        layout.hasValidity() ? vector.getValidityBuffer() : null,
        List.of(buffers),
        children,
        union ? typeIds(vector, children.size()) : new int[0]);
  }

  private static int[] typeIds(FieldVector union, int children) {
    int[] ids = ((ArrowType.Union) union.getField().getType()).getTypeIds();
    return ids == null || ids.length == 0 ? IntStream.range(0, children).toArray() : ids;
  }

  /** Makes a vector of the column's shape hold its buffers, in place of those that it had. */
  static void load(FieldVector vector, Column column, Scratch scratch) {
    List<ArrowBuf> buffers = new ArrayList<>();
    if (column.layout.hasValidity()) {
      buffers.add(
          column.validity == null ? scratch.ones(column.rows) : scratch.local(column.validity));
    }
    for (ArrowBuf buffer : column.buffers) {
      buffers.add(scratch.local(buffer));
    }
    // Arrow reads the count of NULLs only where it is given no validity bits.
    vector.loadFieldBuffers(new ArrowFieldNode(column.rows, 0), buffers);
    List<FieldVector> children = vector.getChildrenFromFields();
    for (int i = 0; i < children.size(); i++) {
      load(children.get(i), column.child(i), scratch);
    }
  }
}
