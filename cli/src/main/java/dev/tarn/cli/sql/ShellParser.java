package dev.tarn.cli.sql;

import dev.tarn.dialect.token.Lexer;
import java.util.List;
import org.jline.reader.CompletingParsedLine;
import org.jline.reader.EOFError;
import org.jline.reader.ParsedLine;
import org.jline.reader.Parser;

/** Tells JLine whether an entry is complete, and which word is being typed. */
final class ShellParser implements Parser {
  static boolean isShellCommand(String entry) {
    return entry.matches("(?is)\\s*(\\\\.*|(quit|exit|help)[;\\s]*)");
  }

  @Override
  public ParsedLine parse(String entry, int cursor, ParseContext context) {
    if (context == ParseContext.ACCEPT_LINE && !isShellCommand(entry) && !Lexer.isComplete(entry)) {
      throw new EOFError(-1, -1, "the statement has no semicolon yet");
    }
    int start = cursor;
    while (start > 0 && Character.isUnicodeIdentifierPart(entry.charAt(start - 1))) {
      start--;
    }
    return new TypedWord(entry, cursor, entry.substring(start, cursor));
  }

  @Override
  public boolean isEscapeChar(char c) {
    return false;
  }

  private record TypedWord(String line, int cursor, String word) implements CompletingParsedLine {
    @Override
    public int wordCursor() {
      return word.length();
    }

    @Override
    public int wordIndex() {
      return 0;
    }

    @Override
    public List<String> words() {
      return List.of(word);
    }

    @Override
    public CharSequence escape(CharSequence candidate, boolean complete) {
      return candidate;
    }

    @Override
    public int rawWordCursor() {
      return word.length();
    }

    @Override
    public int rawWordLength() {
      return word.length();
    }
  }
}
