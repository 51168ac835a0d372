package dev.tarn.engine.govern;

import static java.util.stream.Collectors.toSet;

import dev.tarn.dialect.token.Token;
import dev.tarn.dialect.token.TokenCursor;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Tells from an expression's text what it asks about its user. */
public final class UserFacts {
  private static final String PROPERTY = "user_property";

  private UserFacts() {}

  /** The names that calls of {@code user_property} spell out. */
  public static Set<String> propertiesNamedIn(List<Token> tokens) {
    return calls(tokens).flatMap(Optional::stream).collect(toSet());
  }

  static boolean namesEveryProperty(List<Token> tokens) {
    return calls(tokens).allMatch(Optional::isPresent);
  }

  /** For each call, its argument, if that is a string. */
  private static Stream<Optional<String>> calls(List<Token> tokens) {
    TokenCursor text = new TokenCursor(tokens);
    return IntStream.range(0, tokens.size())
        .filter(
            i ->
                text.peek(i).isName()
                    && text.peek(i).text().equalsIgnoreCase(PROPERTY)
                    && text.peek(i + 1).is("("))
        .mapToObj(
            i ->
                Optional.of(text.peek(i + 2))
                    .filter(name -> name.kind() == Token.Kind.STRING && text.peek(i + 3).is(")"))
                    .map(Token::text));
  }
}
