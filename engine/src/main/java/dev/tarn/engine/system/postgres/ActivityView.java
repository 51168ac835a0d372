package dev.tarn.engine.system.postgres;

import static dev.tarn.common.SqlType.Simple.BIGINT;
import static dev.tarn.common.SqlType.Simple.INTEGER;
import static dev.tarn.common.SqlType.Simple.TEXT;
import static dev.tarn.common.SqlType.Simple.TIMESTAMPTZ;
import static dev.tarn.engine.system.declare.CatalogTypes.NAME;
import static dev.tarn.engine.system.declare.CatalogTypes.OID;
import static dev.tarn.engine.system.declare.CatalogTypes.XID;
import static dev.tarn.engine.system.inventory.SchemaName.PG_CATALOG;

import dev.tarn.catalog.access.Role;
import dev.tarn.engine.Lake;
import dev.tarn.engine.shares.Backend;
import dev.tarn.engine.system.declare.CatalogTypes;
import dev.tarn.engine.system.declare.Declaration;
import dev.tarn.engine.system.inventory.Inventory;
import java.util.Optional;
import java.util.stream.Stream;

/** {@code pg_stat_activity}: the sessions of this node, with PostgreSQL 15's columns and rules. */
public final class ActivityView {
  /**
   * A session at one moment.
   *
   * @param open whether the reader has the privileges of its user
   */
  private record Seen(Backend backend, Backend.Activity activity, boolean open) {
    Optional<Backend.Activity> details() {
      return Optional.of(activity).filter(unused -> open);
    }

    Optional<String> whileIdle(String value) {
      return details().filter(known -> known.state().startsWith("idle")).map(unused -> value);
    }
  }

  private ActivityView() {}

  public static Declaration<?, ?> declaration() {
    return Declaration.of(PG_CATALOG, "pg_stat_activity", 15143, ActivityView::sessions)
        .constant(OID, Oids.DATABASE, "datid")
        .constant(NAME, Lake.DATABASE, "datname")
        .column("pid", INTEGER, seen -> seen.backend().pid())
        .nulls(INTEGER, "leader_pid")
        .column("usesysid", OID, seen -> seen.backend().user().value())
        .lookedUp(
            "usename",
            NAME,
            (lake, seen) -> lake.rules().role(seen.backend().user()).map(Role::name))
        .column("application_name", TEXT, seen -> seen.activity().application())
        .column(
            "client_addr",
            CatalogTypes.named("inet"),
            seen -> seen.details().flatMap(unused -> seen.backend().address()))
        .nulls(TEXT, "client_hostname")
        .nulls(INTEGER, "client_port")
        .column(
            "backend_start",
            TIMESTAMPTZ,
            seen -> seen.details().map(unused -> seen.backend().startedAt()))
        .column(
            "xact_start",
            TIMESTAMPTZ,
            seen -> seen.details().flatMap(Backend.Activity::transactionStart))
        .column(
            "query_start",
            TIMESTAMPTZ,
            seen -> seen.details().flatMap(Backend.Activity::queryStart))
        .column("state_change", TIMESTAMPTZ, seen -> seen.details().map(Backend.Activity::since))
        .column("wait_event_type", TEXT, seen -> seen.whileIdle("Client"))
        .column("wait_event", TEXT, seen -> seen.whileIdle("ClientRead"))
        .column("state", TEXT, seen -> seen.details().map(Backend.Activity::state))
        .nulls(XID, "backend_xid", "backend_xmin")
        .nulls(BIGINT, "query_id")
        .column(
            "query",
            TEXT,
            seen -> seen.details().map(Backend.Activity::query).orElse("<insufficient privilege>"))
        .column("backend_type", TEXT, seen -> seen.details().map(unused -> "client backend"));
  }

  private static Stream<Seen> sessions(Inventory lake) {
    return lake.sessions()
        .map(
            backend ->
                new Seen(backend, backend.activity(), lake.rights().inherits(backend.user())));
  }
}
