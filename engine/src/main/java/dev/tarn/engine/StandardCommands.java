package dev.tarn.engine;

import dev.tarn.engine.command.Commands;
import dev.tarn.engine.command.Explain;
import dev.tarn.engine.command.NeedlessCommands;
import dev.tarn.engine.command.Select;
import dev.tarn.engine.command.SelectInto;
import dev.tarn.engine.command.SettingCommands;
import dev.tarn.engine.command.TransactionCommands;
import dev.tarn.engine.compute.ComputeCommands;
import dev.tarn.engine.copy.Copy;
import dev.tarn.engine.copy.LocationCommands;
import dev.tarn.engine.ddl.Alter;
import dev.tarn.engine.ddl.Comment;
import dev.tarn.engine.ddl.CreateTable;
import dev.tarn.engine.ddl.CreateView;
import dev.tarn.engine.ddl.Drop;
import dev.tarn.engine.ddl.SchemaCommands;
import dev.tarn.engine.dml.Insert;
import dev.tarn.engine.dml.Merge;
import dev.tarn.engine.dml.Truncate;
import dev.tarn.engine.dml.UpdateOrDelete;
import dev.tarn.engine.govern.PolicyCommands;
import dev.tarn.engine.grants.GrantOrRevoke;
import dev.tarn.engine.history.HistoryCommands;
import dev.tarn.engine.history.RefCommands;
import dev.tarn.engine.history.RetentionCommands;
import dev.tarn.engine.history.Vacuum;
import dev.tarn.engine.merge.MergeCommands;
import dev.tarn.engine.moving.ExportTable;
import dev.tarn.engine.moving.ImportTables;
import dev.tarn.engine.named.Declare;
import dev.tarn.engine.named.Execute;
import dev.tarn.engine.named.Fetch;
import dev.tarn.engine.named.Prepare;
import dev.tarn.engine.named.Removal;
import dev.tarn.engine.purge.PurgeCommand;
import dev.tarn.engine.recovery.AdoptTables;
import dev.tarn.engine.recovery.BackupCommands;
import dev.tarn.engine.recovery.RepairTable;
import dev.tarn.engine.roles.RecipientCommands;
import dev.tarn.engine.roles.RoleCommands;
import dev.tarn.engine.sharing.ShareCommands;
import dev.tarn.engine.sources.CatalogCommands;
import dev.tarn.engine.sources.SecretCommands;
import dev.tarn.engine.system.SystemCatalog;
import dev.tarn.engine.upkeep.UpkeepCommand;

/** Every statement of the engine. A new one is a parser and a line here. */
final class StandardCommands {
  private StandardCommands() {}

  static Commands all(SystemCatalog system) {
    Commands commands = new Commands();
    commands.register(Select::parse, "values", "table", "from", "pivot", "unpivot", "(");
    commands.register(cursor -> SelectInto.parse(cursor, commands), "select", "with");
    commands.register(cursor -> Explain.parse(cursor, commands), "explain");

    commands.register(Insert::parse, "insert");
    commands.register(UpdateOrDelete::update, "update");
    commands.register(UpdateOrDelete::delete, "delete");
    commands.register(Merge::parse, "merge");
    commands.register(Truncate::parse, "truncate");
    commands.register(Copy::parse, "copy");

    CreateTable.register(commands);
    CreateView.register(commands);
    commands.register(SchemaCommands::create, "create schema");
    commands.register(SchemaCommands::alter, "alter schema");
    commands.register(Alter::new, "alter table", "alter view");
    commands.register(Drop::parse, "drop table", "drop view", "drop schema");
    commands.register(Comment::parse, "comment on");

    commands.register(TransactionCommands::begin, "begin", "start transaction");
    commands.register(TransactionCommands::commit, "commit", "end");
    commands.register(TransactionCommands::rollback, "rollback", "abort");
    commands.register(TransactionCommands::savepoint, "savepoint");
    commands.register(TransactionCommands::release, "release");

    commands.register(SettingCommands::set, "set");
    commands.register(SettingCommands::reset, "reset");
    commands.register(SettingCommands::show, "show");
    commands.register(SettingCommands::discard, "discard");
    commands.register(cursor -> Prepare.parse(cursor, commands), "prepare");
    commands.register(Execute::parse, "execute");
    commands.register(Removal::deallocate, "deallocate");
    commands.register(cursor -> Declare.parse(cursor, commands), "declare");
    commands.register(Fetch::parse, "fetch", "move");
    commands.register(Removal::close, "close");
    NeedlessCommands.register(commands);
    RoleCommands.register(commands);
    RecipientCommands.register(commands);
    ShareCommands.register(commands);
    GrantOrRevoke.register(commands);
    PolicyCommands.register(commands);
    LocationCommands.register(commands);
    SecretCommands.register(commands);
    CatalogCommands.register(commands);
    ComputeCommands.register(commands);

    commands.register(RefCommands::create, "create branch", "create tag");
    commands.register(RefCommands::drop, "drop branch", "drop tag");
    commands.register(RefCommands::use, "use");
    commands.register(HistoryCommands::show, "show history");
    commands.register(HistoryCommands::restore, "restore table");
    commands.register(HistoryCommands::undrop, "undrop");
    MergeCommands.register(commands);
    commands.register(Vacuum::parse, "vacuum");
    commands.register(cursor -> PurgeCommand.parse(cursor, system::derived), "purge");
    commands.register(RetentionCommands::alter, "alter system");
    commands.register(BackupCommands::suspend, "alter system suspend");
    commands.register(BackupCommands::resume, "alter system resume");
    commands.register(BackupCommands::backup, "backup");
    commands.register(BackupCommands::drop, "drop backup");
    commands.register(AdoptTables::parse, "adopt");
    commands.register(RepairTable::parse, "repair");
    commands.register(ImportTables::parse, "import table", "import tables");
    commands.register(ExportTable::parse, "export table");
    commands.register(RetentionCommands::show, "show retention");
    commands.register(UpkeepCommand::flush, "flush");
    commands.register(UpkeepCommand::optimize, "optimize");
    system.register(commands);
    return commands;
  }
}
