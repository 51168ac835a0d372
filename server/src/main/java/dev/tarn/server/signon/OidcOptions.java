package dev.tarn.server.signon;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Which JWTs count, and how they are read.
 *
 * @param issuer exactly as its tokens spell it
 * @param audiences of which a token must name one
 * @param keysUrl where the keys are, if the issuer is not to be asked for that
 * @param authorities a PEM file, to be trusted in place of Java's own
 */
public record OidcOptions(
    String issuer,
    List<String> audiences,
    Optional<String> keysUrl,
    Optional<Path> authorities,
    List<String> algorithms,
    String userClaim,
    String rolesClaim,
    Mapping mapping) {
  public static final String DEFAULT_ALGORITHMS = "RS256,ES256";
  public static final String DEFAULT_USER_CLAIM = "email";
  public static final String DEFAULT_ROLES_CLAIM = "groups";

  /** Those with public keys. With a shared secret, whoever can check a token can forge one. */
  private static final Pattern ALGORITHM = Pattern.compile("[RPE]S(256|384|512)");

  private static final Pattern LOOPBACK = Pattern.compile("localhost|127(\\.\\d+){3}|\\[::1]");

  public OidcOptions {
    requireUrl("--oidc-issuer", issuer);
    keysUrl.ifPresent(url -> requireUrl("--oidc-jwks-url", url));
    if (audiences.isEmpty() || audiences.contains("")) {
      throw invalid("--oidc-issuer needs --oidc-audience")
          .withHint("Without it, a token for any other service would open the lake.");
    } else if (algorithms.isEmpty()
        || !algorithms.stream().allMatch(ALGORITHM.asMatchPredicate())) {
      throw invalid("--oidc-algorithms takes RS, PS or ES with 256, 384 or 512, such as RS256");
    }
  }

  private static void requireUrl(String flag, String text) {
    URI url;
    try {
      url = new URI(text);
    } catch (URISyntaxException malformed) {
      throw invalid(flag + " is not a URL");
    }
    if (url.getHost() == null || url.getRawUserInfo() != null) {
      throw invalid(flag + " must be a URL with a host, and without a user");
    } else if (!"https".equals(url.getScheme())
        && !("http".equals(url.getScheme()) && LOOPBACK.matcher(url.getHost()).matches())) {
      throw invalid(flag + " must begin with https://, unless it is on this machine");
    }
  }

  private static TarnException invalid(String message) {
    return new TarnException(ErrorCode.INVALID_PARAMETER_VALUE, "%s", message);
  }
}
