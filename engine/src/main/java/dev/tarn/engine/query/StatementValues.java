package dev.tarn.engine.query;

import dev.tarn.dialect.SessionClock;
import dev.tarn.dialect.SessionValues;
import dev.tarn.dialect.SqlFunction;
import dev.tarn.duck.DuckSession;
import dev.tarn.engine.context.Context;
import java.util.Optional;

/** What the dialect needs to know of a statement's session. */
record StatementValues(Context context, DuckSession session) implements SessionValues {
  @Override
  public SessionClock clock() {
    return context;
  }

  @Override
  public Optional<SqlFunction> function(String name) {
    return context.system().function(name, context, session);
  }

  @Override
  public Optional<SqlFunction> castTo(String type) {
    return context.system().castTo(type, context, session);
  }

  @Override
  public Optional<SqlFunction> textOf(String type) {
    return context.system().textOf(type, context, session);
  }
}
