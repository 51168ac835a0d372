package dev.tarn.engine.purge;

import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.purge.StoredTexts;
import dev.tarn.common.Excerpt;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Lexer;
import dev.tarn.dialect.token.Token;
import dev.tarn.engine.audit.Redaction;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Takes the values out of the statements and messages that the lake keeps. */
final class Literals {
  /** A shorter string is in too many messages by chance. */
  private static final int TELLING_LENGTH = 4;

  private final Set<String> names;
  private final Set<String> strings;

  /** {@code names} are all that the tables, and what is made of them, have gone by. */
  Literals(Collection<String> names, List<Token> condition) {
    this.names = names.stream().map(name -> name.toLowerCase(Locale.ROOT)).collect(toSet());
    this.strings =
        condition.stream()
            .filter(
                token ->
                    token.kind() == Token.Kind.STRING && token.text().length() >= TELLING_LENGTH)
            .map(Token::text)
            .collect(toSet());
  }

  /** Returns how many statements have changed. */
  long removeFrom(StoredTexts texts) {
    texts.withholdErrorsOf(this::isOnATable);
    texts.withholdMessages(text -> strings.stream().anyMatch(text::contains));
    return texts.editStatements(this::redacted);
  }

  private boolean mayConcern(String sql) {
    String folded = sql.toLowerCase(Locale.ROOT).replace("\"\"", "\"");
    return names.stream().anyMatch(folded::contains)
        || folded.contains("u&\"")
        || strings.stream().anyMatch(sql.replace("''", "'")::contains);
  }

  private boolean isOnATable(String sql) {
    return mayConcern(sql) && tokensOf(sql).map(this::namesATable).orElse(true);
  }

  private boolean namesATable(List<Token> tokens) {
    return tokens.stream()
        .anyMatch(
            token ->
                (token.isName() || token.kind() == Token.Kind.STRING)
                    && names.contains(token.text().toLowerCase(Locale.ROOT)));
  }

  /** A statement on other tables loses only the strings that the condition has too. */
  private String redacted(String sql) {
    if (!mayConcern(sql)) {
      return sql;
    }
    return tokensOf(sql)
        .map(
            tokens -> {
              Predicate<Token> hidden =
                  namesATable(tokens)
                      ? Redaction::isLiteral
                      : token ->
                          token.kind() == Token.Kind.STRING
                              && strings.stream().anyMatch(token.text()::contains);
              return namesATable(tokens) || tokens.stream().anyMatch(hidden)
                  ? Redaction.without(sql, tokens, hidden)
                  : sql;
            })
        .orElse("***");
  }

  /** Absent for one that was cut to fit, since its quotes may no longer pair. */
  private static Optional<List<Token>> tokensOf(String sql) {
    try {
      return Optional.of(Lexer.tokens(sql))
          .filter(tokens -> !tokens.isEmpty() && !Excerpt.mayBeOne(sql));
    } catch (TarnException cut) {
      return Optional.empty();
    }
  }
}
