package dev.tarn.server.signon;

import static dev.tarn.server.signon.TestIssuer.KEY;
import static dev.tarn.server.signon.TestIssuer.sign;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.nimbusds.jose.JOSEObjectType;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.RSASSASigner;
import com.nimbusds.jose.crypto.opts.AllowWeakRSAKey;
import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.ECKey;
import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.KeyUse;
import com.nimbusds.jose.jwk.OctetSequenceKey;
import com.nimbusds.jose.jwk.RSAKey;
import com.nimbusds.jose.jwk.gen.ECKeyGenerator;
import com.nimbusds.jose.util.Base64URL;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.PlainJWT;
import com.nimbusds.jwt.SignedJWT;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.signon.Assertion;
import dev.tarn.testing.TestCertificate;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which tokens count, and when the issuer is called, on a clock that the test moves. */
class OidcIssuerTest {
  private static final RSAKey NEXT = TestIssuer.rsa("next", 2048);
  private static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final Mapping MAPPING =
      Mapping.of(
          "--oidc",
          List.of("/data/analysts=analysts", "finance"),
          List.of("region", "org.id=tenant", "https://example.com/desks=desks", "absent"));

  private Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);
  private TestIssuer issuer;
  private OidcIssuer tarn;

  @BeforeEach
  void startIssuer() throws IOException {
    issuer = new TestIssuer();
    trust(Optional.empty(), PATIENCE);
  }

  private void trust(Optional<String> keysUrl, Duration patience) {
    InstantSource time = () -> now;
    tarn =
        new OidcIssuer(
            issuer.options(keysUrl, "realm_access.roles", MAPPING),
            time.withZone(ZoneOffset.UTC),
            patience);
  }

  @AfterEach
  void stopIssuer() {
    issuer.close();
  }

  private JWTClaimsSet.Builder ana() {
    return issuer.claims("Ana@example.com", now);
  }

  private void assertAccepted(String token) {
    assertThat(tarn.verify(token).name()).isEqualTo("ana@example.com");
  }

  private void assertRefused(String token, String reason) {
    TarnException refusal = assertThrows(TarnException.class, () -> tarn.verify(token));
    assertThat(refusal.code()).isEqualTo(ErrorCode.INVALID_AUTHORIZATION);
    assertThat(refusal).hasNoCause().hasMessageContaining(reason).hasMessageNotContaining("eyJ");
  }

  private void assertUnavailable() {
    assertThat(assertThrows(TarnException.class, () -> tarn.verify(sign(ana()))).code())
        .isEqualTo(ErrorCode.CONNECTION_FAILURE);
  }

  @Test
  void claimsGiveOnlyTheRolesAndPropertiesThatAreMapped() {
    Assertion ana =
        tarn.verify(
            sign(
                ana()
                    .claim("realm_access", Map.of("roles", List.of("/data/analysts", "admin", 7)))
                    .claim("region", "eu")
                    .claim("salary", 1)
                    .claim("org", Map.of("id", 9007199254740993L))
                    .claim("https://example.com/desks", List.of("fx", "r&d \"x\""))));
    assertThat(ana.subject()).isEqualTo("id of Ana@example.com");
    assertThat(ana.roles()).containsExactly("analysts");
    assertThat(ana.properties())
        .isEqualTo(
            Map.of(
                "region",
                "eu",
                "tenant",
                "9007199254740993",
                "desks",
                "[\"fx\",\"r&d \\\"x\\\"\"]"));
    assertThat(tarn.verify(sign(ana().claim("realm_access.roles", "finance"))).roles())
        .containsExactly("finance");
  }

  @Test
  void issuerAudienceAndNameMustBeRight() {
    assertRefused(sign(ana().issuer(issuer.url() + "/")), "another issuer");
    assertRefused(sign(ana().audience("another")), "another audience");
    assertRefused(sign(ana().claim("email_verified", false)), "not verified");
    assertRefused(sign(ana().claim("email_verified", "false")), "not verified");
    assertRefused(sign(ana().claim("email", List.of("ana@example.com"))), "\"email\"");
    assertAccepted(sign(ana().audience(TestIssuer.AUDIENCE).claim("email_verified", true)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"iss", "aud", "sub", "exp", "iat", "email"})
  void noNeededClaimMayBeLeftOut(String claim) {
    assertRefused(sign(ana().claim(claim, null)), "the token");
  }

  @Test
  void aTokenCountsFromItsStartToItsEndGiveOrTakeHalfAMinute() {
    Instant start = now.plusSeconds(600);
    Instant end = now.plusSeconds(7200);
    String token = sign(ana().notBeforeTime(Date.from(start)));
    assertRefused(sign(issuer.claims("ana@example.com", start)), "not valid yet");
    now = start.minusSeconds(31);
    assertRefused(token, "not valid yet");
    now = start.minusSeconds(30);
    assertAccepted(token);
    now = end.plusSeconds(29);
    assertAccepted(token);
    now = end.plusSeconds(30);
    assertRefused(token, "expired");
  }

  @Test
  void onlyAnAllowedAlgorithmWithAFitKeyOfTheIssuerCounts() throws Exception {
    ECKey curve = new ECKeyGenerator(Curve.P_256).keyID("curve").generate();
    RSAKey weak = TestIssuer.rsa("weak", 1024);
    issuer.published =
        List.of(KEY, curve, weak, new RSAKey.Builder(NEXT).keyUse(KeyUse.ENCRYPTION).build());
    assertAccepted(sign(ana(), curve, JWSAlgorithm.ES256));
    assertAccepted(sign(ana(), KEY, new JWSHeader.Builder(JWSAlgorithm.RS256)));

    assertRefused(sign(ana(), KEY, JWSAlgorithm.RS512), "algorithm");
    assertRefused(new PlainJWT(ana().build()).serialize(), "signed JWT");
    JWK publicAsSecret = new OctetSequenceKey.Builder(KEY.toPublicKey().getEncoded()).build();
    assertRefused(sign(ana(), publicAsSecret, JWSAlgorithm.HS256), "algorithm");
    assertRefused(sign(ana(), NEXT, JWSAlgorithm.RS256), "not signed by");
    SignedJWT weakly = new SignedJWT(new JWSHeader(JWSAlgorithm.RS256), ana().build());
    weakly.sign(new RSASSASigner(weak.toPrivateKey(), Set.of(AllowWeakRSAKey.getInstance())));
    assertRefused(weakly.serialize(), "not signed by");
    String signed = sign(ana(), curve, JWSAlgorithm.ES256);
    assertRefused(
        signed.substring(0, signed.lastIndexOf('.') + 1) + Base64URL.encode(new byte[64]),
        "not signed by");
  }

  @Test
  void aTokenCannotVouchForItself() throws IOException {
    try (TestIssuer other = new TestIssuer()) {
      other.published = List.of(NEXT);
      JWSHeader.Builder header =
          new JWSHeader.Builder(JWSAlgorithm.RS256)
              .jwk(NEXT.toPublicJWK())
              .jwkURL(URI.create(other.url() + "/keys"));
      assertRefused(sign(ana(), NEXT, header), "not signed by");
      assertThat(other.keyFetches).hasValue(0);
    }
    String[] parts = sign(ana()).split("\\.", -1);
    parts[1] = Base64URL.encode(ana().subject("another").build().toString()).toString();
    assertRefused(String.join(".", parts), "not signed by");
  }

  @Test
  void otherThingsThatTheIssuerSignsAreNoLogin() {
    JWSHeader.Builder header = new JWSHeader.Builder(JWSAlgorithm.RS256);
    assertAccepted(sign(ana(), KEY, header.type(new JOSEObjectType("at+JWT"))));
    assertRefused(sign(ana(), KEY, header.type(new JOSEObjectType("logout+jwt"))), "neither");
    header.type(JOSEObjectType.JWT).criticalParams(Set.of("x")).customParam("x", 1);
    assertRefused(sign(ana(), KEY, header), "not signed by");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "null", "[]", "{", "{\"exp\": \"soon\"}", "{\"aud\": [1]}"})
  void aMalformedTokenIsRefused(String json) {
    String[] parts = sign(ana()).split("\\.", -1);
    assertRefused(Base64URL.encode(json) + "." + parts[1] + "." + parts[2], "the token");
    assertRefused(parts[0] + "." + Base64URL.encode(json) + "." + parts[2], "the token");
  }

  @Test
  void aNewKeyCountsWithinSecondsAndAWithdrawnOneEndsWithinMinutes() {
    assertAccepted(sign(ana()));
    issuer.published = List.of(KEY, NEXT);
    now = now.plusSeconds(10);
    assertAccepted(sign(ana(), NEXT, JWSAlgorithm.RS256));
    issuer.published = List.of(NEXT);
    now = now.plusSeconds(299);
    assertAccepted(sign(ana()));
    assertThat(issuer.keyFetches).hasValue(2);
    now = now.plusSeconds(1);
    assertRefused(sign(ana()), "not signed by");
  }

  @Test
  void unknownKeysCauseOneFetchInTenSeconds() {
    String token = sign(ana(), NEXT, JWSAlgorithm.RS256);
    for (int second = 0; second < 60; second++) {
      assertRefused(token, "not signed by");
      now = now.plusSeconds(1);
    }
    assertThat(issuer.keyFetches).hasValue(6);
  }

  @Test
  void keysOutlastAnOutageByAnHour() {
    assertAccepted(sign(ana()));
    var working = issuer.keysRoute;
    issuer.keysRoute = call -> TestIssuer.reply(call, 503, "down");
    now = now.plus(Duration.ofMinutes(59));
    assertAccepted(sign(ana()));
    now = now.plus(Duration.ofMinutes(1));
    assertUnavailable();
    assertUnavailable();
    assertThat(issuer.keyFetches).hasValue(3);
    issuer.keysRoute = working;
    now = now.plusSeconds(10);
    assertAccepted(sign(ana()));
  }

  @Test
  void keysElsewhereAreFetchedOnlyIfTheOperatorNamesThePlace() throws IOException {
    try (TestIssuer other = new TestIssuer()) {
      issuer.keysRoute =
          call -> {
            call.getResponseHeaders().add("Location", other.url() + "/keys");
            TestIssuer.reply(call, 302, "moved");
          };
      assertUnavailable();
      issuer.discovery = TestIssuer.discovery(issuer.url(), other.url() + "/keys");
      now = now.plusSeconds(10);
      assertUnavailable();
      assertThat(other.keyFetches).hasValue(0);
      trust(Optional.of(other.url() + "/keys"), PATIENCE);
      assertAccepted(sign(ana()));
    }
  }

  @Test
  void theIssuersCertificateMustBeTrustedAndForItsHost(@TempDir Path folder) throws Exception {
    TestCertificate right = TestCertificate.ec(folder, "issuer");
    TestCertificate misnamed = TestCertificate.forHost(folder, "issuer.example");
    replaceIssuer(new TestIssuer(right, right));
    assertAccepted(sign(ana()));
    replaceIssuer(new TestIssuer(right, misnamed));
    assertUnavailable();
    replaceIssuer(new TestIssuer(misnamed, misnamed));
    assertUnavailable();
  }

  private void replaceIssuer(TestIssuer next) {
    issuer.close();
    issuer = next;
    trust(Optional.empty(), PATIENCE);
  }

  @Test
  void anIssuerThatAnswersWronglyOrNeverIsAnOutage() {
    String right = issuer.discovery;
    for (String wrong :
        List.of(
            "<html>", "null", TestIssuer.discovery(issuer.url() + "2", issuer.url() + "/keys"))) {
      issuer.discovery = wrong;
      now = now.plusSeconds(10);
      assertUnavailable();
    }
    issuer.discovery = right;
    String padded = "{\"keys\": [" + KEY.toPublicJWK() + "]}" + " ".repeat(1 << 20);
    for (String wrong : List.of("{}", "{\"keys\": [null]}", padded)) {
      issuer.keysRoute = call -> TestIssuer.reply(call, 200, wrong);
      now = now.plusSeconds(10);
      assertUnavailable();
    }
    issuer.keysRoute = call -> call.sendResponseHeaders(200, 1000);
    trust(Optional.empty(), Duration.ofMillis(300));
    assertUnavailable();
  }
}
