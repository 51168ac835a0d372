package dev.tarn.dialect.routine;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The functions of regular expressions that need more of a match than DuckDB tells. */
final class RegexRoutines {
  private static final int MOST_COMPILED = 256;
  private static final Map<String, Pattern> COMPILED = new ConcurrentHashMap<>();

  private RegexRoutines() {}

  static Routine named(String name) {
    return switch (name) {
      case "pattern" -> in -> RegexSyntax.pattern(in.text(0), in.text(1, ""));
      case "similar" ->
          in -> RegexSyntax.pattern(RegexSyntax.similar(in.text(0), in.text(1, "\\")), "");
      case "replacement" -> in -> RegexSyntax.replacement(in.text(0));
      case "substring" -> in -> substring(matcher(in.text(0), in.text(1), ""));
      case "similar_substring" ->
          in -> substring(matcher(in.text(0), RegexSyntax.similar(in.text(1), in.text(2)), ""));
      case "match" -> in -> match(matcher(in.text(0), in.text(1), in.text(2, "")));
      case "matches" ->
          in ->
              matches(
                  matcher(in.text(0), in.text(1), in.text(2, "")), in.text(2, "").contains("g"));
      case "split" -> in -> split(in.text(0), matcher(in.text(0), in.text(1), in.text(2, "")));
      case "count" -> in -> count(matcher(from(in), in.text(1), in.text(3, "")));
      case "substr" ->
          in ->
              nth(matcher(from(in), in.text(1), in.text(4, "")), in.integer(3, 1))
                  .map(found -> found.group())
                  .orElse(null);
      case "instr" -> RegexRoutines::position;
      default -> throw Routines.unknown(name);
    };
  }

  private static Matcher matcher(String text, String source, String flags) {
    if (COMPILED.size() > MOST_COMPILED) {
      COMPILED.clear();
    }
    return COMPILED
        .computeIfAbsent(RegexSyntax.pattern(source, flags), RegexRoutines::compile)
        .matcher(text);
  }

  private static Pattern compile(String pattern) {
    // PostgreSQL takes the longest match, unless a quantifier asks for the shortest.
    boolean reluctant = Stream.of("*?", "+?", "??", "}?").anyMatch(pattern::contains);
    try {
      return Pattern.compile(pattern, reluctant ? 0 : Pattern.LONGEST_MATCH);
    } catch (PatternSyntaxException invalid) {
      throw new TarnException(
              ErrorCode.INVALID_REGULAR_EXPRESSION,
              "invalid regular expression: %s",
              invalid.getDescription())
          .causedBy(invalid);
    }
  }

  private static @Nullable String substring(Matcher matcher) {
    return matcher.find() ? matcher.group(Math.min(1, matcher.groupCount())) : null;
  }

  private static @Nullable String match(Matcher matcher) {
    if (!matcher.find()) {
      return null;
    }
    List<@Nullable String> groups = new ArrayList<>();
    for (int i = Math.min(1, matcher.groupCount()); i <= matcher.groupCount(); i++) {
      groups.add(matcher.group(i));
    }
    return JsonText.arrayOf(groups);
  }

  private static String matches(Matcher matcher, boolean all) {
    StringJoiner matches = new StringJoiner(",", "[", "]");
    for (String match = match(matcher); match != null; match = all ? match(matcher) : null) {
      matches.add(match);
    }
    return matches.toString();
  }

  private static String split(String text, Matcher matcher) {
    List<String> parts = new ArrayList<>();
    int start = 0;
    while (matcher.find()) {
      if (matcher.end() > start && matcher.start() < text.length()) {
        parts.add(text.substring(start, matcher.start()));
        start = matcher.end();
      }
    }
    parts.add(text.substring(start));
    return JsonText.arrayOf(parts);
  }

  private static String count(Matcher matcher) {
    int count = 0;
    while (matcher.find()) {
      count++;
    }
    return Integer.toString(count);
  }

  private static String position(Arguments in) {
    String text = from(in);
    return nth(matcher(text, in.text(1), in.text(5, "")), in.integer(3, 1))
        .map(
            found ->
                text.codePointCount(0, in.integer(4, 0) == 0 ? found.start() : found.end())
                    + in.integer(2, 1))
        .orElse(0)
        .toString();
  }

  private static Optional<Matcher> nth(Matcher matcher, int occurrence) {
    for (int i = positive(occurrence); i > 0; i--) {
      if (!matcher.find()) {
        return Optional.empty();
      }
    }
    return Optional.of(matcher);
  }

  /** The first argument, from the character that the third counts. */
  private static String from(Arguments in) {
    String text = in.text(0);
    int skipped = Math.min(positive(in.integer(2, 1)) - 1, text.codePointCount(0, text.length()));
    return text.substring(text.offsetByCodePoints(0, skipped));
  }

  private static int positive(int value) {
    if (value < 1) {
      throw new TarnException(
          ErrorCode.INVALID_PARAMETER_VALUE,
          "a start or an occurrence must be positive, not %d",
          value);
    }
    return value;
  }
}
