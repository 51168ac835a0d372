package dev.tarn.engine.system.lake;

import static dev.tarn.common.SqlType.Simple.BIGINT;
import static dev.tarn.common.SqlType.Simple.TEXT;
import static dev.tarn.common.SqlType.Simple.TIMESTAMPTZ;
import static dev.tarn.engine.system.inventory.SchemaName.SYS;

import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.Run;
import dev.tarn.catalog.Runs.Recorded;
import dev.tarn.catalog.access.Privilege;
import dev.tarn.catalog.access.Securable;
import dev.tarn.engine.access.Rights;
import dev.tarn.engine.govern.Restriction;
import dev.tarn.engine.system.declare.Declaration;
import dev.tarn.engine.system.inventory.Inventory;
import java.util.List;
import java.util.stream.Stream;

/** What upkeep did lately and what it cost, on every branch and node. */
public final class MaintenanceRelation {
  private static final String HIDDEN_ERROR = "failed; the table's owner can see why";

  private MaintenanceRelation() {}

  public static List<Declaration<?, ?>> all() {
    return List.of(
        Declaration.of(SYS, "maintenance", 15020, MaintenanceRelation::known)
            .column("run_id", BIGINT, Recorded::id)
            .column("kind", TEXT, row -> row.run().kind().label())
            .column("branch", TEXT, Recorded::branch)
            .column("schema_name", TEXT, row -> row.run().subject().map(Run.Subject::schemaName))
            .column("table_name", TEXT, row -> row.run().subject().map(Run.Subject::tableName))
            .column("node", TEXT, row -> row.run().node())
            .column("requested_by", TEXT, row -> row.run().requestedBy())
            .column("started_at", TIMESTAMPTZ, row -> row.run().startedAt())
            .column("duration_ms", BIGINT, row -> row.run().duration().toMillis())
            .column("commit_id", BIGINT, row -> row.run().cost().commit().map(CommitId::value))
            .column("files_read", BIGINT, row -> row.run().cost().read().files())
            .column("bytes_read", BIGINT, row -> row.run().cost().read().bytes())
            .column("files_written", BIGINT, row -> row.run().cost().written().files())
            .column("bytes_written", BIGINT, row -> row.run().cost().written().bytes())
            .column("files_deleted", BIGINT, row -> row.run().cost().deleted().files())
            .column("bytes_deleted", BIGINT, row -> row.run().cost().deleted().bytes())
            .lookedUp(
                "error",
                TEXT,
                (lake, row) ->
                    row.run()
                        .error()
                        .map(error -> owns(lake.rights(), row.run()) ? error : HIDDEN_ERROR))
            .column("retry_at", TIMESTAMPTZ, row -> row.run().retryAt()));
  }

  /** Sizes tell of a table's rows, and work on the whole lake of all tables'. */
  private static Stream<Recorded> known(Inventory lake) {
    Rights rights = lake.rights();
    return lake.context().lake().catalog().runs().all().stream()
        .filter(
            row ->
                row.branchId()
                    .map(branch -> rights.holds(Privilege.USAGE, Securable.of(branch)))
                    .orElseGet(rights::isSuperuser))
        .filter(
            row ->
                row.run()
                    .subject()
                    .map(subject -> Restriction.seesAll(rights, subject.entry()))
                    .orElse(true));
  }

  /** An error may quote a value, or name a place in storage. */
  private static boolean owns(Rights rights, Run run) {
    return run.subject()
        .map(subject -> rights.owns(subject.entry()))
        .orElseGet(rights::isSuperuser);
  }
}
