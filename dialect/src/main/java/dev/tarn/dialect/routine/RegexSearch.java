package dev.tarn.dialect.routine;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The matches of a pattern in a text. After an empty one, RE2/J alone would step into a surrogate
 * pair.
 */
final class RegexSearch {
  private final Matcher matcher;
  private final String text;
  private int from;

  RegexSearch(Pattern pattern, String text) {
    this.matcher = pattern.matcher(text);
    this.text = text;
  }

  boolean find() {
    if (from > text.length() || !matcher.find(from)) {
      return false;
    }
    from = end();
    if (start() == from) {
      from += from < text.length() ? Character.charCount(text.codePointAt(from)) : 1;
    }
    return true;
  }

  int start() {
    return matcher.start();
  }

  int end() {
    return matcher.end();
  }

  int groupCount() {
    return matcher.groupCount();
  }

  @Nullable String group(int number) {
    return matcher.group(number);
  }
}
