package dev.tarn.server.pgwire;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.Lake;
import dev.tarn.server.tls.Certificates;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** Reads a connection's first messages, up to the one that says what the client wants. */
final class Handshake {
  private static final int VERSION_3_0 = 3 << 16;
  private static final int CANCEL_REQUEST = 80877102;
  private static final int SSL_REQUEST = 80877103;
  private static final int GSS_REQUEST = 80877104;
  private static final int TLS_HANDSHAKE = 0x16;
  private static final String EXTENSION_PREFIX = "_pq_.";

  private Handshake() {}

  static Startup read(Wire wire, Inbound in, Outbound out, Optional<Certificates> tls) {
    // Since PostgreSQL 17, a client may begin its handshake without asking.
    if (tls.isPresent() && wire.nextByte() == TLS_HANDSHAKE) {
      wire.secureDirectly(tls.get().current());
    }
    Set<Integer> encryptions = new HashSet<>(Set.of(SSL_REQUEST, GSS_REQUEST));
    while (true) {
      Message message = in.startup();
      int code = message.int32();
      if (code == CANCEL_REQUEST) {
        // Most clients send this without TLS, whatever their session uses.
        return new Startup.Cancel(new Roster.CancelKey(message.int32(), message.int32()));
      } else if (wire.identity().isPresent() || !encryptions.remove(code)) {
        if (tls.isPresent() && wire.identity().isEmpty()) {
          throw new TarnException(
                  ErrorCode.INVALID_AUTHORIZATION, "the server takes only connections with TLS")
              .withHint("Connect with sslmode=verify-full.");
        }
        return login(code, message, out);
      } else if (code == SSL_REQUEST && tls.isPresent()) {
        message.expectEnd();
        if (in.hasMore()) {
          // Someone on the way may have put it there, to pass it off as the client's.
          throw Message.violation("unencrypted data followed the request for TLS");
        }
        out.answerEncryption('S');
        wire.secure(tls.get().current());
      } else {
        out.answerEncryption('N');
      }
    }
  }

  private static Startup login(int version, Message message, Outbound out) {
    if (version >>> 16 != VERSION_3_0 >>> 16) {
      throw new TarnException(
          ErrorCode.NOT_SUPPORTED,
          "unsupported frontend protocol %d.%d: the server speaks 3.0",
          version >>> 16,
          version & 0xFFFF);
    }
    Map<String, String> parameters = new LinkedHashMap<>();
    for (String name = message.string(); !name.isEmpty(); name = message.string()) {
      parameters.put(name, message.string());
    }
    message.expectEnd();
    List<String> extensions =
        parameters.keySet().stream().filter(name -> name.startsWith(EXTENSION_PREFIX)).toList();
    extensions.forEach(parameters::remove);
    if (version != VERSION_3_0 || !extensions.isEmpty()) {
      out.negotiateProtocol(VERSION_3_0, extensions);
    }
    return login(parameters);
  }

  private static Startup login(Map<String, String> parameters) {
    String user = take(parameters, "user");
    if (user.isEmpty()) {
      throw new TarnException(ErrorCode.INVALID_AUTHORIZATION, "the startup packet names no user");
    }
    String replication = take(parameters, "replication").toLowerCase(Locale.ROOT);
    if (!Set.of("", "false", "off", "no", "0").contains(replication)) {
      throw new TarnException(ErrorCode.NOT_SUPPORTED, "replication connections are not supported");
    }
    String database = take(parameters, "database");
    Map<String, String> settings = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    readOptions(take(parameters, "options"), settings);
    settings.putAll(parameters);
    return new Startup.Login(user, database.isEmpty() ? Lake.DATABASE : database, settings);
  }

  private static String take(Map<String, String> parameters, String name) {
    return Objects.requireNonNullElse(parameters.remove(name), "");
  }

  /** Reads {@code -c name=value}, {@code -cname=value} and {@code --name=value}. */
  private static void readOptions(String options, Map<String, String> settings) {
    Iterator<String> words = words(options).iterator();
    while (words.hasNext()) {
      String word = words.next();
      String option = word.equals("-c") && words.hasNext() ? word + words.next() : word;
      int equals = option.indexOf('=');
      if (equals < 0 || !(option.startsWith("-c") || option.startsWith("--"))) {
        throw new TarnException(ErrorCode.SYNTAX_ERROR, "invalid connection option \"%s\"", option)
            .withHint("Write each setting as -c name=value.");
      }
      settings.put(option.substring(2, equals).replace('-', '_'), option.substring(equals + 1));
    }
  }

  /** Splits at white space that no backslash escapes. */
  private static List<String> words(String options) {
    List<String> words = new ArrayList<>();
    StringBuilder word = new StringBuilder();
    boolean escaped = false;
    for (int i = 0; i < options.length(); i++) {
      char next = options.charAt(i);
      if (!escaped && Character.isWhitespace(next)) {
        words.add(word.toString());
        word.setLength(0);
      } else if (escaped || next != '\\') {
        word.append(next);
      }
      escaped = !escaped && next == '\\';
    }
    words.add(word.toString());
    words.removeIf(String::isEmpty);
    return words;
  }
}
