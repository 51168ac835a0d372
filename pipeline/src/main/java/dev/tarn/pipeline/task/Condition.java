package dev.tarn.pipeline.task;

import dev.tarn.dialect.token.Fragment;
import dev.tarn.dialect.token.Token;
import dev.tarn.engine.Statement;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.query.Pipeline;
import dev.tarn.engine.query.Query;
import dev.tarn.pipeline.run.OwnerSession;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** A task's WHEN. Only a worker's first check is logged, since the others read the same objects. */
final class Condition {
  private final StoredSql when;
  private final Statement query;
  private boolean logged;

  Condition(StoredSql when) {
    this.when = when;
    this.query = queryOf(when.sql());
  }

  /** Throws unless the user could evaluate the expression now. */
  static StoredSql checked(Context context, List<Token> expression) {
    try (Pipeline pipeline = new Pipeline(context)) {
      Query unused =
          pipeline.bind(Fragment.of("SELECT 1 WHERE").inParentheses(expression).tokens());
    }
    return StoredSql.of(context, Fragment.render(expression));
  }

  private static Statement queryOf(String expression) {
    return OwnerSession.statement("SELECT 1 WHERE (" + expression + ")");
  }

  boolean holds(Function<StoredSql, OwnerSession> sessions) {
    try (OwnerSession session = sessions.apply(when)) {
      boolean holds = logged ? session.probe(query, this::evaluate) : session.execute(query) > 0;
      logged = true;
      return holds;
    }
  }

  private boolean evaluate(Context context) {
    try (Pipeline pipeline = new Pipeline(context)) {
      return pipeline
          .evaluate(pipeline.bind(query.tokens()), UnaryOperator.identity())
          .text()
          .isPresent();
    }
  }
}
