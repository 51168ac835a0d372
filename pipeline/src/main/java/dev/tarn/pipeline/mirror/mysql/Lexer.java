package dev.tarn.pipeline.mirror.mysql;

import dev.tarn.pipeline.mirror.mysql.Words.Kind;
import dev.tarn.pipeline.mirror.mysql.Words.Word;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;

/** Splits a statement that a server has accepted. */
final class Lexer {
  private final String sql;
  private final Words.Mode mode;
  private final List<Word> words = new ArrayList<>();
  private int at;
  private boolean inVersionedComment;

  Lexer(String sql, Words.Mode mode) {
    this.sql = sql;
    this.mode = mode;
  }

  List<Word> all() {
    while (at < sql.length()) {
      char next = sql.charAt(at);
      if (next <= ' ' || next == ';') {
        at++;
      } else if (next == '`' || (next == '"' && mode.ansiQuotes())) {
        words.add(new Word(Kind.QUOTED_NAME, quoted(false)));
      } else if (next == '\'' || next == '"') {
        words.add(new Word(Kind.STRING, quoted(mode.backslashEscapes())));
      } else if (isPlain(next)) {
        int start = at;
        skipWhile(Lexer::isPlain);
        words.add(new Word(Kind.PLAIN, sql.substring(start, at)));
      } else if (!skipComment()) {
        words.add(new Word(Kind.SYMBOL, sql.substring(at, ++at)));
      }
    }
    return words;
  }

  private static boolean isPlain(int character) {
    return character >= 0x80
        || Character.isLetterOrDigit(character)
        || character == '_'
        || character == '$';
  }

  /** A versioned comment is code. The server logs one that it has not run as a plain comment. */
  private boolean skipComment() {
    if (sql.startsWith("/*!", at) || sql.startsWith("/*M!", at)) {
      at = sql.indexOf('!', at) + 1;
      skipWhile(Character::isDigit);
      inVersionedComment = true;
    } else if (inVersionedComment && sql.startsWith("*/", at)) {
      at += 2;
      inVersionedComment = false;
    } else if (sql.startsWith("/*", at)) {
      int end = sql.indexOf("*/", at + 2);
      at = end < 0 ? sql.length() : end + 2;
    } else if (sql.startsWith("#", at)
        || (sql.startsWith("--", at) && (at + 2 == sql.length() || sql.charAt(at + 2) <= ' '))) {
      skipWhile(character -> character != '\n');
    } else {
      return false;
    }
    return true;
  }

  private void skipWhile(IntPredicate test) {
    while (at < sql.length() && test.test(sql.charAt(at))) {
      at++;
    }
  }

  private String quoted(boolean escapes) {
    char quote = sql.charAt(at++);
    StringBuilder text = new StringBuilder();
    while (at < sql.length()) {
      char next = sql.charAt(at++);
      if (next == '\\' && escapes && at < sql.length()) {
        text.append(escaped(sql.charAt(at++)));
      } else if (next != quote) {
        text.append(next);
      } else if (at < sql.length() && sql.charAt(at) == quote) {
        text.append(sql.charAt(at++));
      } else {
        break;
      }
    }
    return text.toString();
  }

  private static String escaped(char letter) {
    return switch (letter) {
      case '0' -> "\0";
      case 'b' -> "\b";
      case 'n' -> "\n";
      case 'r' -> "\r";
      case 't' -> "\t";
      case 'Z' -> "\032";
      case '%', '_' -> "\\" + letter;
      default -> String.valueOf(letter);
    };
  }
}
