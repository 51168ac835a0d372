package dev.tarn.pipeline.mirror.mysql;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.IntStream;

/** The tokens of a statement of MySQL, read from left to right. */
final class Words {
  private static final Word END = new Word(Kind.END, "");

  private final List<Word> words;
  private int at;

  enum Kind {
    /** A keyword, a plain name or a number. */
    PLAIN,
    QUOTED_NAME,
    STRING,
    SYMBOL,
    END
  }

  record Word(Kind kind, String text) {
    boolean is(String keyword) {
      return (kind == Kind.PLAIN || kind == Kind.SYMBOL) && text.equalsIgnoreCase(keyword);
    }

    boolean isName() {
      return kind == Kind.PLAIN || kind == Kind.QUOTED_NAME;
    }
  }

  /** How a server reads a statement. The bits are those of {@code sql_mode}. */
  record Mode(long bits, boolean mariaDb) {
    static final Mode DEFAULT = new Mode(0, false);

    boolean ansiQuotes() {
      return (bits & (1 << 2)) != 0;
    }

    boolean backslashEscapes() {
      return (bits & (1 << 20)) == 0;
    }

    /** Whether a value that does not fit fails a statement. */
    boolean strict() {
      return (bits & (3 << 21)) != 0;
    }

    Mode lenient() {
      return new Mode(bits & ~(3L << 21), mariaDb);
    }

    /**
     * Whether types and the empty string mean what they usually do: not ORACLE, MAXDB or
     * EMPTY_STRING_IS_NULL.
     */
    boolean usualMeanings() {
      return (bits & ((1L << 9) | (1L << 12) | (1L << 32))) == 0;
    }
  }

  /** A statement goes on in a way that its reader does not know. */
  static final class Unexpected extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  private Words(List<Word> words) {
    this.words = words;
  }

  static Words of(String sql, Mode mode) {
    return new Words(new Lexer(sql, mode).all());
  }

  /** Another reader, of what this one has left. */
  Words fromHere() {
    return new Words(words.subList(at, words.size()));
  }

  /** Another reader, of all. */
  Words fromStart() {
    return new Words(words);
  }

  Word peek() {
    return at < words.size() ? words.get(at) : END;
  }

  Word next() {
    if (atEnd()) {
      throw new Unexpected();
    }
    return words.get(at++);
  }

  boolean atEnd() {
    return at >= words.size();
  }

  boolean sees(String... sequence) {
    return seesAt(at, sequence);
  }

  boolean seesAny(Collection<String> keywords) {
    return keywords.stream().anyMatch(peek()::is);
  }

  /** Whether these come anywhere in what is left. */
  boolean holds(String... sequence) {
    return IntStream.range(at, words.size()).anyMatch(start -> seesAt(start, sequence));
  }

  private boolean seesAt(int start, String... sequence) {
    return start + sequence.length <= words.size()
        && IntStream.range(0, sequence.length).allMatch(i -> words.get(start + i).is(sequence[i]));
  }

  boolean accept(String... sequence) {
    boolean found = sees(sequence);
    at += found ? sequence.length : 0;
    return found;
  }

  void expect(String... sequence) {
    if (!accept(sequence)) {
      throw new Unexpected();
    }
  }

  void skipAny(String... keywords) {
    while (seesAny(List.of(keywords))) {
      at++;
    }
  }

  /** Steps past the next such keyword, or to the end. */
  void skipPast(String keyword) {
    while (!atEnd() && !accept(keyword)) {
      at++;
    }
  }

  String name() {
    if (!peek().isName()) {
      throw new Unexpected();
    }
    return next().text();
  }

  int integer() {
    try {
      return Integer.parseInt(name());
    } catch (NumberFormatException other) {
      throw new Unexpected();
    }
  }

  TableName table(String currentDatabase) {
    String first = name();
    return accept(".") ? new TableName(first, name()) : new TableName(currentDatabase, first);
  }

  /** Takes what is left, in the parts between commas that are in no parentheses. */
  List<Words> parts() {
    List<Words> parts = new ArrayList<>();
    int start = at;
    for (int depth = 0; !atEnd(); at++) {
      depth += peek().is("(") ? 1 : peek().is(")") ? -1 : 0;
      if (depth == 0 && peek().is(",")) {
        parts.add(new Words(words.subList(start, at)));
        start = at + 1;
      }
    }
    parts.add(new Words(words.subList(start, at)));
    return parts;
  }

  /** Takes the parenthesis that opens here, and returns what is in it. */
  Words enclosed() {
    expect("(");
    int start = at;
    for (int depth = 1; !atEnd(); at++) {
      depth += peek().is("(") ? 1 : peek().is(")") ? -1 : 0;
      if (depth == 0) {
        return new Words(words.subList(start, at++));
      }
    }
    return new Words(words.subList(start, at));
  }

  /** Takes what is left. */
  List<Word> rest() {
    List<Word> rest = words.subList(at, words.size());
    at = words.size();
    return rest;
  }
}
