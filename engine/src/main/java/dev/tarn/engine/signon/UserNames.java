package dev.tarn.engine.signon;

import com.google.re2j.Pattern;
import dev.tarn.catalog.access.Role;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.context.Names;
import dev.tarn.engine.roles.RoleName;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/**
 * The names that are set aside for single sign-on. The name alone decides how a login is checked,
 * so a stranger learns from that nothing about who exists.
 */
public final class UserNames {
  static final UserNames NONE = new UserNames(List.of(), List.of());

  private final List<Pattern> included;
  private final List<Pattern> excluded;

  private UserNames(List<Pattern> included, List<Pattern> excluded) {
    this.included = included;
    this.excluded = excluded;
  }

  /**
   * In a pattern, {@code *} stands for any text. One that begins with {@code !} takes names out.
   */
  public static UserNames of(List<String> patterns) {
    List<Pattern> included = new ArrayList<>();
    List<Pattern> excluded = new ArrayList<>();
    for (String pattern : patterns) {
      if (pattern.startsWith("!")) {
        excluded.add(compile(pattern.substring(1)));
      } else if (!pattern.isEmpty()) {
        included.add(compile(pattern));
      }
    }
    if (included.isEmpty()) {
      throw new TarnException(
              ErrorCode.INVALID_PARAMETER_VALUE,
              "--sso-users must say which names log in through single sign-on")
          .withHint("Such as '*@example.com', or '*,!etl' for all but admin and etl.");
    }
    return new UserNames(included, excluded);
  }

  private static Pattern compile(String pattern) {
    return Pattern.compile(
        Arrays.stream(folded(pattern).split("\\*", -1))
            .map(Pattern::quote)
            .collect(Collectors.joining(".*")));
  }

  /** Only A to Z, as in SQL. Unicode's folding would turn the Kelvin sign into another user's k. */
  public static String folded(String name) {
    char[] letters = name.toCharArray();
    for (int i = 0; i < letters.length; i++) {
      if (letters[i] >= 'A' && letters[i] <= 'Z') {
        letters[i] = Character.toLowerCase(letters[i]);
      }
    }
    return new String(letters);
  }

  /** Never the founder's name, nor one that no role could have. */
  public boolean includes(String name) {
    String folded = folded(name);
    return isPossible(folded)
        && included.stream().anyMatch(pattern -> pattern.matches(folded))
        && excluded.stream().noneMatch(pattern -> pattern.matches(folded));
  }

  private static boolean isPossible(String name) {
    return !name.isEmpty()
        && name.codePointCount(0, name.length()) <= Names.MAX_LENGTH
        && name.chars().noneMatch(Character::isISOControl)
        && !name.equals(Role.FOUNDER)
        && !RoleName.isReserved(name);
  }
}
