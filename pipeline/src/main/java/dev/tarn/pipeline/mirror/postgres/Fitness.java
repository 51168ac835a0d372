package dev.tarn.pipeline.mirror.postgres;

import static java.util.stream.Collectors.joining;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.TarnException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Whether a server and its tables can be mirrored. A refusal's hint is the statement to run. */
final class Fitness {
  /** The first whose pgoutput passes messages on, which is how a feed learns that it is idle. */
  private static final int OLDEST_VERSION = 14;

  /** The first that refuses updates if whole old rows would lack their generated columns. */
  private static final int STRICT_ABOUT_GENERATED = 18;

  /** One to follow the log, and one for the moment in which a snapshot is taken. */
  private static final int SLOTS = 2;

  private static final String RESTART = "Then restart the server.";

  private static final String SERVER =
      """
      SELECT quote_ident(current_user) AS role, quote_ident(current_database()) AS database,
        pg_is_in_recovery() AS standby, current_setting('wal_level') AS level,
        current_setting('synchronous_standby_names') AS synchronous,
        EXISTS (SELECT FROM pg_roles WHERE (rolname = current_user AND (rolreplication OR rolsuper))
          OR (rolname = 'rds_replication' AND pg_has_role(oid, 'USAGE'))) AS replicates,
        has_database_privilege(current_database(), 'CREATE')
          OR EXISTS (SELECT FROM pg_publication WHERE pubname = ?) AS publishes,
        EXISTS (SELECT FROM pg_replication_slots WHERE slot_name = ?) AS started,
        (SELECT count(*) FROM pg_replication_slots) AS slots,
        current_setting('max_replication_slots')::int AS most_slots,
        (SELECT count(*) FROM pg_stat_replication) AS senders,
        current_setting('max_wal_senders')::int AS most_senders
      """;

  private static final String RIGHTS =
      """
      SELECT quote_ident(current_user) AS role, relnamespace::regnamespace::text AS schema,
        relowner::regrole::text AS owner, pg_has_role(relowner, 'USAGE') AS owns,
        has_schema_privilege(relnamespace, 'USAGE') AS uses,
        has_table_privilege(oid, 'SELECT') AS reads, row_security_active(oid) AS filtered,
        current_setting('server_version_num')::int / 10000 AS version
      FROM pg_class WHERE oid = ?::oid
      """;

  private final Link link;
  private final String catalog;

  Fitness(Link link, String catalog) {
    this.link = link;
    this.catalog = catalog;
  }

  static void requireVersion(String catalog, int version) {
    if (version < OLDEST_VERSION) {
      throw unfit("catalog \"" + catalog + "\"", "it is PostgreSQL " + version)
          .withHint("Upgrade it to version %d or later.", OLDEST_VERSION);
    }
  }

  /** The name is that of the mirror's slot and publication. */
  void requireServer(String name) {
    link.first(SERVER, this::serverFault, name, name)
        .flatMap(fault -> fault)
        .ifPresent(
            fault -> {
              throw fault;
            });
  }

  private Optional<TarnException> serverFault(ResultSet row) throws SQLException {
    String what = "catalog \"" + catalog + "\"";
    String role = row.getString("role");
    String database = row.getString("database");
    if (row.getBoolean("standby")) {
      return Optional.of(
          unfit(what, "it is a standby").withHint("Give the catalog the url of the primary."));
    }
    if (!row.getString("level").equals("logical")) {
      return fault(
          what,
          "its wal_level is " + row.getString("level"),
          "ALTER SYSTEM SET wal_level = logical; " + RESTART);
    }
    if (!row.getBoolean("replicates")) {
      return fault(
          what, "role " + role + " may not replicate", "ALTER ROLE " + role + " REPLICATION;");
    }
    if (!row.getBoolean("publishes")) {
      return fault(
          what,
          "role " + role + " may not create a publication",
          "GRANT CREATE ON DATABASE " + database + " TO " + role + ";");
    }
    if (row.getString("synchronous").contains("*")) {
      return fault(
          what,
          "its synchronous_standby_names has *, so its commits could wait for the lake",
          "ALTER SYSTEM SET synchronous_standby_names = 'the names of its standbys'; SELECT pg_reload_conf();");
    }
    // Debezium puts the name into a JDBC URL as it is, where these would mean something else.
    if (database.chars().anyMatch(c -> "?%+/$\\".indexOf(c) >= 0)) {
      return fault(
          what,
          "the name of its database has one of ? % + / $ \\",
          "ALTER DATABASE " + database + " RENAME TO plain_name;");
    }
    if (row.getBoolean("started")) {
      return Optional.empty();
    }
    int slots = row.getInt("slots") + SLOTS;
    if (slots > row.getInt("most_slots")) {
      return fault(
          what,
          "it has fewer than two free replication slots",
          "ALTER SYSTEM SET max_replication_slots = " + slots + "; " + RESTART);
    }
    int senders = row.getInt("senders") + SLOTS;
    if (senders > row.getInt("most_senders")) {
      return fault(
          what,
          "it has fewer than two free WAL senders",
          "ALTER SYSTEM SET max_wal_senders = " + senders + "; " + RESTART);
    }
    return Optional.empty();
  }

  void requireTable(Relation table, boolean wholeOldRows) {
    shapeFault(table, wholeOldRows)
        .or(
            () ->
                link.first(RIGHTS, row -> rightsFault(table, row), table.oid())
                    .flatMap(fault -> fault))
        .ifPresent(
            fault -> {
              throw fault;
            });
  }

  private static Optional<TarnException> rightsFault(Relation table, ResultSet row)
      throws SQLException {
    String title = table.root().title();
    String what = "table " + title;
    String role = row.getString("role");
    if (!row.getBoolean("uses")) {
      return fault(
          what,
          "role " + role + " may not use its schema",
          "GRANT USAGE ON SCHEMA " + row.getString("schema") + " TO " + role + ";");
    }
    if (!row.getBoolean("owns")) {
      return Optional.of(
          unfit(what, "only its owner may publish it")
              .withHint(
                  "Run on the source: ALTER TABLE %s OWNER TO %s; or: GRANT %s TO %s;",
                  title, role, row.getString("owner"), role));
    }
    if (!row.getBoolean("reads")) {
      return fault(
          what,
          "role " + role + " may not read it",
          "GRANT SELECT ON " + title + " TO " + role + ";");
    }
    if (row.getBoolean("filtered")) {
      return fault(
          what, "row security hides rows from role " + role, "ALTER ROLE " + role + " BYPASSRLS;");
    }
    if (row.getInt("version") >= STRICT_ABOUT_GENERATED
        && table.leaves().stream().anyMatch(Part::logsWholeRows)
        && table.attributes().stream().anyMatch(Attribute::generated)) {
      return Optional.of(
          unfit(what, "it has both generated columns and REPLICA IDENTITY FULL")
              .withHint(
                  "Give it a primary key, and run on the source: ALTER TABLE %s REPLICA IDENTITY DEFAULT;",
                  title));
    }
    return Optional.empty();
  }

  static Optional<TarnException> shapeFault(Relation table, boolean wholeOldRows) {
    String what = "table " + table.root().title();
    if (!table.leaves().stream().allMatch(Part::logged)) {
      return fault(
          what, "its changes are not logged", each(table, part -> !part.logged(), "SET LOGGED"));
    }
    if (!table.logsWholeRows() && (wholeOldRows || table.key().isEmpty())) {
      return fault(
          what,
          wholeOldRows
              ? "the log lacks the old values of its rows"
              : "it has no key that tells in the log which row changed",
          each(table, part -> !part.logsWholeRows(), "REPLICA IDENTITY FULL"));
    }
    Set<String> names = new HashSet<>();
    for (Attribute column : table.logged()) {
      if (!names.add(column.name().toLowerCase(Locale.ROOT))) {
        return fault(
            what,
            "two of its columns differ only in case",
            "ALTER TABLE "
                + table.root().title()
                + " RENAME "
                + Quoting.identifier(column.name())
                + " TO "
                + Quoting.identifier(column.name() + "_2")
                + ";");
      }
    }
    return Optional.empty();
  }

  private static String each(Relation table, Predicate<Part> lacking, String action) {
    return table.leaves().stream()
        .filter(lacking)
        .map(part -> "ALTER TABLE " + part.title() + " " + action + ";")
        .collect(joining(" "));
  }

  private static Optional<TarnException> fault(String what, String cause, String statement) {
    return Optional.of(unfit(what, cause).withHint("Run on the source: %s", statement));
  }

  private static TarnException unfit(String what, String cause) {
    return new TarnException(ErrorCode.WRONG_STATE, "%s cannot be mirrored: %s", what, cause);
  }
}
