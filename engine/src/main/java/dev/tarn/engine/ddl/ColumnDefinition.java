package dev.tarn.engine.ddl;

import dev.tarn.common.Column;
import dev.tarn.dialect.TypeParser;
import dev.tarn.dialect.token.Token;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.context.Names;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** A column as CREATE TABLE and ADD COLUMN declare it. */
record ColumnDefinition(
    Column column,
    boolean notNull,
    boolean primaryKey,
    Optional<List<Token>> defaultValue,
    Optional<String> comment) {
  private static final List<String> UNSUPPORTED =
      List.of("unique", "check", "references", "generated", "collate", "foreign", "exclude");

  /** Reads what follows the column's name. */
  static ColumnDefinition parse(String name, TokenCursor cursor) {
    Column column = new Column(Names.checkNew(name), TypeParser.parse(cursor));
    boolean notNull = false;
    boolean primaryKey = false;
    Optional<List<Token>> defaultValue = Optional.empty();
    Optional<String> comment = Optional.empty();
    while (true) {
      skipConstraintName(cursor);
      refuseUnsupported(cursor);
      if (cursor.accept("not", "null")) {
        notNull = true;
      } else if (cursor.accept("primary", "key")) {
        primaryKey = true;
      } else if (cursor.accept("default")) {
        defaultValue = Optional.of(defaultValue(cursor));
      } else if (cursor.accept("comment")) {
        comment = Optional.of(cursor.string());
      } else if (!cursor.accept("null")) {
        return new ColumnDefinition(column, notNull, primaryKey, defaultValue, comment);
      }
    }
  }

  private static List<Token> defaultValue(TokenCursor cursor) {
    Token first = cursor.peek();
    return cursor.until(
        ahead ->
            !ahead.peek().equals(first)
                && (ahead.sees("not", "null")
                    || Stream.concat(
                            Stream.of(",", "null", "primary", "constraint", "comment"),
                            UNSUPPORTED.stream())
                        .anyMatch(ahead.peek()::is)));
  }

  /** A key is always called {@code table_pkey}. */
  static void skipConstraintName(TokenCursor cursor) {
    if (cursor.accept("constraint")) {
      cursor.name();
    }
  }

  static void refuseUnsupported(TokenCursor cursor) {
    if (UNSUPPORTED.stream().anyMatch(cursor.peek()::is)) {
      throw cursor
          .unsupported(cursor.peek().text().toUpperCase(Locale.ROOT) + " in a table's definition")
          .withHint("A column can have NOT NULL, DEFAULT, PRIMARY KEY and COMMENT.");
    }
  }
}
