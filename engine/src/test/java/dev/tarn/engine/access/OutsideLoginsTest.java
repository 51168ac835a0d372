package dev.tarn.engine.access;

import static dev.tarn.engine.access.LoginsTest.failureOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.Lake;
import dev.tarn.engine.LakeOptions;
import dev.tarn.engine.TestSession;
import dev.tarn.engine.signon.Assertion;
import dev.tarn.engine.signon.SignOn;
import dev.tarn.engine.signon.UserNames;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What is done around a provider's verdict, on a clock that stands still. */
class OutsideLoginsTest {
  private static final String PASSWORD = "correct horse";
  private static final String HOME = "192.0.2.1";

  @TempDir Path folder;
  private Lake lake;
  private TestSession admin;
  private Logins logins;

  @BeforeEach
  void open() {
    lake = Lake.open(LakeOptions.in(folder));
    admin = new TestSession(lake);
    admin.run("CREATE USER ana PASSWORD '" + PASSWORD + "'");
    logins = new Logins(lake.resources().catalog(), Clock.fixed(Instant.now(), ZoneOffset.UTC));
  }

  @AfterEach
  void close() {
    admin.close();
    lake.close();
  }

  private Optional<ErrorCode> logIn(String user, String password) {
    return failureOf(() -> logins.byPassword(user, password, HOME));
  }

  @Test
  void badJwtsAreSlowedAndAValidBearerNever() {
    String valid = "eyJhbGciOiJSUzI1NiJ9.e30.valid";
    String bad = "eyJhbGciOiJSUzI1NiJ9.e30.bad";
    SignOn.Issuer issuer =
        jwt -> {
          if (!jwt.equals(valid)) {
            throw new TarnException(ErrorCode.INVALID_AUTHORIZATION, "bad");
          }
          return new Assertion(
              "https://id.example", "1", "eva", Set.of(), Map.of(), Optional.empty());
        };
    logins.trust(new SignOn(UserNames.of(List.of("eva")), Optional.of(issuer), Optional.empty()));
    assertThat(Stream.generate(() -> failureOf(() -> logins.rightsByToken(bad, HOME))).limit(30))
        .filteredOn(Optional.of(ErrorCode.TOO_MANY_LOGINS)::equals)
        .hasSize(10);
    assertThat(logins.rightsByToken(valid, HOME).user()).isEqualTo("eva");
    assertThat(Stream.generate(() -> logIn("eva", bad)).limit(7))
        .filteredOn(Optional.of(ErrorCode.TOO_MANY_LOGINS)::equals)
        .hasSize(2);
  }

  @Test
  void guessesThatMustWaitNeverReachTheDirectoryHoweverTheNameIsSpelled() {
    List<String> asked = new ArrayList<>();
    SignOn.Directory directory =
        (name, password) -> {
          asked.add(name);
          return Optional.empty();
        };
    logins.trust(
        new SignOn(UserNames.of(List.of("*", "!etl*")), Optional.empty(), Optional.of(directory)));
    for (String name :
        List.of("eva", "Eva", "eVa", "evA", "EVa", "EVA", "admin", "ETL_1", "pg_x", "a\nb")) {
      assertThat(logIn(name, "guess")).isPresent();
    }
    assertThat(asked).isEqualTo(Collections.nCopies(5, "eva"));
    assertThat(logIn("ana", PASSWORD)).isEmpty();
    assertThat(asked).hasSize(5);
  }

  @Test
  void anOutsideUserWhomTwoTransactionsLedToASuperuserIsRefused() {
    Assertion ida = new Assertion("ldap", "1", "ida", Set.of(), Map.of(), Optional.empty());
    SignOn.Directory directory = (name, password) -> Optional.of(ida);
    logins.trust(
        new SignOn(UserNames.of(List.of("ida")), Optional.empty(), Optional.of(directory)));
    assertThat(logIn("ida", PASSWORD)).isEmpty();
    admin.run("CREATE ROLE wheel; CREATE ROLE root SUPERUSER");
    try (TestSession other = new TestSession(lake)) {
      other.run("BEGIN; GRANT root TO wheel");
      admin.run("GRANT wheel TO ida");
      other.run("COMMIT");
    }
    assertThat(logIn("ida", PASSWORD)).contains(ErrorCode.INVALID_AUTHORIZATION);
  }
}
