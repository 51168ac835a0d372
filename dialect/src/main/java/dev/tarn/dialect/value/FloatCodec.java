package dev.tarn.dialect.value;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.DoubleStream;
import org.apache.arrow.vector.FloatingPointVector;
import org.apache.arrow.vector.ValueVector;

/** {@code real} and {@code double precision}, in the fewest digits that read back exactly. */
final class FloatCodec extends Codec {
  /** Every decimal of this many digits or fewer has a double of its own. */
  private static final int DOUBLE_DIGITS = 15;

  private static final int REAL_DIGITS = 6;

  /** The powers of ten that a double holds exactly. */
  private static final double[] POWERS =
      DoubleStream.iterate(1, power -> power * 10).limit(23).toArray();

  private final boolean real;
  private final int safeDigits;
  private final ByteSink digits = new ByteSink();

  FloatCodec(int bytes) {
    real = bytes == Float.BYTES;
    safeDigits = real ? REAL_DIGITS : DOUBLE_DIGITS;
  }

  @Override
  public void text(ValueVector vector, int row, ByteSink out) {
    print(value(vector, row), out);
  }

  @Override
  public void binary(ValueVector vector, int row, ByteSink out) {
    if (real) {
      out.putInt32(Float.floatToIntBits((float) value(vector, row)));
    } else {
      out.putInt64(Double.doubleToLongBits(value(vector, row)));
    }
  }

  @Override
  void json(ValueVector vector, int row, ByteSink out) {
    if (Double.isFinite(value(vector, row))) {
      text(vector, row, out);
    } else {
      super.json(vector, row, out);
    }
  }

  @Override
  void decode(ByteBuffer binary, ByteSink out) {
    print(real ? (double) binary.getFloat() : binary.getDouble(), out);
  }

  private double value(ValueVector vector, int row) {
    double value = ((FloatingPointVector) vector).getValueAsDouble(row);
    return real ? (double) (float) value : value;
  }

  private void print(double value, ByteSink out) {
    if (!Double.isFinite(value)) {
      out.putAscii(Double.toString(value));
      return;
    }
    if (Double.doubleToRawLongBits(value) < 0) {
      out.put('-');
    }
    double size = Math.abs(value);
    if (size == 0) {
      out.put('0');
    } else if (!printIfShort(size, out)) {
      printShortest(size, out);
    }
  }

  /** Most data was typed in with few digits, which one multiplication finds. */
  private boolean printIfShort(double size, ByteSink out) {
    int scale = Math.min(safeDigits - 1 - (int) Math.floor(Math.log10(size)), POWERS.length - 1);
    if (scale < 0) {
      return false;
    }
    double scaled = Math.rint(size * POWERS[scale]);
    double back = scaled / POWERS[scale];
    if (scaled > POWERS[safeDigits] || (real ? (double) (float) back : back) != size) {
      return false;
    }
    layOut((long) scaled, -scale, out);
    return true;
  }

  private void printShortest(double size, ByteSink out) {
    // Before Java 19, Double.toString can give a digit too many. Jackson has the newer algorithm.
    String java =
        real ? NumberOutput.toString((float) size, true) : NumberOutput.toString(size, true);
    boolean ordinary =
        real
            ? size >= Float.MIN_NORMAL && size < 0x1p24
            : size >= Double.MIN_NORMAL && size < 0x1p53;
    if (!ordinary) {
      BigDecimal found =
          strictlyNearest(size, new BigDecimal(java).stripTrailingZeros().precision());
      layOut(found.unscaledValue().longValueExact(), -found.scale(), out);
      return;
    }
    int mark = java.indexOf('E');
    int end = mark < 0 ? java.length() : mark;
    int point = java.indexOf('.');
    long significand = 0;
    for (int i = 0; i < end; i++) {
      significand = i == point ? significand : significand * 10 + (java.charAt(i) - '0');
    }
    int exponent = mark < 0 ? 0 : Integer.parseInt(java, mark + 1, java.length(), 10);
    layOut(significand, exponent - (end - point - 1), out);
  }

  /**
   * At the ends of the range Java and PostgreSQL part ways: Java never prints fewer than two
   * digits, and PostgreSQL never a decimal that lies just halfway to the next number.
   */
  private BigDecimal strictlyNearest(double size, int javaDigits) {
    BigDecimal exact = new BigDecimal(size);
    double previous = real ? (double) Math.nextDown((float) size) : Math.nextDown(size);
    BigDecimal gapBelow = exact.subtract(new BigDecimal(previous));
    BigDecimal gapAbove = new BigDecimal(real ? (double) Math.ulp((float) size) : Math.ulp(size));
    for (int precision = Math.max(1, javaDigits - 1); ; precision++) {
      for (RoundingMode mode : List.of(RoundingMode.HALF_EVEN, RoundingMode.UP)) {
        BigDecimal candidate = exact.round(new MathContext(precision, mode));
        BigDecimal error = candidate.subtract(exact);
        if (error.add(error).abs().compareTo(error.signum() < 0 ? gapBelow : gapAbove) < 0) {
          return candidate;
        }
      }
    }
  }

  /** Writes {@code significand} times ten to the {@code power} as C's {@code %g} would. */
  private void layOut(long significand, int power, ByteSink out) {
    digits.clear();
    digits.putDigits(significand, 1);
    int exponent = power + digits.size() - 1;
    int count = digits.size();
    while (digits.at(count - 1) == '0') {
      count--;
    }
    boolean scientific = exponent < -4 || exponent >= safeDigits;
    int whole = scientific ? 1 : exponent + 1;
    for (int i = Math.min(0, whole - 1); i < Math.max(count, whole); i++) {
      if (i == whole) {
        out.put('.');
      }
      out.put(i >= 0 && i < count ? digits.at(i) : '0');
    }
    if (scientific) {
      out.putAscii(exponent < 0 ? "e-" : "e+");
      out.putDigits(Math.abs(exponent), 2);
    }
  }
}
