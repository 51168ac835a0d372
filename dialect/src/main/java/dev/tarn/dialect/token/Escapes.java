package dev.tarn.dialect.token;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;

/** The escapes of {@code E'…'} and {@code U&'…'} constants. */
final class Escapes {
  private final String text;
  private final int position;
  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
  private int at;
  private char highSurrogate;

  private Escapes(String text, int position) {
    this.text = text;
    this.position = position;
  }

  static String backslash(String text, int position) {
    Escapes escapes = new Escapes(text, position);
    return escapes.resolve(escapes::backslashEscape);
  }

  static String unicode(String text, int position) {
    Escapes escapes = new Escapes(text, position);
    return escapes.resolve(escapes::unicodeEscape);
  }

  // Octal and hexadecimal escapes give bytes, which together must be UTF-8.
  private String resolve(Runnable escape) {
    while (at < text.length()) {
      if (accept('\\')) {
        escape.run();
      } else {
        copyOne();
      }
    }
    try {
      String resolved = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes.toByteArray())).toString();
      if (resolved.indexOf('\0') < 0 && highSurrogate == 0) {
        return resolved;
      }
    } catch (CharacterCodingException notText) {
      throw invalidBytes().causedBy(notText);
    }
    throw invalidBytes();
  }

  private void backslashEscape() {
    int control = "bfnrt".indexOf(text.charAt(at));
    if (control >= 0) {
      at++;
      bytes.write("\b\f\n\r\t".charAt(control));
    } else if (hasDigit(0, 8)) {
      bytes.write((int) number(8, 1, 3));
    } else if (hasDigit(1, 16) && accept('x')) {
      bytes.write((int) number(16, 1, 2));
    } else if (accept('u')) {
      write(number(16, 4, 4));
    } else if (accept('U')) {
      write(number(16, 8, 8));
    } else {
      copyOne();
    }
  }

  private void unicodeEscape() {
    if (accept('\\')) {
      write('\\');
    } else {
      write(accept('+') ? number(16, 6, 6) : number(16, 4, 4));
    }
  }

  private void copyOne() {
    write(text.charAt(at++));
  }

  private void write(long codePoint) {
    boolean low =
        codePoint >= Character.MIN_LOW_SURROGATE && codePoint <= Character.MAX_LOW_SURROGATE;
    if (codePoint > Character.MAX_CODE_POINT || low != (highSurrogate != 0)) {
      throw invalidEscape();
    } else if (low) {
      bytes.writeBytes((highSurrogate + Character.toString((int) codePoint)).getBytes(UTF_8));
      highSurrogate = 0;
    } else if (codePoint >= Character.MIN_HIGH_SURROGATE
        && codePoint <= Character.MAX_HIGH_SURROGATE) {
      highSurrogate = (char) codePoint;
    } else {
      bytes.writeBytes(Character.toString((int) codePoint).getBytes(UTF_8));
    }
  }

  private long number(int radix, int fewest, int most) {
    int start = at;
    while (at - start < most && hasDigit(0, radix)) {
      at++;
    }
    if (at - start < fewest) {
      throw invalidEscape();
    }
    return Long.parseLong(text, start, at, radix);
  }

  private boolean hasDigit(int ahead, int radix) {
    return at + ahead < text.length()
        && text.charAt(at + ahead) < 128
        && Character.digit(text.charAt(at + ahead), radix) >= 0;
  }

  private boolean accept(char c) {
    boolean found = at < text.length() && text.charAt(at) == c;
    at += found ? 1 : 0;
    return found;
  }

  private TarnException invalidEscape() {
    return new TarnException(ErrorCode.SYNTAX_ERROR, "invalid Unicode escape").at(position);
  }

  private TarnException invalidBytes() {
    return new TarnException(
            ErrorCode.INVALID_ENCODING, "invalid byte sequence for encoding \"UTF8\"")
        .at(position);
  }
}
