package dev.tarn.pipeline.mirror.mysql;

import static java.util.Objects.requireNonNullElse;

import com.github.shyiko.mysql.binlog.event.deserialization.ColumnType;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;

/**
 * Prints MySQL's binary JSON as MySQL does, to the last space, so that equal values are equal text.
 */
final class BinaryJson {
  private static final int SMALL_OBJECT = 0;
  private static final int LARGE_OBJECT = 1;
  private static final int SMALL_ARRAY = 2;
  private static final int LARGE_ARRAY = 3;
  private static final int LITERAL = 4;
  private static final int INT16 = 5;
  private static final int UINT16 = 6;
  private static final int INT32 = 7;
  private static final int UINT32 = 8;
  private static final int INT64 = 9;
  private static final int UINT64 = 10;
  private static final int DOUBLE = 11;
  private static final int STRING = 12;
  private static final int OPAQUE = 15;
  private static final int SURE_DIGITS = 15;

  private final StringBuilder text = new StringBuilder();

  private BinaryJson() {}

  static String print(Bytes document) {
    if (document.remaining() == 0) {
      return "null";
    }
    BinaryJson printer = new BinaryJson();
    printer.value(document.count(1), document);
    return printer.text.toString();
  }

  private void value(int type, Bytes value) {
    switch (type) {
      case SMALL_OBJECT, LARGE_OBJECT -> container(value, true, type == LARGE_OBJECT ? 4 : 2);
      case SMALL_ARRAY, LARGE_ARRAY -> container(value, false, type == LARGE_ARRAY ? 4 : 2);
      case LITERAL -> text.append(List.of("null", "true", "false").get(value.count(1)));
      case INT16 -> text.append(value.signed(2));
      case UINT16 -> text.append(value.number(2));
      case INT32 -> text.append(value.signed(4));
      case UINT32 -> text.append(value.number(4));
      case INT64 -> text.append(value.signed(8));
      case UINT64 -> text.append(Long.toUnsignedString(value.number(8)));
      case DOUBLE -> text.append(number(Double.longBitsToDouble(value.number(8))));
      case STRING -> string(value.text(length(value)));
      case OPAQUE -> text.append(opaque(value.count(1), value.slice(length(value))));
      default -> throw new IllegalArgumentException("JSON of type " + type);
    }
  }

  /** A count, a size, the keys' entries and the values' entries. Offsets count from its start. */
  private void container(Bytes start, boolean object, int width) {
    int count = start.ahead(0).count(width);
    Bytes keys = start.ahead(2 * width);
    Bytes values = keys.ahead(object ? count * (width + 2) : 0);
    text.append(object ? '{' : '[');
    for (int i = 0; i < count; i++) {
      text.append(i > 0 ? ", " : "");
      if (object) {
        string(start.ahead(keys.count(width)).text(keys.count(2)));
        text.append(": ");
      }
      int type = values.count(1);
      boolean inline = type >= LITERAL && type <= (width == 4 ? UINT32 : UINT16);
      value(type, inline ? values.slice(width) : start.ahead(values.count(width)));
    }
    text.append(object ? '}' : ']');
  }

  private static int length(Bytes value) {
    int length = 0;
    int part;
    int shift = 0;
    do {
      part = value.count(1);
      length |= (part & 0x7F) << shift;
      shift += 7;
    } while (part >= 0x80);
    return length;
  }

  private void string(String value) {
    text.append('"');
    for (int i = 0; i < value.length(); i++) {
      char next = value.charAt(i);
      int escape = "\"\\\b\f\n\r\t".indexOf(next);
      if (escape >= 0) {
        text.append('\\').append("\"\\bfnrt".charAt(escape));
      } else if (next < ' ') {
        text.append("\\u").append(HexFormat.of().toHexDigits(next));
      } else {
        text.append(next);
      }
    }
    text.append('"');
  }

  private static String opaque(int type, Bytes value) {
    ColumnType known = requireNonNullElse(ColumnType.byCode(type), ColumnType.BLOB);
    return switch (known) {
      case NEWDECIMAL -> Cell.decimal(value, value.count(1), value.count(1));
      case DATE -> '"' + Temporal.packedDatetime(value.number(8), 0).substring(0, 10) + '"';
      case TIME -> '"' + Temporal.packedTime(value.number(8), 6) + '"';
      case DATETIME, TIMESTAMP -> '"' + Temporal.packedDatetime(value.number(8), 6) + '"';
      default ->
          "\"base64:type"
              + type
              + ":"
              + Base64.getMimeEncoder(76, new byte[] {'\n'})
                  .encodeToString(value.take(value.remaining()))
                  .replace("\n", "\\n")
              + '"';
    };
  }

  private static String number(double value) {
    String sign = Math.copySign(1, value) < 0 ? "-" : "";
    BigDecimal shortest = shortest(Math.abs(value));
    String digits = shortest.unscaledValue().toString();
    int point = digits.length() - shortest.scale();
    if (point > -SURE_DIGITS && (point <= SURE_DIGITS || digits.length() > point)) {
      return sign + shortest.toPlainString() + (shortest.scale() > 0 ? "" : ".0");
    }
    return sign
        + digits.charAt(0)
        + (digits.length() > 1 ? "." + digits.substring(1) : "")
        + "e"
        + (point - 1);
  }

  /** Before Java 19, {@code Double.toString} gives some numbers a digit too many. */
  private static BigDecimal shortest(double value) {
    BigDecimal exact = new BigDecimal(value);
    for (int digits = value < Double.MIN_NORMAL ? 1 : SURE_DIGITS; ; digits++) {
      // At a power of two, the next double above is further off than the next below.
      for (RoundingMode mode : List.of(RoundingMode.HALF_EVEN, RoundingMode.UP)) {
        BigDecimal rounded = exact.round(new MathContext(digits, mode));
        if (Double.parseDouble(rounded.toString()) == value) {
          return rounded.stripTrailingZeros();
        }
      }
    }
  }
}
