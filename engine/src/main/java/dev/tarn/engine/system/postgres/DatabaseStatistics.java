package dev.tarn.engine.system.postgres;

import static dev.tarn.common.SqlType.Simple.BIGINT;
import static dev.tarn.common.SqlType.Simple.DOUBLE;
import static dev.tarn.common.SqlType.Simple.INTEGER;
import static dev.tarn.common.SqlType.Simple.TIMESTAMPTZ;
import static dev.tarn.engine.system.declare.CatalogTypes.NAME;
import static dev.tarn.engine.system.declare.CatalogTypes.OID;
import static dev.tarn.engine.system.inventory.SchemaName.PG_CATALOG;

import dev.tarn.common.SqlType;
import dev.tarn.engine.Lake;
import dev.tarn.engine.shares.Backend;
import dev.tarn.engine.shares.Backends;
import dev.tarn.engine.shares.Tally;
import dev.tarn.engine.system.declare.Declaration;
import dev.tarn.engine.system.inventory.Inventory;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** {@code pg_stat_database} and {@code pg_stat_ssl}, which tell of this node. */
public final class DatabaseStatistics {
  private DatabaseStatistics() {}

  public static List<Declaration<?, ?>> all() {
    return List.of(
        Declaration.of(
                PG_CATALOG,
                "pg_stat_database",
                12266,
                lake -> Stream.of(lake.context().session().user().backends()))
            .constant(OID, Oids.DATABASE, "datid")
            .constant(NAME, Lake.DATABASE, "datname")
            .lookedUp("numbackends", INTEGER, (lake, node) -> lake.sessions().count())
            .lookedUp("xact_commit", BIGINT, (lake, node) -> tally(lake, node).map(Tally::commits))
            .lookedUp(
                "xact_rollback", BIGINT, (lake, node) -> tally(lake, node).map(Tally::rollbacks))
            .nulls(
                BIGINT,
                "blks_read",
                "blks_hit",
                "tup_returned",
                "tup_fetched",
                "tup_inserted",
                "tup_updated",
                "tup_deleted")
            // These are conflicts with a standby's recovery, and Tarn has no standby.
            .constant(BIGINT, 0L, "conflicts")
            .nulls(BIGINT, "temp_files", "temp_bytes")
            .constant(BIGINT, 0L, "deadlocks")
            .nulls(BIGINT, "checksum_failures")
            .nulls(TIMESTAMPTZ, "checksum_last_failure")
            .nulls(
                DOUBLE,
                "blk_read_time",
                "blk_write_time",
                "session_time",
                "active_time",
                "idle_in_transaction_time")
            .lookedUp("sessions", BIGINT, (lake, node) -> tally(lake, node).map(Tally::sessions))
            .nulls(BIGINT, "sessions_abandoned", "sessions_fatal", "sessions_killed")
            .nulls(TIMESTAMPTZ, "stats_reset"),
        Declaration.of(PG_CATALOG, "pg_stat_ssl", 12249, Inventory::sessions)
            .column("pid", INTEGER, Backend::pid)
            .lookedUp(
                "ssl",
                SqlType.Simple.BOOLEAN,
                (lake, backend) ->
                    backend.isEncrypted().filter(unused -> lake.rights().inherits(backend.user())))
            .nulls(SqlType.Simple.TEXT, "version", "cipher")
            .nulls(INTEGER, "bits")
            .nulls(SqlType.Simple.TEXT, "client_dn")
            .nulls(SqlType.Simple.NUMERIC, "client_serial")
            .nulls(SqlType.Simple.TEXT, "issuer_dn"));
  }

  /** On a quiet node, the count of transactions tells how many writes a hidden table gets. */
  private static Optional<Tally> tally(Inventory lake, Backends node) {
    return Optional.of(node.tally()).filter(unused -> lake.rights().isSuperuser());
  }
}
