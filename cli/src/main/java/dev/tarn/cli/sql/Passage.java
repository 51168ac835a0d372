package dev.tarn.cli.sql;

import java.util.Optional;

/**
 * Some whole statements, and where they stand.
 *
 * @param file the script that they are part of, if any
 * @param firstLine the number in that script of the text's first line
 */
public record Passage(String text, Optional<String> file, long firstLine) {
  public static Passage of(String text) {
    return new Passage(text, Optional.empty(), 1);
  }

  long lineOf(int offset) {
    return firstLine + text.chars().limit(offset).filter(c -> c == '\n').count();
  }
}
