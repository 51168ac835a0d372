package dev.tarn.server.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.value.Utf8;
import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.util.HexFormat;

/** Text in a URL. Java's own decoder would put a replacement in the place of what is not UTF-8. */
final class PercentEncoding {
  private PercentEncoding() {}

  static String encode(String text) {
    String encoded = URLEncoder.encode(text, UTF_8).replace("+", "%20");
    // As a segment of a path, these would mean the folder or its parent.
    return text.equals(".") || text.equals("..") ? encoded.replace(".", "%2E") : encoded;
  }

  /** A plus sign stays one. */
  static String decode(String encoded) {
    ByteBuffer bytes = ByteBuffer.allocate(encoded.length());
    for (int i = 0; i < encoded.length(); i++) {
      char next = encoded.charAt(i);
      if (next == '%' && isHex(encoded, i + 1) && isHex(encoded, i + 2)) {
        bytes.put((byte) HexFormat.fromHexDigits(encoded, i + 1, i + 3));
        i += 2;
      } else if (next == '%' || next > '~') {
        throw new TarnException(ErrorCode.INVALID_TEXT, "\"%s\" is not percent-encoded", encoded)
            .withHint(
                "In a URL, write %% as %%25, and other text than ASCII by its bytes in UTF-8.");
      } else {
        bytes.put((byte) next);
      }
    }
    return Utf8.decode(bytes.flip());
  }

  private static boolean isHex(String text, int index) {
    return index < text.length() && HexFormat.isHexDigit(text.charAt(index));
  }
}
