package dev.tarn.engine.ddl;

import dev.tarn.catalog.Entry;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.Notice;
import dev.tarn.engine.Result;
import dev.tarn.engine.command.Command;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Name;
import dev.tarn.engine.context.Names;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** DROP TABLE, VIEW and SCHEMA. The rows stay in the lake's history. */
public record Drop(Entry.Kind kind, boolean ifExists, List<Name> names, boolean cascade)
    implements Command {
  public static Command parse(TokenCursor cursor) {
    cursor.expect("drop");
    Entry.Kind kind = Entry.Kind.valueOf(cursor.name().toUpperCase(Locale.ROOT));
    boolean ifExists = cursor.accept("if", "exists");
    List<Name> names =
        cursor.list(
            () ->
                kind == Entry.Kind.SCHEMA
                    ? new Name(List.of(cursor.name()), -1)
                    : Name.parse(cursor));
    return new Drop(kind, ifExists, names, Dependents.parseCascade(cursor));
  }

  @Override
  public Result execute(Context context) {
    String tag = "DROP " + kind.name();
    List<Entry> entries = new ArrayList<>();
    for (Name name : names) {
      Optional<Entry> entry =
          kind == Entry.Kind.SCHEMA
              ? SchemaCommands.find(context, name.last())
              : context.names().find(name);
      String missing = kind.noun() + " \"" + name.text() + "\" does not exist";
      if (entry.isPresent()) {
        context.requireWritable(tag, entry.get().parent());
        entries.add(Names.ofKind(entry.get(), kind));
        context.rights().requireDrop(entry.get());
      } else if (ifExists) {
        context.notice(Notice.of(missing + ", skipping"));
      } else {
        throw new TarnException(
                kind == Entry.Kind.SCHEMA ? ErrorCode.UNDEFINED_SCHEMA : ErrorCode.UNDEFINED_TABLE,
                "%s",
                missing)
            .at(name.position());
      }
    }
    Dependents.drop(context, entries, cascade);
    return Result.done(tag);
  }
}
