package dev.tarn.server.pgwire;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.value.ScramVerifier;
import dev.tarn.dialect.value.Utf8;
import dev.tarn.engine.Lake;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The server's side of a SCRAM-SHA-256 login (RFC 5802), without channel binding. */
final class Scram {
  private static final int OK = 0;
  private static final int OFFER = 10;
  private static final int CHALLENGE = 11;
  private static final int OUTCOME = 12;
  private static final int NONCE_BYTES = 18;

  // The user's name in it is passed over, since the startup packet has given one already.
  private static final Pattern CLIENT_FIRST =
      Pattern.compile("(?<header>[ny],,)(?<bare>n=[^,]*,r=(?<nonce>[!-~&&[^,]]+)(,.*)?)");

  private static final Pattern CLIENT_FINAL =
      Pattern.compile(
          "(?<signed>c=(?<header>[^,]*),r=(?<nonce>[^,]*)(,.*)?),p=(?<proof>[A-Za-z0-9+/]{43}=)");

  private final Lake lake;
  private final SecureRandom random = new SecureRandom();
  private final byte[] decoySecret = new byte[32];

  Scram(Lake lake) {
    this.lake = lake;
    random.nextBytes(decoySecret);
  }

  /** Returns once the client has proved that it knows the user's password. */
  void authenticate(String user, Inbound in, Outbound out) {
    ScramVerifier verifier =
        lake.passwordVerifier(user)
            .map(ScramVerifier::parse)
            .orElseGet(() -> ScramVerifier.decoy(user, decoySecret));

    Message choice = ask(OFFER, ScramVerifier.MECHANISM + "\0\0", in, out);
    if (!choice.string().equals(ScramVerifier.MECHANISM)) {
      throw Message.violation("the client chose a SASL mechanism that was not offered");
    }
    Matcher first =
        match(CLIENT_FIRST, choice.value().orElseGet(() -> ask(CHALLENGE, "", in, out).rest()));

    String nonce = first.group("nonce") + newNonce();
    String challenge = "r=" + nonce + ",s=" + verifier.salt() + ",i=" + verifier.iterations();
    Matcher last = match(CLIENT_FINAL, ask(CHALLENGE, challenge, in, out).rest());
    String header = Base64.getEncoder().encodeToString(first.group("header").getBytes(UTF_8));
    if (!last.group("header").equals(header) || !last.group("nonce").equals(nonce)) {
      throw Message.violation("the SCRAM response does not answer the challenge");
    }

    String messages = String.join(",", first.group("bare"), challenge, last.group("signed"));
    if (!verifier.accepts(messages, Base64.getDecoder().decode(last.group("proof")))) {
      throw new TarnException(
          ErrorCode.INVALID_PASSWORD, "password authentication failed for user \"%s\"", user);
    }
    out.authentication(OUTCOME, "v=" + verifier.signature(messages));
    out.authentication(OK, "");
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
