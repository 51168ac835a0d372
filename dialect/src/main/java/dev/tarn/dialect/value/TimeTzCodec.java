package dev.tarn.dialect.value;

import java.nio.ByteBuffer;
import org.apache.arrow.vector.ValueVector;

/** {@code time with time zone}. It arrives as text, since Arrow's time has no offset. */
final class TimeTzCodec extends Codec {
  private static final int OFFSET_LIMIT = 16 * 3600;

  private final Codec time = new TimeCodec();

  @Override
  public void text(ValueVector vector, int row, ByteSink out) {
    TextCodec.copy(vector, row, out);
  }

  @Override
  public void binary(ValueVector vector, int row, ByteSink out) {
    ByteSink text = textOf(vector, row);
    long micros = seconds(text, 0) * IsoText.MICROS_PER_SECOND;
    int at = "00:00:00".length();
    if (text.at(at) == '.') {
      for (long unit = IsoText.MICROS_PER_SECOND / 10; text.at(++at) >= '0'; unit /= 10) {
        micros += unit * (text.at(at) - '0');
      }
    }
    out.putInt64(micros);
    // The binary form counts seconds west.
    out.putInt32((text.at(at) == '-' ? 1 : -1) * seconds(text, at + 1));
  }

  /** Reads {@code HH[:MM[:SS]]}. */
  private static int seconds(ByteSink text, int from) {
    int seconds = 0;
    for (int at = from, unit = 3600; unit > 0 && at < text.size(); at += 3, unit /= 60) {
      seconds += unit * ((text.at(at) - '0') * 10 + (text.at(at + 1) - '0'));
    }
    return seconds;
  }

  @Override
  void decode(ByteBuffer binary, ByteSink out) {
    time.decode(binary, out);
    int west = binary.getInt();
    require(west > -OFFSET_LIMIT && west < OFFSET_LIMIT, "the time zone offset is out of range");
    IsoText.offset(-west, false, out);
  }
}
