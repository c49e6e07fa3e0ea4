package dev.udfbridge.pickle;

import dev.udfbridge.core.protocol.InputEncoder;
import dev.udfbridge.core.protocol.Marker;
import dev.udfbridge.core.vector.Batch;
import dev.udfbridge.types.DataType;
import io.netty.buffer.ByteBuf;
import java.util.List;

/** Writes batches as frames of pickled rows. */
public final class PickleEncoder implements InputEncoder {
  private final BatchPickler pickler;
  private final boolean flat;

  /** A {@code flat} frame, which only our worker reads, holds columns and no tuple for each row. */
  public PickleEncoder(List<DataType> types, boolean flat) {
    this.pickler = new BatchPickler(types);
    this.flat = flat;
  }

  @Override
  public void begin(ByteBuf out) {}

  @Override
  public void write(Batch batch, ByteBuf out) {
    Marker.requireFrameHolds(batch.bytes());
    int lengthAt = out.writerIndex();
    out.writeInt(0);
    if (flat) {
      pickler.columns(batch, out);
    } else {
      pickler.rows(batch, out);
    }
    out.setInt(lengthAt, out.writerIndex() - lengthAt - Integer.BYTES);
  }

  @Override
  public void end(ByteBuf out) {
    out.writeInt(Marker.END_OF_DATA);
  }
}
