package dev.tarn.engine.dml;

import dev.tarn.catalog.access.Privilege;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.Result;
import dev.tarn.engine.command.Command;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Name;
import dev.tarn.engine.govern.Restriction;
import dev.tarn.table.Table;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** TRUNCATE, which drops the tables' files without reading them. */
public record Truncate(List<Name> tables) implements Command {
  public static Command parse(TokenCursor cursor) {
    cursor.expect("truncate");
    cursor.optional("table");
    Truncate truncate = new Truncate(cursor.list(() -> Target.parse(cursor).name()));
    // These concern sequences and foreign keys, of which there are none.
    cursor.optional("restart", "identity");
    cursor.optional("continue", "identity");
    cursor.optional("cascade");
    cursor.optional("restrict");
    return truncate;
  }

  @Override
  public Result execute(Context context) {
    tables.forEach(
        name -> {
          Table table =
              new Target(name, Optional.empty())
                  .resolve(context, "TRUNCATE", Set.of(Privilege.TRUNCATE));
          Restriction.of(context, table)
              .refuseUnderRowSecurity("TRUNCATE", "DELETE removes the rows that you may.");
          context.transaction().update(table.truncated());
        });
    return Result.done("TRUNCATE TABLE");
  }
}
