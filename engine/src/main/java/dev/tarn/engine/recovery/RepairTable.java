package dev.tarn.engine.recovery;

import dev.tarn.catalog.Entry;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.Result;
import dev.tarn.engine.command.Command;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Name;
import dev.tarn.table.Graft;
import dev.tarn.table.Table;
import dev.tarn.table.scan.LiveFile;
import dev.tarn.table.storage.Storage;

/**
 * {@code REPAIR TABLE t WITHOUT FILE 'path'}, which gives up the rows of a data file that is lost.
 */
public record RepairTable(Name name, String path) implements Command {
  private static final String TAG = "REPAIR TABLE";

  public static Command parse(TokenCursor cursor) {
    cursor.expect("repair", "table");
    Name name = Name.parse(cursor);
    cursor.expect("without", "file");
    return new RepairTable(name, cursor.string());
  }

  @Override
  public Result execute(Context context) {
    context.rights().requireSuperuser("repair a table");
    Entry entry = context.names().require(name, Entry.Kind.TABLE);
    context.requireWritable(TAG, entry.parent());
    Table table = context.transaction().table(entry);
    Storage storage = context.lake().warehouse().storage();
    String wanted = storage.resolve(path);
    LiveFile file =
        table.liveFiles().stream()
            .filter(each -> storage.resolve(each.location()).equals(wanted))
            .findAny()
            .orElseThrow(
                () ->
                    new TarnException(
                            ErrorCode.UNDEFINED_OBJECT,
                            "table \"%s\" has no data file %s",
                            entry.name(),
                            path)
                        .withHint(
                            "sys.files lists them. For a delete file that is lost, use RESTORE TABLE."));
    context.transaction().update(Graft.without(table, file));
    return Result.changed(TAG, table.liveRows(file).getLongCardinality());
  }
}
