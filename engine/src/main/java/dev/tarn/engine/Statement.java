package dev.tarn.engine;

import dev.tarn.dialect.token.Lexer;
import dev.tarn.dialect.token.Token;
import java.util.List;

/** One statement of a script, split off and tokenized. It can run many times. */
public final class Statement {
  private final String sql;
  private final List<Token> tokens;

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

  public List<Token> tokens() {
    return tokens;
  }

  /** The highest {@code $n} in it. */
  public int parameterCount() {
    return tokens.stream()
        .filter(token -> token.kind() == Token.Kind.PARAMETER)
        .mapToInt(token -> Integer.parseInt(token.text()))
        .max()
        .orElse(0);
  }
}
