package dev.tarn.engine.query;

import dev.tarn.dialect.SessionValues;
import dev.tarn.dialect.SqlFunction;
import dev.tarn.duck.DuckSession;
import dev.tarn.engine.context.Context;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Optional;

/** What the dialect needs to know of a statement's session. */
record StatementValues(Context context, DuckSession session) implements SessionValues {
  @Override
  public Instant transactionStart() {
    return context.session().transactionStart();
  }

  @Override
  public Instant statementStart() {
    return context.startedAt();
  }

  @Override
  public ZoneId timeZone() {
    return context.settings().timeZone();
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
