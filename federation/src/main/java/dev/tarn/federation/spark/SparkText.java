package dev.tarn.federation.spark;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.util.ArrayList;
import java.util.List;

/** Spark SQL, as far as its quotes and comments go. Only Spark parses it. */
public final class SparkText {
  private final String sql;
  private final List<String> statements = new ArrayList<>();
  private final List<Word> words = new ArrayList<>();
  private int place;

  /** A keyword or a name as it is written but without its quotes, or a sign. */
  record Word(String text, Kind kind) {
    enum Kind {
      PLAIN,
      QUOTED,
      SIGN
    }

    boolean is(String keywordOrSign) {
      return kind != Kind.QUOTED && text.equalsIgnoreCase(keywordOrSign);
    }
  }

  /** Throws if a quote or a comment does not end. */
  public SparkText(String sql) {
    this.sql = sql;
    int start = -1;
    int end = 0;
    for (skipBlanks(); place < sql.length(); skipBlanks()) {
      if (sql.charAt(place) != ';') {
        start = start < 0 ? place : start;
        skipToken();
        end = place;
      } else {
        place++;
        if (start >= 0) {
          statements.add(sql.substring(start, end));
        }
        start = -1;
      }
    }
    if (start >= 0) {
      statements.add(sql.substring(start, end));
    }
  }

  /** Each without the comments around it. */
  public List<String> statements() {
    return List.copyOf(statements);
  }

  /** Its keywords and names in order, as they are written but without their quotes. */
  public List<String> names() {
    return words.stream().filter(word -> word.kind() != Word.Kind.SIGN).map(Word::text).toList();
  }

  /** All but its strings and comments. */
  List<Word> words() {
    return List.copyOf(words);
  }

  public static String identifier(String name) {
    return "`" + name.replace("`", "``") + "`";
  }

  public static String literal(String text) {
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'";
  }

  private void skipBlanks() {
    while (place < sql.length()) {
      if (Character.isWhitespace(sql.charAt(place))) {
        place++;
      } else if (sql.startsWith("--", place)) {
        int line = sql.indexOf('\n', place);
        place = line < 0 ? sql.length() : line;
      } else if (sql.startsWith("/*", place)) {
        skipComment();
      } else {
        return;
      }
    }
  }

  private void skipComment() {
    int depth = 0;
    do {
      if (place >= sql.length()) {
        throw unterminated("comment");
      }
      int step = sql.startsWith("/*", place) ? 1 : sql.startsWith("*/", place) ? -1 : 0;
      depth += step;
      place += step == 0 ? 1 : 2;
    } while (depth > 0);
  }

  private void skipToken() {
    int start = place;
    char first = sql.charAt(place);
    if (first == '\'' || first == '"') {
      skipQuoted(true);
    } else if ((first == 'r' || first == 'R')
        && (sql.startsWith("'", place + 1) || sql.startsWith("\"", place + 1))) {
      place++;
      skipQuoted(false);
    } else if (first == '`') {
      while (sql.startsWith("`", place)) {
        skipQuoted(false);
      }
      words.add(new Word(sql.substring(start + 1, place - 1).replace("``", "`"), Word.Kind.QUOTED));
    } else if (isInName(first)) {
      while (place < sql.length() && isInName(sql.charAt(place))) {
        place++;
      }
      words.add(new Word(sql.substring(start, place), Word.Kind.PLAIN));
    } else {
      words.add(new Word(sql.substring(start, ++place), Word.Kind.SIGN));
    }
  }

  private static boolean isInName(char character) {
    return Character.isLetterOrDigit(character) || character == '_';
  }

  private void skipQuoted(boolean withEscapes) {
    char quote = sql.charAt(place++);
    while (place < sql.length() && sql.charAt(place) != quote) {
      place += withEscapes && sql.charAt(place) == '\\' ? 2 : 1;
    }
    if (place++ >= sql.length()) {
      throw unterminated("quote");
    }
  }

  private static TarnException unterminated(String what) {
    return new TarnException(
        ErrorCode.SYNTAX_ERROR, "the Spark SQL has a %s that does not end", what);
  }
}
