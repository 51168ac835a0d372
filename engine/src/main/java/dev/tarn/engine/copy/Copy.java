package dev.tarn.engine.copy;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Fragment;
import dev.tarn.dialect.token.Token;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.command.Command;
import dev.tarn.engine.context.Name;
import dev.tarn.files.OptionValues;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** Parses COPY, in either direction. */
public final class Copy {
  private Copy() {}

  public static Command parse(TokenCursor cursor) {
    cursor.expect("copy");
    OptionValues options = new OptionValues();
    if (cursor.sees("(")) {
      List<Token> query = cursor.parenthesized();
      cursor.expect("to");
      return to(query, cursor, options);
    }
    if (cursor.sees("binary") && cursor.peek(1).isName()) {
      options.with("format", List.of(cursor.name()));
    }
    Name table = Name.parse(cursor);
    List<String> columns = cursor.sees("(") ? cursor.listInParentheses(cursor::name) : List.of();
    for (String column : columns) {
      if (Collections.frequency(columns, column) > 1) {
        throw new TarnException(
            ErrorCode.DUPLICATE_COLUMN, "column \"%s\" specified more than once", column);
      }
    }
    if (cursor.accept("to")) {
      return to(select(table, columns), cursor, options);
    }
    cursor.expect("from");
    List<String> paths = isClient(cursor) ? List.of() : cursor.list(cursor::string);
    return new CopyFrom(table, columns, paths, CopyOptionsParser.parse(cursor, options));
  }

  private static Command to(List<Token> query, TokenCursor cursor, OptionValues options) {
    Optional<String> path = isClient(cursor) ? Optional.empty() : Optional.of(cursor.string());
    return new CopyTo(query, path, CopyOptionsParser.parse(cursor, options));
  }

  // PostgreSQL takes either word in either direction.
  private static boolean isClient(TokenCursor cursor) {
    if (cursor.sees("program")) {
      throw cursor
          .unsupported("COPY with PROGRAM")
          .withHint("Run the program yourself, through psql's \\copy or a pipe into tarn load.");
    }
    return cursor.accept("stdin") || cursor.accept("stdout");
  }

  private static List<Token> select(Name table, List<String> columns) {
    Fragment select = Fragment.of(columns.isEmpty() ? "SELECT *" : "SELECT");
    return select
        .list(columns.stream().map(column -> new Fragment().name(column).tokens()).toList())
        .sql("FROM")
        .name(table.parts().toArray(String[]::new))
        .tokens();
  }
}
