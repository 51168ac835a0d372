package dev.tarn.engine;

import dev.tarn.dialect.token.Lexer;
import dev.tarn.dialect.token.Token;
import dev.tarn.engine.audit.Redaction;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One statement of a script, split off and tokenized. It can run many times. */
public final class Statement {
  private static final Set<String> OF_THE_SESSION =
      Set.of(
          "begin",
          "start",
          "commit",
          "end",
          "rollback",
          "abort",
          "savepoint",
          "release",
          "set",
          "reset",
          "discard",
          "close",
          "deallocate",
          "unlisten",
          "use");

  private final String sql;
  private final List<Token> tokens;
  private @Nullable Redaction redacted;

  private Statement(String script, List<Token> tokens) {
    this.sql = script.substring(tokens.get(0).start(), tokens.get(tokens.size() - 1).end());
    this.tokens = tokens;
  }

  /** The statements of a script. Positions in their errors are indexes into {@code script}. */
  public static List<Statement> split(String script) {
    return Lexer.statements(script).stream().map(tokens -> new Statement(script, tokens)).toList();
  }

  public String sql() {
    return sql;
  }

  /** The only form in which it may be stored or shown to others. It holds once it has parsed. */
  public Redaction redacted() {
    if (redacted == null) {
      redacted = Redaction.of(sql, tokens);
    }
    return redacted;
  }

  /** Whether it neither reads nor writes, as BEGIN and SET do not. */
  public boolean concernsOnlyItsSession() {
    return OF_THE_SESSION.contains(tokens.get(0).text());
  }

  public List<Token> tokens() {
    return tokens;
  }

  /** The statement that its last tokens make up. */
  public Statement last(int count) {
    return split(sql.substring(tokens.get(tokens.size() - count).start() - tokens.get(0).start()))
        .get(0);
  }

  /** The text of a run of its tokens, unless a parameter has been put among them. */
  public Optional<String> spanOf(List<Token> run) {
    int origin = tokens.get(0).start();
    return Collections.indexOfSubList(tokens, run) < 0
        ? Optional.empty()
        : Optional.of(
            sql.substring(run.get(0).start() - origin, run.get(run.size() - 1).end() - origin));
  }

  /** The highest {@code $n} in it. */
  public int parameterCount() {
    if (!Parameters.areIn(tokens)) {
      return 0;
    }
    return tokens.stream()
        .filter(token -> token.kind() == Token.Kind.PARAMETER)
        .mapToInt(token -> Integer.parseInt(token.text()))
        .max()
        .orElse(0);
  }
}
