package dev.tarn.server.pgwire;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.value.ScramVerifier;
import dev.tarn.dialect.value.Utf8;
import dev.tarn.engine.access.Logins;
import dev.tarn.server.tls.Identity;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The server's side of a SCRAM-SHA-256 login (RFC 5802). Under TLS the client can bind its proof to
 * the server's certificate, so that nobody between them can pass it on.
 */
final class Scram {
  private static final int OFFER = 10;
  private static final int CHALLENGE = 11;
  private static final int OUTCOME = 12;
  private static final int NONCE_BYTES = 18;
  private static final String BOUND_MECHANISM = ScramVerifier.MECHANISM + "-PLUS";

  // The user's name in it is passed over, since the startup packet has given one already.
  private static final Pattern CLIENT_FIRST =
      Pattern.compile(
          "(?<header>(?:n|y|p=tls-server-end-point),,)(?<bare>n=[^,]*,r=(?<nonce>[!-~&&[^,]]+)(,.*)?)");

  private static final Pattern CLIENT_FINAL =
      Pattern.compile(
          "(?<signed>c=(?<header>[^,]*),r=(?<nonce>[^,]*)(,.*)?),p=(?<proof>[A-Za-z0-9+/]{43}=)");

  /** A client's answer to the challenge that was made from a verifier. */
  record Proof(String messages, String base64, ScramVerifier challenged) {
    boolean fits(ScramVerifier verifier) {
      return verifier.accepts(messages, Base64.getDecoder().decode(base64));
    }

    /** Proves in turn that the server has the verifier. */
    void acknowledge(Outbound out) {
      out.authentication(OUTCOME, "v=" + challenged.signature(messages));
    }
  }

  private final Logins logins;
  private final SecureRandom random = new SecureRandom();

  Scram(Logins logins) {
    this.logins = logins;
  }

  /** Leads the client up to its proof. */
  Proof converse(String user, Wire wire, Inbound in, Outbound out) {
    ScramVerifier verifier = ScramVerifier.parse(logins.verifier(user));

    Optional<byte[]> endPoint = wire.identity().flatMap(Identity::endPoint);
    List<String> offered =
        endPoint.isPresent()
            ? List.of(BOUND_MECHANISM, ScramVerifier.MECHANISM)
            : List.of(ScramVerifier.MECHANISM);
    Message choice = ask(OFFER, String.join("\0", offered) + "\0\0", in, out);
    String mechanism = choice.string();
    if (!offered.contains(mechanism)) {
      throw Message.violation("the client chose a SASL mechanism that was not offered");
    }
    Matcher first =
        match(CLIENT_FIRST, choice.value().orElseGet(() -> ask(CHALLENGE, "", in, out).rest()));

    String binding = binding(mechanism, first.group("header"), endPoint);
    String nonce = first.group("nonce") + newNonce();
    String challenge = "r=" + nonce + ",s=" + verifier.salt() + ",i=" + verifier.iterations();
    Matcher last = match(CLIENT_FINAL, ask(CHALLENGE, challenge, in, out).rest());
    if (!last.group("header").equals(binding)) {
      throw new TarnException(
              ErrorCode.INVALID_AUTHORIZATION, "the SCRAM channel binding does not match")
          .withHint("Something between client and server may have its own TLS certificate.");
    } else if (!last.group("nonce").equals(nonce)) {
      throw Message.violation("the SCRAM response does not answer the challenge");
    }

    return new Proof(
        String.join(",", first.group("bare"), challenge, last.group("signed")),
        last.group("proof"),
        verifier);
  }

  /** What the client must sign as its view of the channel. */
  private static String binding(String mechanism, String header, Optional<byte[]> endPoint) {
    boolean bound = header.startsWith("p");
    if (bound != mechanism.equals(BOUND_MECHANISM)) {
      throw Message.violation("the client's channel binding does not fit its SASL mechanism");
    } else if (header.startsWith("y") && endPoint.isPresent()) {
      // The client would have bound, but saw no offer: someone struck it out.
      throw new TarnException(
          ErrorCode.INVALID_AUTHORIZATION,
          "the offer of SCRAM channel binding did not reach the client");
    }
    ByteArrayOutputStream view = new ByteArrayOutputStream();
    view.writeBytes(header.getBytes(UTF_8));
    endPoint.filter(unused -> bound).ifPresent(view::writeBytes);
    return Base64.getEncoder().encodeToString(view.toByteArray());
  }

  private static Message ask(int step, String data, Inbound in, Outbound out) {
    out.authentication(step, data);
    out.flush();
    char type = in.next();
    if (type != 'p') {
      throw Message.violation("expected a SASL response, not message type " + type);
    }
    return in.body(Inbound.MAX_LOGIN_BYTES);
  }

  private static Matcher match(Pattern pattern, ByteBuffer message) {
    Matcher matcher = pattern.matcher(Utf8.decode(message));
    if (!matcher.matches()) {
      throw Message.violation("malformed SCRAM message");
    }
    return matcher;
  }

  private String newNonce() {
    byte[] nonce = new byte[NONCE_BYTES];
    random.nextBytes(nonce);
    return Base64.getEncoder().encodeToString(nonce);
  }
}
