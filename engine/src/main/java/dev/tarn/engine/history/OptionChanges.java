package dev.tarn.engine.history;

import dev.tarn.catalog.BranchOptions;
import dev.tarn.catalog.Ref;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.Periods;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Token;
import dev.tarn.dialect.token.TokenCursor;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/**
 * What a statement says of a branch's options.
 *
 * @param named the options that it sets or resets. The others stay as they are.
 */
record OptionChanges(Set<String> named, boolean protects, Optional<Duration> ttl) {
  static final OptionChanges NONE = new OptionChanges(Set.of(), false, Optional.empty());

  private static final String PROTECTED = "protected";
  private static final String TTL = "ttl";

  /** Reads {@code (option = value, …)}. */
  static OptionChanges parseSet(TokenCursor cursor) {
    Set<String> named = new HashSet<>();
    boolean protects = false;
    Optional<Duration> ttl = Optional.empty();
    cursor.expect("(");
    do {
      String option = option(cursor, named);
      cursor.expect("=");
      if (option.equals(PROTECTED)) {
        protects = truth(cursor.next());
      } else {
        ttl = Optional.of(period(cursor.string()));
      }
    } while (cursor.accept(","));
    cursor.expect(")");
    return new OptionChanges(named, protects, ttl);
  }

  /** Reads {@code (option, …)}. */
  static OptionChanges parseReset(TokenCursor cursor) {
    Set<String> named = new HashSet<>();
    cursor.listInParentheses(() -> option(cursor, named));
    return new OptionChanges(named, false, Optional.empty());
  }

  private static String option(TokenCursor cursor, Set<String> named) {
    int position = cursor.peek().start();
    String name = cursor.name();
    if (!name.equals(PROTECTED) && !name.equals(TTL)) {
      throw new TarnException(
              ErrorCode.INVALID_PARAMETER_VALUE, "a branch has no option \"%s\"", name)
          .withHint("Its options are protected and ttl.")
          .at(position);
    } else if (!named.add(name)) {
      throw new TarnException(
              ErrorCode.INVALID_PARAMETER_VALUE, "option \"%s\" is given more than once", name)
          .at(position);
    }
    return name;
  }

  private static boolean truth(Token value) {
    return switch (value.text().toLowerCase(Locale.ROOT)) {
      case "true", "on" -> true;
      case "false", "off" -> false;
      default ->
          throw new TarnException(
                  ErrorCode.INVALID_PARAMETER_VALUE,
                  "protected must be true or false, not \"%s\"",
                  value.text())
              .at(value.start());
    };
  }

  private static Duration period(String text) {
    Duration period = Periods.parse(TTL, text);
    if (period.isZero()) {
      throw new TarnException(ErrorCode.INVALID_PARAMETER_VALUE, "ttl must be more than zero")
          .withHint("RESET (ttl) keeps a branch for good, and DROP BRANCH drops it now.");
    }
    return period;
  }

  /** A time to live counts from {@code now}. */
  BranchOptions appliedTo(String branch, BranchOptions old, Instant now) {
    BranchOptions options =
        new BranchOptions(
            named.contains(PROTECTED) ? protects : old.isProtected(),
            named.contains(TTL) ? ttl.map(now::plus) : old.expiresAt());
    if (options.expiresAt().isPresent() && branch.equals(Ref.MAIN)) {
      throw new TarnException(ErrorCode.WRONG_STATE, "branch \"main\" cannot have a time to live");
    } else if (options.expiresAt().isPresent() && options.isProtected()) {
      throw new TarnException(
              ErrorCode.WRONG_STATE,
              "branch \"%s\" cannot both be protected and have a time to live",
              branch)
          .withHint("Choose one. ALTER BRANCH … RESET takes an option away.");
    }
    return options;
  }
}
