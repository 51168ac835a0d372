package dev.tarn.engine.moving;

import dev.tarn.catalog.Entry;
import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.SqlType;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.command.Command;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Name;
import dev.tarn.engine.ddl.Dependents;
import dev.tarn.table.Table;
import dev.tarn.table.TemporaryObjects;
import dev.tarn.table.moving.Departure;
import java.util.List;

/**
 * {@code EXPORT TABLE t [CASCADE]}, which drops a table and leaves its files to another catalog.
 */
public final class ExportTable {
  private static final String TAG = "EXPORT TABLE";

  private ExportTable() {}

  public static Command parse(TokenCursor cursor) {
    cursor.expect("export", "table");
    Name name = Name.parse(cursor);
    boolean cascade = Dependents.parseCascade(cursor);
    return Command.listing(
        TAG,
        List.of(new Column("metadata_location", SqlType.Simple.TEXT)),
        context -> List.of(List.of(export(context, name, cascade))));
  }

  /**
   * The drop conflicts with every change of the table, so none is committed that the file lacks.
   */
  private static String export(Context context, Name name, boolean cascade) {
    context.rights().requireSuperuser("export a table");
    context.requireAlone(TAG);
    context.requireMain(TAG);
    Entry entry = context.names().require(name, Entry.Kind.TABLE);
    if (entry.parent().equals(TemporaryObjects.SCHEMA)) {
      throw new TarnException(ErrorCode.NOT_SUPPORTED, "a temporary table cannot be exported")
          .at(name.position());
    }
    context.requireWritable(TAG, entry.parent());
    Table table = context.transaction().table(entry);
    Departure departure = new Departure(context.lake().warehouse(), table);
    departure.requireInPlace();
    Dependents.drop(context, List.of(entry), cascade);
    return departure.prepare(context.transaction(), context.cancellation());
  }
}
