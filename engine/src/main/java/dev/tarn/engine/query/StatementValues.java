package dev.tarn.engine.query;

import dev.tarn.dialect.SessionClock;
import dev.tarn.dialect.SessionValues;
import dev.tarn.dialect.SqlFunction;
import dev.tarn.duck.DuckSession;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.govern.MaskFunctions;
import java.util.List;
import java.util.Optional;

/** What the dialect needs to know of a statement's session. */
record StatementValues(
    Context context, DuckSession session, boolean inMask, Barriers barriers, Influences influences)
    implements SessionValues {
  @Override
  public boolean hidesValues() {
    return !barriers.isEmpty();
  }

  @Override
  public SessionClock clock() {
    return influences;
  }

  @Override
  public Optional<SqlFunction> function(String name) {
    if (name.equals(MaskFunctions.HASH)) {
      if (!inMask) {
        context.rights().requireSuperuser("call " + name + " outside a mask");
      }
      return Optional.of(MaskFunctions.hash(context, session));
    }
    Optional<SqlFunction> function = context.system().function(name, context, session);
    function.ifPresent(unused -> influences.noteRegistered(name));
    return function.map(found -> influences.ingredients().watching(name, found));
  }

  @Override
  public Optional<SqlFunction> castTo(String type) {
    Optional<SqlFunction> cast = context.system().castTo(type, context, session);
    cast.ifPresent(unused -> influences.noteRegistered(type));
    return cast;
  }

  @Override
  public Optional<SqlFunction> textOf(String type) {
    return context.system().textOf(type, context, session);
  }

  @Override
  public Optional<SqlFunction.Expansion> systemColumn(List<String> table, String column) {
    return context.system().systemColumn(table, column, context);
  }
}
