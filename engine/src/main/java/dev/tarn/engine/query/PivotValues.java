package dev.tarn.engine.query;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Fragment;
import dev.tarn.dialect.token.Token;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.lineage.Tracing;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Gives a {@code PIVOT … ON x} the list of values that it leaves out, by asking for them first. */
final class PivotValues {
  private static final int MAX_VALUES = 10_000;
  private static final String[] AFTER_ITEM = {
    ",", "using", "group", "order", "limit", "offset", "union", "intersect", "except"
  };

  private final Context context;

  /** The WITH clauses in whose scope the tokens stand, innermost first. */
  private final List<List<Token>> withs;

  private PivotValues(Context context, List<List<Token>> withs) {
    this.context = context;
    this.withs = withs;
  }

  static List<Token> fillIn(Context context, List<Token> query) {
    return query.stream().anyMatch(token -> token.is("pivot"))
        ? new PivotValues(context, List.of()).level(query)
        : query;
  }

  /** Takes what stands within one pair of parentheses, or outside all. */
  private List<Token> level(List<Token> tokens) {
    List<Token> done = new ArrayList<>();
    TokenCursor cursor = new TokenCursor(tokens);
    boolean inWith = cursor.sees("with");
    PivotValues scope = this;
    while (!cursor.atEnd()) {
      boolean afterParenthesis = !done.isEmpty() && done.get(done.size() - 1).is(")");
      boolean beginsQuery = done.isEmpty() && !inWith;
      if (inWith && afterParenthesis && !cursor.sees("as") && !cursor.sees("using")) {
        scope =
            new PivotValues(
                context, Stream.concat(Stream.of(List.copyOf(done)), withs.stream()).toList());
        inWith = cursor.sees(",");
        beginsQuery = !inWith;
      }
      if (beginsQuery && cursor.sees("pivot")) {
        scope.pivot(cursor, done);
      } else if (cursor.sees("(") && !cursor.sees("(", ")")) {
        done.addAll(new Fragment().inParentheses(scope.level(cursor.parenthesized())).tokens());
      } else {
        done.add(cursor.next());
      }
    }
    return done;
  }

  private void pivot(TokenCursor cursor, List<Token> done) {
    done.add(cursor.next());
    List<Token> source = level(cursor.until("on"));
    done.addAll(source);
    for (boolean more = cursor.sees("on"); more; more = cursor.sees(",")) {
      done.add(cursor.next());
      List<Token> item =
          cursor.until(
              ahead -> ahead.sees("in") || Arrays.stream(AFTER_ITEM).anyMatch(ahead::sees));
      done.addAll(item);
      done.addAll(
          cursor.sees("in")
              ? cursor.until(AFTER_ITEM)
              : Fragment.of("IN (").list(values(source, item)).sql(")").tokens());
    }
  }

  private List<List<Token>> values(List<Token> source, List<Token> item) {
    List<Token> query =
        Fragment.of("SELECT DISTINCT CAST(").add(item).sql("AS text) FROM").add(source).tokens();
    for (List<Token> with : withs) {
      query =
          new Fragment()
              .add(with)
              .sql("SELECT * FROM")
              .inParentheses(query)
              .sql("__tarn_values")
              .tokens();
    }
    List<String> values;
    try (Pipeline pipeline = new Pipeline(context)) {
      Query bound = pipeline.bindAsWritten(query);
      context.notePivoted(Tracing.labelsIn(pipeline, bound));
      String sql = pipeline.prepare(bound, List.of("v"));
      values =
          pipeline
              .session()
              .list(
                  "SELECT v FROM ("
                      + sql
                      + ") WHERE v IS NOT NULL ORDER BY v LIMIT "
                      + (MAX_VALUES + 1),
                  row -> row.getString(1));
    }
    if (values.isEmpty() || values.size() > MAX_VALUES) {
      throw new TarnException(
              ErrorCode.DATA_EXCEPTION,
              "PIVOT needs 1 to %d values to make columns of, but found %s",
              MAX_VALUES,
              values.isEmpty() ? "none" : "more")
          .withHint("List them, as in ON year IN (2025, 2026).")
          .at(item.get(0).start());
    }
    return values.stream().map(value -> new Fragment().string(value).tokens()).toList();
  }
}
