package dev.tarn.engine;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.SqlType;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Fragment;
import dev.tarn.dialect.token.Token;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** Puts values in the places of a statement's {@code $n}, as constants. */
final class Parameters {
  private Parameters() {}

  static List<Token> substitute(List<Token> tokens, List<Parameter> values) {
    return replace(
        tokens,
        token -> {
          int number = Integer.parseInt(token.text());
          if (number > values.size()) {
            throw new TarnException(
                    ErrorCode.UNDEFINED_PARAMETER, "there is no parameter $%d", number)
                .at(token.start());
          }
          return constant(values.get(number - 1), token);
        });
  }

  /** For describing: a parameter of a known type becomes a NULL of it, and the others stay. */
  static List<Token> typeOnly(List<Token> tokens, List<SqlType> types) {
    return replace(
        tokens,
        token -> {
          int number = Integer.parseInt(token.text());
          boolean known = number <= types.size() && types.get(number - 1) != SqlType.Simple.UNKNOWN;
          return known
              ? constant(new Parameter(types.get(number - 1), null), token)
              : List.of(token);
        });
  }

  private static List<Token> replace(List<Token> tokens, Function<Token, List<Token>> replacement) {
    if (tokens.stream().noneMatch(token -> token.kind() == Token.Kind.PARAMETER)) {
      return tokens;
    }
    return tokens.stream()
        .flatMap(
            token ->
                token.kind() == Token.Kind.PARAMETER
                    ? replacement.apply(token).stream()
                    : Stream.of(token))
        .toList();
  }

  private static List<Token> constant(Parameter parameter, Token place) {
    String text = parameter.text();
    if (text != null && text.indexOf('\0') >= 0) {
      throw new TarnException(
          ErrorCode.INVALID_ENCODING, "invalid byte sequence for encoding \"UTF8\": 0x00");
    }
    List<Token> value =
        List.of(
            new Token(
                text == null ? Token.Kind.WORD : Token.Kind.STRING,
                text == null ? "null" : text,
                place.start(),
                place.end()));
    return parameter.type() == SqlType.Simple.UNKNOWN
        ? value
        : Fragment.of("CAST(").add(value).sql("AS " + parameter.type().sqlName() + ")").tokens();
  }
}
