package dev.tarn.server.signon;

import com.nimbusds.jose.jwk.JWKSet;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An issuer's keys as they were last fetched. No client can make Tarn fetch them often. */
final class IssuerKeys {
  private static final Logger LOG = LoggerFactory.getLogger(IssuerKeys.class);

  /** How soon a key that the issuer has withdrawn stops counting. */
  private static final Duration FRESH = Duration.ofMinutes(5);

  /** How long keys count while the issuer cannot be reached. */
  private static final Duration USABLE = Duration.ofHours(1);

  private static final Duration BETWEEN_FETCHES = Duration.ofSeconds(10);

  private record Fetched(JWKSet keys, Instant at) {}

  private final KeySource source;
  private final Clock clock;
  private final Lock fetching = new ReentrantLock();
  private volatile Optional<Fetched> fetched = Optional.empty();
  private Instant lastTry = Instant.EPOCH;

  IssuerKeys(KeySource source, Clock clock) {
    this.source = source;
    this.clock = clock;
  }

  /** While one caller renews keys that are still usable, the others do not wait for it. */
  JWKSet current() {
    if (within(FRESH).isEmpty() && fetching.tryLock()) {
      try {
        fetchUnlessJustTried();
      } finally {
        fetching.unlock();
      }
    }
    return within(USABLE).orElseGet(this::renewed);
  }

  /** For a token that no known key has signed, as after a rotation. */
  JWKSet renewed() {
    fetching.lock();
    try {
      fetchUnlessJustTried();
    } finally {
      fetching.unlock();
    }
    return within(USABLE)
        .orElseThrow(
            () ->
                new TarnException(
                        ErrorCode.CONNECTION_FAILURE,
                        "the keys of the token's issuer are not to be had")
                    .withHint("The server's log says why."));
  }

  private void fetchUnlessJustTried() {
    if (isWithin(lastTry, BETWEEN_FETCHES)) {
      return;
    }
    try {
      fetched = Optional.of(new Fetched(source.fetch(), clock.instant()));
    } catch (IOException failure) {
      LOG.warn("Could not fetch the issuer's keys: {}", failure.getMessage());
    } finally {
      lastTry = clock.instant();
    }
  }

  private Optional<JWKSet> within(Duration age) {
    return fetched.filter(last -> isWithin(last.at(), age)).map(Fetched::keys);
  }

  /** Either way, since a clock can be set back. */
  private boolean isWithin(Instant time, Duration span) {
    return Duration.between(time, clock.instant()).abs().compareTo(span) < 0;
  }
}
