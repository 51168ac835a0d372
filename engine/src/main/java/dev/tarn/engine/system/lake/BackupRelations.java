package dev.tarn.engine.system.lake;

import static dev.tarn.common.SqlType.Simple.BIGINT;
import static dev.tarn.common.SqlType.Simple.TEXT;
import static dev.tarn.common.SqlType.Simple.TIMESTAMPTZ;
import static dev.tarn.engine.system.inventory.SchemaName.SYS;

import dev.tarn.catalog.backup.Backup;
import dev.tarn.catalog.backup.Suspensions;
import dev.tarn.engine.system.declare.Declaration;
import dev.tarn.engine.system.inventory.Inventory;
import dev.tarn.table.Warehouse;
import dev.tarn.table.backup.BackupKeeper;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** {@code sys.backups} and {@code sys.suspensions}, whose rows only superusers see. */
public final class BackupRelations {
  private BackupRelations() {}

  private record Row(Backup backup, String location, boolean isNewest) {}

  public static List<Declaration<?, ?>> all() {
    return List.of(
        Declaration.of(SYS, "backups", 15330, BackupRelations::backups)
            .column("backup_id", TEXT, row -> row.backup().id())
            .column("state", TEXT, row -> row.backup().isComplete() ? "complete" : "unfinished")
            .column("location", TEXT, Row::location)
            .column(
                "commit_id",
                BIGINT,
                row ->
                    Optional.of(row.backup().commit()).filter(unused -> row.backup().isComplete()))
            .column("size_bytes", BIGINT, row -> row.backup().bytes().stream().boxed().findAny())
            .column("created_by", TEXT, row -> row.backup().createdBy())
            .column("created_at", TIMESTAMPTZ, row -> row.backup().createdAt())
            .column(
                "expires_at",
                TIMESTAMPTZ,
                row -> Optional.of(row.backup().expiresAt()).filter(unused -> !row.isNewest())),
        Declaration.of(
                SYS,
                "suspensions",
                15331,
                lake ->
                    lake.rights().isSuperuser()
                        ? lake.context().lake().catalog().suspensions().all().stream()
                        : Stream.<Suspensions.Suspension>empty())
            .column("work", TEXT, suspension -> suspension.work().label())
            .column("since", TIMESTAMPTZ, Suspensions.Suspension::since)
            .column("reason", TEXT, Suspensions.Suspension::reason));
  }

  private static Stream<Row> backups(Inventory lake) {
    Warehouse warehouse = lake.context().lake().warehouse();
    List<Backup> all =
        lake.rights().isSuperuser() ? warehouse.catalog().backups().all() : List.of();
    Optional<Backup> newest =
        all.stream()
            .filter(backup -> backup.isInWarehouse() && backup.isComplete())
            .reduce((older, newer) -> newer);
    return all.stream()
        .map(
            backup ->
                new Row(
                    backup,
                    BackupKeeper.placeOf(backup, warehouse.storage()),
                    newest.equals(Optional.of(backup))));
  }
}
