package dev.tarn.engine.system.show;

import dev.tarn.common.Column;
import dev.tarn.dialect.token.Fragment;
import dev.tarn.dialect.token.Token;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Name;
import dev.tarn.engine.query.Pipeline;
import java.util.List;
import java.util.Optional;

/**
 * What DESCRIBE or SUMMARIZE is about.
 *
 * @param name present if it is a relation and no more
 * @param query gives its rows
 */
record Subject(Optional<Name> name, List<Token> query) {
  private static final List<String> QUERY_STARTS =
      List.of("select", "with", "values", "from", "pivot", "unpivot", "(");

  static Subject parse(TokenCursor cursor) {
    return QUERY_STARTS.stream().anyMatch(cursor.peek()::is)
        ? new Subject(Optional.empty(), cursor.until())
        : relation(cursor);
  }

  /** A name, which such a clause as AT may follow. */
  static Subject relation(TokenCursor cursor) {
    cursor.optional("table");
    List<Token> source = cursor.until();
    TokenCursor named = new TokenCursor(source);
    Name name = Name.parse(named);
    return new Subject(
        Optional.of(name).filter(alone -> named.atEnd()),
        Fragment.of("SELECT * FROM").add(source).tokens());
  }

  List<Column> columns(Context context) {
    try (Pipeline pipeline = new Pipeline(context)) {
      return pipeline.bind(query).resultColumns();
    }
  }
}
