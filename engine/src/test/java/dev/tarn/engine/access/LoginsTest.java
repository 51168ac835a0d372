package dev.tarn.engine.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.value.ScramVerifier;
import dev.tarn.engine.Lake;
import dev.tarn.engine.LakeOptions;
import dev.tarn.engine.TestSession;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Passwords, tokens and the slowing of guesses, on a clock that the test moves. */
class LoginsTest {
  private static final String PASSWORD = "correct horse";
  private static final String HOME = "192.0.2.1";
  private static final String ELSEWHERE = "192.0.2.2";

  @TempDir static Path folder;
  private static Lake lake;
  private static TestSession admin;

  private Instant now = Instant.now();
  private final Logins logins = newNode();

  private Logins newNode() {
    InstantSource time = () -> now;
    return new Logins(lake.resources().catalog(), time.withZone(ZoneOffset.UTC));
  }

  @BeforeAll
  static void createLake() {
    lake = Lake.open(LakeOptions.in(folder));
    admin = new TestSession(lake);
  }

  @AfterAll
  static void closeLake() {
    admin.close();
    lake.close();
  }

  @BeforeEach
  void createUser() {
    admin.run("DROP USER IF EXISTS ana; CREATE USER ana PASSWORD '" + PASSWORD + "'");
  }

  static Optional<ErrorCode> failureOf(Runnable attempt) {
    try {
      attempt.run();
      return Optional.empty();
    } catch (TarnException failure) {
      return Optional.of(failure.code());
    }
  }

  private Optional<ErrorCode> logIn(String user, String password, String peer) {
    return failureOf(() -> logins.issueFor(user, password, peer));
  }

  private boolean works(String token) {
    return failureOf(() -> logins.rightsByToken(token, HOME)).isEmpty();
  }

  /** How many of one guess a second are answered. */
  private long guessesAnswered(int seconds, IntFunction<String> user, IntFunction<String> peer) {
    long answered = 0;
    for (int i = 0; i < seconds; i++) {
      now = now.plusSeconds(1);
      String name = user.apply(i);
      String address = peer.apply(i);
      if (failureOf(() -> logins.byProof(name, address, verifier -> false))
          .equals(Optional.of(ErrorCode.INVALID_PASSWORD))) {
        answered++;
      }
    }
    return answered;
  }

  @Test
  void onlyThePasswordOfAUserWhoMayLogInCounts() {
    assertThat(logIn("ana", PASSWORD, HOME)).isEmpty();
    assertThat(logIn("ana", "wrong", HOME)).contains(ErrorCode.INVALID_PASSWORD);
    assertThat(logIn("ana", "", HOME)).contains(ErrorCode.INVALID_PASSWORD);
    assertThat(logIn("ana", logins.verifier("ana"), HOME)).contains(ErrorCode.INVALID_PASSWORD);
    assertThat(logIn("no\0body", PASSWORD, HOME)).contains(ErrorCode.INVALID_PASSWORD);
    for (String closing :
        List.of(
            "NOLOGIN", "PASSWORD NULL", "VALID UNTIL '2001-01-01'", "VALID UNTIL '-infinity'")) {
      admin.run("ALTER USER ana LOGIN VALID UNTIL 'infinity' PASSWORD '" + PASSWORD + "'");
      assertThat(logIn("ana", PASSWORD, HOME)).isEmpty();
      admin.run("ALTER USER ana " + closing);
      assertThat(logIn("ana", PASSWORD, HOME)).as(closing).contains(ErrorCode.INVALID_PASSWORD);
    }
  }

  @Test
  void anUnknownUserHasTheSameSaltOnEveryNode() {
    ScramVerifier decoy = ScramVerifier.parse(logins.verifier("nobody"));
    ScramVerifier real = ScramVerifier.parse(logins.verifier("ana"));
    assertThat(ScramVerifier.parse(newNode().verifier("nobody")).salt()).isEqualTo(decoy.salt());
    assertThat(ScramVerifier.parse(logins.verifier("another")).salt()).isNotEqualTo(decoy.salt());
    assertThat(decoy.salt()).hasSameSizeAs(real.salt());
    assertThat(decoy.iterations()).isEqualTo(real.iterations());
  }

  @ParameterizedTest
  @ValueSource(strings = {"ana", "nobody"})
  void guessesWaitLongerAndLongerWhetherOrNotTheUserExists(String user) {
    for (int i = 0; i < 5; i++) {
      assertThat(logIn(user, "guess", ELSEWHERE)).contains(ErrorCode.INVALID_PASSWORD);
    }
    for (int wait : List.of(1, 2, 4, 8, 16, 30, 30)) {
      now = now.plusSeconds(wait).minusMillis(1);
      assertThat(logIn(user, PASSWORD, ELSEWHERE)).contains(ErrorCode.TOO_MANY_LOGINS);
      now = now.plusMillis(1);
      assertThat(logIn(user, "guess", ELSEWHERE)).contains(ErrorCode.INVALID_PASSWORD);
    }
  }

  @Test
  void manyConnectionsAtOnceGetOneTry() {
    assertThat(guessesAnswered(5, i -> "ana", i -> ELSEWHERE)).isEqualTo(5);
    now = now.plusSeconds(1);
    logins.byProof(
        "ana",
        ELSEWHERE,
        stillBeingChecked -> {
          assertThat(logIn("ana", PASSWORD, ELSEWHERE)).contains(ErrorCode.TOO_MANY_LOGINS);
          return true;
        });
  }

  @Test
  void everyAttemptIsReportedOnce() {
    List<LoginAttempt> attempts = new ArrayList<>();
    logins.reportTo(attempts::add);
    logins.byProof("ana", HOME, verifier -> verifier.isOf(PASSWORD));
    String token = logins.exchange(logins.issueFor("ana", PASSWORD, HOME).secret(), HOME).secret();
    assertThat(works(token)).isTrue();
    assertThat(works("guess")).isFalse();
    now = now.plus(Duration.ofHours(1));
    assertThat(works(token)).isFalse();
    assertThat(attempts)
        .map(
            one ->
                one.door()
                    + " "
                    + one.method()
                    + " "
                    + one.user().orElse("-")
                    + one.refusal().map(why -> " " + why.code()).orElse(""))
        .containsExactly(
            "WIRE password ana",
            "REST password ana",
            "REST token exchange ana",
            "REST token ana",
            "REST token - INVALID_AUTHORIZATION",
            "REST token ana INVALID_AUTHORIZATION");

    attempts.clear();
    IntStream.range(0, 6).forEach(i -> logIn("no\0body", "guess", ELSEWHERE));
    assertThat(attempts).hasSize(6).allMatch(one -> one.peer().equals(ELSEWHERE));
    assertThat(attempts.get(5).user()).contains("no?body");
    assertThat(attempts.get(5).refusal().map(TarnException::code))
        .contains(ErrorCode.TOO_MANY_LOGINS);
  }

  @Test
  void aStrangerCannotLockAUserOut() {
    assertThat(guessesAnswered(1000, i -> "ana", i -> "198.51.100." + i % 250)).isPositive();
    assertThat(logIn("ana", PASSWORD, HOME)).isEmpty();
    assertThat(logIn("ana", "guess", ELSEWHERE)).contains(ErrorCode.INVALID_PASSWORD);
    assertThat(logIn("ana", "guess", ELSEWHERE)).contains(ErrorCode.TOO_MANY_LOGINS);
  }

  @Test
  void tryingManyNamesIsSlowedButNotForAUserWhoHasComeThatWay() {
    assertThat(logIn("ana", PASSWORD, HOME)).isEmpty();
    assertThat(guessesAnswered(1000, i -> "user" + i, i -> HOME)).isBetween(100L, 125L);
    assertThat(logIn("ana", PASSWORD, HOME)).isEmpty();
  }

  @Test
  void oneIpv6NetworkCountsAsOneAddress() {
    assertThat(guessesAnswered(300, i -> "ana", i -> "2001:db8:0:0:0:0:0:" + i)).isLessThan(20);
    assertThat(logIn("ana", PASSWORD, "[2001:db8:0:1::1]")).isEmpty();
  }

  @Test
  void failuresAreForgotten() {
    assertThat(guessesAnswered(100, i -> "ana", i -> HOME)).isLessThan(15);
    now = now.plus(Duration.ofMinutes(15));
    for (int i = 0; i < 5; i++) {
      assertThat(logIn("ana", "typo", HOME)).contains(ErrorCode.INVALID_PASSWORD);
    }
  }

  @Test
  void unknownTokensAreSlowedAndAValidOneNever() {
    String token = admin.value("CREATE TOKEN FOR ana");
    for (int i = 0; i < 20; i++) {
      assertThat(failureOf(() -> logins.rightsByToken("guess", HOME)))
          .contains(ErrorCode.INVALID_AUTHORIZATION);
    }
    assertThat(failureOf(() -> logins.rightsByToken("guess", HOME)))
        .contains(ErrorCode.TOO_MANY_LOGINS);
    assertThat(logins.rightsByToken(token, HOME).user()).isEqualTo("ana");
  }

  @Test
  void aTokenExpiresAndNoExchangeOutlastsIt() {
    String token = admin.value("CREATE TOKEN FOR ana VALID FOR '90 minutes'");
    String first = logins.exchange(token, HOME).secret();
    now = now.plus(Duration.ofMinutes(59));
    String second = logins.exchange(first, HOME).secret();
    now = now.plus(Duration.ofMinutes(2));
    assertThat(Stream.of(token, first, second).map(this::works)).containsExactly(true, false, true);
    now = now.plus(Duration.ofMinutes(40));
    assertThat(Stream.of(token, first, second)).noneMatch(this::works);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "DROP TOKEN '%s'",
        "DROP TOKENS FOR ana",
        "DROP USER ana; CREATE USER ana",
        "ALTER USER ana NOLOGIN",
        "ALTER USER ana VALID UNTIL '2001-01-01'"
      })
  void aTokenEndsWithThoseThatWereExchangedForIt(String ending) {
    String token = admin.value("CREATE TOKEN FOR ana");
    String exchanged = logins.exchange(token, HOME).secret();
    assertThat(Stream.of(token, exchanged)).allMatch(this::works);
    admin.run(ending.replace("%s", NewToken.idIn(token).orElseThrow()));
    admin.run("ALTER USER ana LOGIN");
    assertThat(Stream.of(token, exchanged)).noneMatch(this::works);
  }

  @Test
  void aNewPasswordEndsOnlyTheTokensOfTheOld() {
    String made = admin.value("CREATE TOKEN FOR ana");
    String given = logins.issueFor("ana", PASSWORD, HOME).secret();
    String exchanged = logins.exchange(given, HOME).secret();
    admin.run("ALTER USER ana PASSWORD 'another'");
    assertThat(Stream.of(made, given, exchanged).map(this::works))
        .containsExactly(true, false, false);
  }

  @Test
  void expiredTokensAreRemoved() {
    for (int hour = 0; hour < 5; hour++) {
      assertThat(logins.issueFor("ana", PASSWORD, HOME).expiresAt())
          .isBeforeOrEqualTo(now.plus(Duration.ofHours(1)));
      now = now.plus(Duration.ofHours(1));
    }
    assertThat(lake.rights("ana").rules().tokens(Optional.empty())).hasSize(1);
  }

  @Test
  void ofNodesThatStartAtOnceOneSetsTheFirstPassword() {
    List<String> winners =
        IntStream.range(0, 8)
            .mapToObj(
                node ->
                    CompletableFuture.supplyAsync(
                        () -> Optional.of("first " + node).filter(lake::setFirstPassword),
                        task -> new Thread(task).start()))
            .toList()
            .stream()
            .flatMap(node -> node.join().stream())
            .toList();
    assertThat(winners).hasSize(1);
    assertThat(logIn(Lake.SUPERUSER, winners.get(0), HOME)).isEmpty();
  }

  @Test
  void noSecretIsStored() throws IOException {
    String token =
        admin.value(
            "CREATE TABLE t (n int); CREATE USER bob PASSWORD 'battery staple'; CREATE TOKEN FOR bob");
    assertThat(logins.rightsByToken(token, HOME).user()).isEqualTo("bob");
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file :
          files
              .filter(Files::isRegularFile)
              .filter(path -> !path.endsWith(".lock") && !path.toString().endsWith("-shm"))
              .toList()) {
        assertThat(Files.readString(file, StandardCharsets.ISO_8859_1))
            .as("%s", file)
            .doesNotContain("battery staple", token.substring(token.length() - 64));
      }
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "CREATE USER x PASSWORD hunter2",
        "CREATE USER x PASSWORD \"hunter2\"",
        "CREATE USER x 'hunter2'",
        "CREATE USER 'hunter2'",
        "CREATE USER x PASSWORD 'a' 'hunter2'",
        "CREATE USER x IDENTIFIED BY 'hunter2'",
        "ALTER USER ana PASSWORD = 'hunter2'",
        "ALTER USER ana PASSWORD 'hunter2",
        "ALTER USER ana RENAME TO x PASSWORD 'hunter2'",
        "ALTER USER nobody PASSWORD 'hunter2'",
        "ALTER USER ana PASSWORD 'SCRAM-SHA-256$2000000000:hunter20$hunter20:hunter20'",
        "DROP TOKEN hunter2",
        "DROP TOKEN 'hunter2'",
        "DROP TOKENS 'hunter2'"
      })
  void noErrorQuotesASecret(String sql) {
    assertThatThrownBy(() -> admin.run(sql))
        .isInstanceOfSatisfying(
            TarnException.class,
            failure ->
                assertThat(failure.getMessage() + failure.detail() + failure.hint())
                    .doesNotContain("hunter2"));
  }
}
