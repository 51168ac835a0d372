package dev.tarn.engine.copy;

import dev.tarn.dialect.token.Token;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.files.OptionValues;
import java.util.List;
import java.util.stream.Stream;

/** Reads COPY's options, in parentheses or in PostgreSQL's older syntax. */
final class CopyOptionsParser {
  private CopyOptionsParser() {}

  /** Reads to the end of the statement. */
  static OptionValues parse(TokenCursor in, OptionValues options) {
    if (in.accept("using", "delimiters") || in.accept("delimiters")) {
      options.with("delimiter", List.of(in.string()));
    }
    in.optional("with");
    if (in.sees("(")) {
      in.listInParentheses(() -> options.with(in.name(), values(in)));
    } else {
      while (!in.atEnd() && !in.sees("where")) {
        olderOption(in, options);
      }
    }
    if (in.sees("where")) {
      throw in.unsupported("COPY with WHERE")
          .withHint("Load into a temporary table, and INSERT from there.");
    }
    in.expectEnd();
    return options;
  }

  private static List<String> values(TokenCursor in) {
    if (in.sees(",") || in.sees(")")) {
      return List.of();
    }
    return in.sees("(") ? in.listInParentheses(() -> value(in)) : List.of(value(in));
  }

  private static String value(TokenCursor in) {
    Token.Kind kind = in.peek().kind();
    if (!in.peek().isName()
        && kind != Token.Kind.STRING
        && kind != Token.Kind.NUMBER
        && !in.sees("*")) {
      throw in.unexpected();
    }
    return in.next().text();
  }

  private static void olderOption(TokenCursor in, OptionValues options) {
    if (in.sees("binary") || in.sees("csv")) {
      options.with("format", List.of(in.name()));
    } else if (in.sees("header") || in.sees("freeze")) {
      options.with(in.name(), List.of());
    } else if (in.accept("force", "quote")) {
      options.with("force_quote", in.accept("*") ? List.of("*") : in.list(in::name));
    } else if (in.accept("force", "not", "null")) {
      options.with("force_not_null", in.list(in::name));
    } else if (in.accept("force", "null")) {
      options.with("force_null", in.list(in::name));
    } else if (Stream.of("delimiter", "null", "quote", "escape", "encoding").anyMatch(in::sees)) {
      String name = in.name();
      in.optional("as");
      options.with(name, List.of(in.string()));
    } else {
      throw in.unexpected();
    }
  }
}
