package dev.tarn.pipeline.mirror.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Turns the bytes of the log into the text that the server would give a client for them. */
final class Charsets {
  private static final Map<String, Charset> UNICODE =
      Map.of(
          "utf8",
          UTF_8,
          "utf8mb3",
          UTF_8,
          "utf8mb4",
          UTF_8,
          "ucs2",
          StandardCharsets.UTF_16BE,
          "utf16",
          StandardCharsets.UTF_16BE,
          "utf16le",
          StandardCharsets.UTF_16LE,
          "utf32",
          Charset.forName("UTF-32BE"));

  /** The collation of bytes that are no text. */
  static final int BINARY = 63;

  private final Server server;
  private final Map<Integer, Function<byte[], String>> decoders = new HashMap<>();

  Charsets(Server server) {
    this.server = server;
  }

  Function<byte[], String> of(int collation) {
    return decoders.computeIfAbsent(collation, this::decoder);
  }

  /**
   * Java's tables for the other character sets differ from the server's, so the server is asked.
   */
  private Function<byte[], String> decoder(int collation) {
    // MariaDB numbers its newer collations anew for each character set.
    String collations =
        server.isMariaDb() && server.version() >= 1010
            ? "collation_character_set_applicability"
            : "collations";
    List<String> found =
        server
            .rows(
                "SELECT s.character_set_name, s.maxlen FROM information_schema."
                    + collations
                    + " c JOIN information_schema.character_sets s ON s.character_set_name = c.character_set_name WHERE c.id = "
                    + collation)
            .get(0);
    String name = found.get(0);
    Charset unicode = collation == BINARY ? UTF_8 : UNICODE.get(name);
    if (unicode != null) {
      return bytes -> new String(bytes, unicode);
    } else if (!found.get(1).equals("1")) {
      return bytes -> isAscii(bytes) ? new String(bytes, UTF_8) : converted(name, bytes);
    }
    byte[] all = new byte[256];
    for (int i = 0; i < all.length; i++) {
      all[i] = (byte) i;
    }
    String table = converted(name, all);
    return bytes -> {
      char[] characters = new char[bytes.length];
      for (int i = 0; i < bytes.length; i++) {
        characters[i] = table.charAt(bytes[i] & 0xFF);
      }
      return new String(characters);
    };
  }

  private String converted(String charset, byte[] bytes) {
    return server.value(
        "SELECT CONVERT(x'"
            + HexFormat.of().formatHex(bytes)
            + "' USING "
            + Server.quoted(charset)
            + ")");
  }

  private static boolean isAscii(byte[] bytes) {
    for (byte each : bytes) {
      if (each < 0) {
        return false;
      }
    }
    return true;
  }
}
