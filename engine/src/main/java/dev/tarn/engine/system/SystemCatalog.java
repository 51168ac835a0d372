package dev.tarn.engine.system;

import dev.tarn.common.Quoting;
import dev.tarn.common.SqlType;
import dev.tarn.dialect.SqlFunction;
import dev.tarn.duck.Duck;
import dev.tarn.duck.DuckSession;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.SystemObjects;
import dev.tarn.engine.context.SystemRelation;
import java.util.Optional;
import java.util.Set;

/** The system schemas, and the functions that tell of the session. */
public final class SystemCatalog implements SystemObjects {
  @Override
  public boolean isSchema(String name) {
    return Set.of("pg_catalog", "information_schema", "sys").contains(name);
  }

  @Override
  public Optional<SystemRelation> relation(String schema, String name) {
    return Optional.empty();
  }

  @Override
  public Optional<SqlFunction> function(String name, Context context, DuckSession session) {
    return Optional.ofNullable(
        switch (name) {
          case "current_commit" ->
              arguments ->
                  new SqlFunction.Expansion(
                      context.transaction().snapshot().commit().value() + "::BIGINT",
                      SqlType.Simple.BIGINT);
          case "current_branch" ->
              arguments ->
                  new SqlFunction.Expansion(
                      Quoting.literal(context.session().ref().name()), SqlType.Simple.TEXT);
          default -> null;
        });
  }

  @Override
  public Optional<SqlFunction> castTo(String type, Context context, DuckSession session) {
    return Optional.empty();
  }

  @Override
  public Optional<SqlFunction> textOf(String type, Context context, DuckSession session) {
    return Optional.empty();
  }

  @Override
  public void registerOn(Duck duck) {}
}
