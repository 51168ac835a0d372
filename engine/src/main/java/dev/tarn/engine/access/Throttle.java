package dev.tarn.engine.access;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.context.Names;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Slows repeated failed logins, on one node. It never learns whether a user exists, and failures
 * from one address never make another address wait for its first try.
 */
final class Throttle {
  /** How many failures cost nothing, and how long the wait, which doubles after them, can get. */
  private record Allowance(int free, Duration longestWait) {}

  private static final Allowance FOR_ONE_NAME = new Allowance(5, Duration.ofSeconds(30));
  private static final Allowance FOR_A_BESIEGED_NAME = new Allowance(1, Duration.ofSeconds(30));
  private static final Allowance FOR_ALL_NAMES = new Allowance(20, Duration.ofSeconds(10));
  private static final int FAILURES_OF_A_SIEGE = 20;
  private static final Duration FIRST_WAIT = Duration.ofSeconds(1);
  private static final Duration MEMORY = Duration.ofMinutes(15);
  private static final int MOST_KEPT = 50_000;
  private static final Pattern IPV6 = Pattern.compile("\\[?([0-9a-fA-F]*:[0-9a-fA-F:.]+)(%.*)?]?");
  private static final int IPV6_NETWORK_BYTES = 8;

  private record Failures(int count, Instant last) {}

  private final Clock clock;
  private final Cache<List<String>, Failures> failures = bounded();
  private final Cache<List<String>, Boolean> familiar = bounded();

  Throttle(Clock clock) {
    this.clock = clock;
  }

  private static <V> Cache<List<String>, V> bounded() {
    return Caffeine.newBuilder().executor(Runnable::run).maximumSize(MOST_KEPT).build();
  }

  /**
   * Checks a password, unless this name from this address must wait. Whatever the check throws is a
   * failure, or an outage of one way to check would make guesses by another free.
   */
  <T> T guarding(String user, String peer, Supplier<T> check) {
    admit(user, peer);
    try {
      T proven = check.get();
      succeeded(user, peer);
      return proven;
    } catch (RuntimeException refusal) {
      failed(user, peer);
      throw refusal;
    }
  }

  private synchronized void admit(String user, String peer) {
    List<String> pair = pair(user, peer);
    boolean besieged =
        recent(name(user)).filter(seen -> seen.count() >= FAILURES_OF_A_SIEGE).isPresent();
    Map<List<String>, Allowance> limits = new HashMap<>(Map.of(pair, FOR_ONE_NAME));
    // Neither a neighbour behind the same address nor a siege slows a user who has come this way.
    if (familiar.getIfPresent(pair) == null) {
      limits.put(pair, besieged ? FOR_A_BESIEGED_NAME : FOR_ONE_NAME);
      limits.put(address("passwords", peer), FOR_ALL_NAMES);
    }
    limits.forEach(this::requireRested);
    // The next wait starts now, or many connections could all get through before one has failed.
    limits.forEach(
        (key, allowance) ->
            recent(key)
                .filter(seen -> seen.count() >= allowance.free())
                .ifPresent(seen -> failures.put(key, new Failures(seen.count(), clock.instant()))));
  }

  private synchronized void failed(String user, String peer) {
    Stream.of(pair(user, peer), name(user), address("passwords", peer)).forEach(this::count);
  }

  private synchronized void succeeded(String user, String peer) {
    failures.invalidate(pair(user, peer));
    familiar.put(pair(user, peer), true);
  }

  /** Notes an unknown token, and throws if the address has sent too many. */
  synchronized void unknownToken(String peer) {
    requireRested(address("tokens", peer), FOR_ALL_NAMES);
    count(address("tokens", peer));
  }

  private void requireRested(List<String> key, Allowance allowance) {
    Optional<Failures> seen = recent(key).filter(known -> known.count() >= allowance.free());
    if (seen.isEmpty()) {
      return;
    }
    Duration doubled =
        FIRST_WAIT.multipliedBy(1L << Math.min(seen.get().count() - allowance.free(), Short.SIZE));
    Duration left =
        Collections.min(List.of(doubled, allowance.longestWait()))
            .minus(Duration.between(seen.get().last(), clock.instant()));
    if (left.compareTo(Duration.ZERO) > 0) {
      throw new TarnException(ErrorCode.TOO_MANY_LOGINS, "too many failed logins")
          .withHint("Try again in %d s.", left.plusSeconds(1).minusNanos(1).toSeconds());
    }
  }

  private void count(List<String> key) {
    failures.put(
        key, new Failures(recent(key).map(Failures::count).orElse(0) + 1, clock.instant()));
  }

  private Optional<Failures> recent(List<String> key) {
    return Optional.ofNullable(failures.getIfPresent(key))
        .filter(seen -> seen.last().plus(MEMORY).isAfter(clock.instant()));
  }

  private static List<String> pair(String user, String peer) {
    return List.of("pair", shortened(user), network(peer));
  }

  private static List<String> name(String user) {
    return List.of("name", shortened(user));
  }

  private static List<String> address(String of, String peer) {
    return List.of(of, network(peer));
  }

  private static String shortened(String user) {
    return user.substring(0, Math.min(user.length(), Names.MAX_LENGTH));
  }

  /** One IPv6 client has a whole /64 to choose its address from. */
  private static String network(String peer) {
    Matcher literal = IPV6.matcher(peer);
    if (!literal.matches()) {
      return peer;
    }
    try {
      // In brackets it is parsed, and never looked up.
      byte[] bytes = InetAddress.getByName("[" + literal.group(1) + "]").getAddress();
      return HexFormat.of().formatHex(bytes, 0, Math.min(bytes.length, IPV6_NETWORK_BYTES));
    } catch (UnknownHostException malformed) {
      return peer;
    }
  }
}
