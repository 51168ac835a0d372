package dev.tarn.engine.audit;

import dev.tarn.dialect.token.Token;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * A statement's text without its secrets. It goes by the tokens, so no way of quoting or spacing
 * hides one from it, and it errs towards removing too much.
 *
 * @param wary whether the statement may hold a secret, which its errors could then quote
 */
public record Redaction(String text, boolean wary) {
  /** Their constants are data, and a mistake in them is no misspelled PASSWORD. */
  private static final Set<String> ON_ROWS =
      Set.of(
          "select", "with", "values", "table", "from", "(", "insert", "update", "delete", "merge");

  /** The objects whose options are credentials, under whatever names. */
  private static final Set<String> VAULTS =
      Set.of("location", "secret", "catalog", "compute", "server");

  private static final Set<String> LINKS = Set.of("=", "=>", ":=", ":", "to", "as");

  /** Of a statement that has been understood. Its tokens are positions in a script. */
  public static Redaction of(String sql, List<Token> tokens) {
    return redact(sql, tokens, false);
  }

  /**
   * Of a statement that has not. Any string may be a misplaced secret, and so may all from the
   * mistake on.
   */
  public static Redaction ofMalformed(String sql, List<Token> tokens, OptionalInt mistake) {
    if (isAmong(tokens.get(0), ON_ROWS) && tokens.stream().noneMatch(Redaction::mayBeginAnother)) {
      return of(sql, tokens);
    }
    List<Token> sound =
        tokens.stream()
            .limit(mistake.isPresent() ? tokens.size() : 2)
            .takeWhile(token -> token.start() < mistake.orElse(Integer.MAX_VALUE))
            .toList();
    String kept = sound.isEmpty() ? "" : redact(sql, sound, true).text();
    return new Redaction(sound.size() < tokens.size() ? (kept + " ***").strip() : kept, true);
  }

  /** A stored text, of one statement or several, without some tokens and without its comments. */
  public static String without(String sql, List<Token> tokens, Predicate<Token> test) {
    BitSet hidden = new BitSet();
    IntStream.range(0, tokens.size()).filter(i -> test.test(tokens.get(i))).forEach(hidden::set);
    return new Transcript(sql.substring(tokens.get(0).start()), tokens, hidden, true)
        .write(false)
        .text();
  }

  public static boolean isLiteral(Token token) {
    return token.kind() == Token.Kind.STRING || token.kind() == Token.Kind.NUMBER;
  }

  /** As after a forgotten semicolon. */
  private static boolean mayBeginAnother(Token token) {
    return token.is("create") || token.is("alter");
  }

  private static Redaction redact(String sql, List<Token> tokens, boolean everyString) {
    Optional<String> object = objectOf(tokens);
    boolean vault = object.filter(VAULTS::contains).isPresent();
    boolean executes = executes(tokens) || isPurge(tokens);
    boolean strings = everyString || object.equals(Optional.of("secret")) || executes;
    BitSet hidden = SecretSettings.valuesIn(tokens);
    boolean wary = vault || !hidden.isEmpty();
    int depth = 0;
    for (int i = 0; i < tokens.size(); i++) {
      Token token = tokens.get(i);
      boolean named = followsSecretName(tokens, i);
      if (token.kind() == Token.Kind.PARAMETER) {
        hidden.clear(i);
      } else if ((token.kind() == Token.Kind.STRING
              && (strings || named || isWaryScript(tokens, i)))
          || (token.kind() == Token.Kind.NUMBER && executes)
          || (vault && depth > 0 && isOptionValue(tokens, i))) {
        hidden.set(i);
      }
      wary |= named;
      depth += token.nesting();
    }
    return new Transcript(sql, tokens, hidden, wary).write(!vault && !strings);
  }

  /** Its condition says whose rows must leave no trace. */
  private static boolean isPurge(List<Token> tokens) {
    return tokens.get(0).is("purge") && tokens.stream().anyMatch(token -> token.is("from"));
  }

  /** The arguments of an EXECUTE are the values of parameters, for who knows what. */
  private static boolean executes(List<Token> tokens) {
    return tokens.get(0).is("execute")
        || (tokens.get(0).is("explain") && tokens.stream().anyMatch(token -> token.is("execute")))
        || (tokens.get(0).is("create")
            && IntStream.range(1, tokens.size() - 2)
                .anyMatch(
                    i ->
                        tokens.get(i - 1).is("as")
                            && tokens.get(i).is("execute")
                            && tokens.get(i + 2).is("(")));
  }

  /** A definition may give SQL as one string, whose own tokens are not looked at. */
  private static boolean isWaryScript(List<Token> tokens, int index) {
    return mayBeginAnother(tokens.get(0))
        && tokens.get(index - 1).is("as")
        && Secrets.mayBeIn(tokens.get(index).text());
  }

  /** The word for what a CREATE or an ALTER is about. */
  private static Optional<String> objectOf(List<Token> tokens) {
    return mayBeginAnother(tokens.get(0))
        ? tokens.stream()
            .skip(1)
            .map(Token::text)
            .dropWhile(Set.of("or", "replace", "temp", "temporary", "persistent")::contains)
            .findFirst()
        : Optional.empty();
  }

  private static boolean followsSecretName(List<Token> tokens, int index) {
    Token.Kind kind = tokens.get(index).kind();
    if (index == 0 || (kind != Token.Kind.STRING && kind != Token.Kind.PARAMETER)) {
      return false;
    }
    Token before = tokens.get(index - 1);
    if (before.is("token") && tokens.get(0).is("drop")) {
      return Secrets.mayBeMoreThanAnId(tokens.get(index).text());
    }
    Token name = index > 1 && isAmong(before, LINKS) ? tokens.get(index - 2) : before;
    return (name.isName() || name.kind() == Token.Kind.STRING) && Secrets.isNameOfOne(name.text());
  }

  /** All within the brackets but punctuation, and the word that begins an option. */
  private static boolean isOptionValue(List<Token> tokens, int index) {
    Token token = tokens.get(index);
    Token before = tokens.get(index - 1);
    return token.kind() != Token.Kind.SYMBOL
        && token.kind() != Token.Kind.PARAMETER
        && !(token.isName() && (before.is("(") || before.is(",")));
  }

  private static boolean isAmong(Token token, Set<String> words) {
    return (token.kind() == Token.Kind.WORD || token.kind() == Token.Kind.SYMBOL)
        && words.contains(token.text());
  }
}
