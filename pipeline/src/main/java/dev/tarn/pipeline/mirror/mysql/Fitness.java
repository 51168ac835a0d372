package dev.tarn.pipeline.mirror.mysql;

import static java.util.stream.Collectors.joining;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.pipeline.mirror.source.SourceTable;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Checks that the binary log will show every change. Each refusal is 55000, with the way out. */
record Fitness(Server server) {
  /** Those that a server does not have do not concern it. */
  private static final List<Map.Entry<String, String>> SETTINGS =
      List.of(
          Map.entry("binlog_format", "ROW"),
          Map.entry("binlog_row_image", "FULL"),
          Map.entry("binlog_row_metadata", "FULL"),
          Map.entry("binlog_row_value_options", ""),
          Map.entry("binlog_transaction_compression", "OFF"),
          // It would log each ALTER TABLE twice.
          Map.entry("binlog_alter_two_phase", "OFF"),
          Map.entry("log_bin_compress", "OFF"));

  private static final String NO_TABLE = "tarn_asks_for_no_table";

  void requireOfServer() {
    Map<String, String> settings =
        server.pairs(
            "SHOW GLOBAL VARIABLES WHERE variable_name LIKE 'binlog%' OR variable_name LIKE 'log%'");
    if (!settings.containsKey("binlog_row_metadata")) {
      throw unfit("its server is too old")
          .withHint("A mirror needs MySQL 8.0 or MariaDB 10.5, or later.");
    } else if (!"ON".equals(settings.get("log_bin"))) {
      throw unfit("its server keeps no binary log")
          .withHint(
              "Put log_bin = binlog, binlog_format = ROW and binlog_row_metadata = FULL under [mysqld] in its configuration, and restart it.");
    }
    List<Map.Entry<String, String>> wrong =
        SETTINGS.stream()
            .filter(
                wanted ->
                    !settings
                        .getOrDefault(wanted.getKey(), wanted.getValue())
                        .equals(wanted.getValue()))
            .toList();
    if (!wrong.isEmpty()) {
      String set = server.isMariaDb() ? "SET GLOBAL " : "SET PERSIST ";
      throw unfit(
              wrong.stream()
                  .map(wanted -> wanted.getKey() + " is " + settings.get(wanted.getKey()))
                  .collect(joining(" and ")))
          .withDetail(
              "%sSessions that are already open keep the old values.",
              server.isMariaDb() ? "Put the same in the server's configuration. " : "")
          .withHint(
              "On the source, run: %s",
              wrong.stream()
                  .map(wanted -> set + wanted.getKey() + " = '" + wanted.getValue() + "';")
                  .collect(joining(" ")));
    }
    LogFiles log = new LogFiles(server);
    if (server.denies(log.statusStatement()) || !log.mayBeRead()) {
      throw unfit("its user may not read the binary log")
          .withHint(
              "On the source, run: GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO %s;",
              account());
    }
    if ("OFF"
            .equals(settings.getOrDefault("log_replica_updates", settings.get("log_slave_updates")))
        && isReplica()) {
      throw unfit("its server is a replica that does not log what it replicates")
          .withHint(
              "Put log_slave_updates = ON under [mysqld] in its configuration, and restart it.");
    }
  }

  private boolean isReplica() {
    return server.isMariaDb()
        ? server.pairs("SHOW GLOBAL STATUS LIKE 'Slaves_running'").values().stream()
            .anyMatch(count -> !count.equals("0"))
        : !server
            .rows(server.version() > 800 ? "SHOW REPLICA STATUS" : "SHOW SLAVE STATUS")
            .isEmpty();
  }

  void requireOf(SourceTable table) {
    String name = TableName.of(table).quoted();
    if (server.denies("SELECT 1 FROM (SELECT * FROM " + name + " LIMIT 0) whole")
        || server.denies("SHOW CREATE TABLE " + name)) {
      throw unfit(table, "the user may not read all of it")
          .withHint("On the source, run: GRANT SELECT ON %s TO %s;", name, account());
    }
    requireLogged(table);
    List<String> kind =
        server
            .rows(
                "SELECT engine, table_type FROM information_schema.tables WHERE table_schema = ? AND table_name = ?",
                table.schema(),
                table.name())
            .get(0);
    if (!kind.get(0).equals("InnoDB")) {
      throw unfit(table, "its engine, " + kind.get(0) + ", gives no consistent copy")
          .withHint("On the source, run: ALTER TABLE %s ENGINE = InnoDB;", name);
    } else if (kind.get(1).equals("SYSTEM VERSIONED")) {
      throw unfit(table, "it is system-versioned")
          .withHint(
              "Leave it out, or on the source give up its history: ALTER TABLE %s DROP SYSTEM VERSIONING;",
              name);
    }
    requireReadableColumns(table);
    requireNoCascade(table);
    if (!server.isMariaDb()
        && server.denies(
            "FLUSH LOCAL TABLES " + new TableName(table.schema(), NO_TABLE).quoted())) {
      throw unfit(table, "the user may not take the short lock with which a copy begins")
          .withHint("On the source, run: GRANT RELOAD ON *.* TO %s;", account());
    }
  }

  private void requireLogged(SourceTable table) {
    List<String> status = new LogFiles(server).status();
    Predicate<String> lists = names -> List.of(names.split(",", -1)).contains(table.schema());
    if (status.get(2).isEmpty() ? lists.test(status.get(3)) : !lists.test(status.get(2))) {
      throw unfit(table, "the binary log leaves out its database")
          .withHint(
              "Remove binlog_do_db and binlog_ignore_db from the source's configuration, and restart it.");
    }
  }

  private void requireReadableColumns(SourceTable table) {
    String name = TableName.of(table).quoted();
    for (List<String> column :
        server.rows(
            "SELECT column_name, column_type FROM information_schema.columns WHERE table_schema = ? AND table_name = ?",
            table.schema(),
            table.name())) {
      Words words = Words.of(column.get(1), Words.Mode.DEFAULT);
      Declared type = Declared.parse(words);
      if (type.members().isEmpty() && column.get(1).contains("/* ") && !words.sees("compressed")) {
        throw unfit(table, "column \"" + column.get(0) + "\" is stored in an old format")
            .withHint(
                "On the source, run: SET GLOBAL mysql56_temporal_format = ON; ALTER TABLE %s FORCE;",
                name);
      } else if (type.family() == Declared.Family.UNKNOWN
          || !words.atEnd()
          || (type.family() == Declared.Family.YEAR && type.size() == 2)) {
        throw unfit(table, "column \"" + column.get(0) + "\" is of type " + column.get(1))
            .withHint(
                "Leave the table out, or on the source give the column another type with ALTER TABLE %s MODIFY.",
                name);
      }
    }
  }

  /**
   * InnoDB changes such rows by itself, and the log never hears of it. MySQL 9.6 took that over.
   */
  private void requireNoCascade(SourceTable table) {
    if (server
        .pairs("SHOW GLOBAL VARIABLES LIKE 'innodb_native_foreign_keys'")
        .containsValue("OFF")) {
      return;
    }
    String name = TableName.of(table).quoted();
    Words definition =
        Words.of(server.rows("SHOW CREATE TABLE " + name).get(0).get(1), Words.Mode.DEFAULT);
    definition.skipPast("(");
    for (Words part : definition.parts()) {
      if (part.accept("constraint") && cascades(part)) {
        String key = Server.quoted(part.name());
        throw unfit(
                table,
                "the binary log does not show the rows that its foreign key " + key + " changes")
            .withHint(
                "Leave the table out, or on the source run: ALTER TABLE %s DROP FOREIGN KEY %s; and add it again without CASCADE or SET NULL.",
                name, key);
      }
    }
  }

  static boolean cascades(Words constraint) {
    return constraint.holds("references")
        && (constraint.holds("cascade")
            || constraint.holds("set", "null")
            || constraint.holds("set", "default"));
  }

  private String account() {
    String user = server.value("SELECT CURRENT_USER()");
    int at = user.lastIndexOf('@');
    return Server.quoted(user.substring(0, at)) + "@" + Server.quoted(user.substring(at + 1));
  }

  private TarnException unfit(String why) {
    return new TarnException(
        ErrorCode.WRONG_STATE,
        "catalog \"%s\" cannot be mirrored: %s",
        server.source().name(),
        why);
  }

  private static TarnException unfit(SourceTable table, String why) {
    return new TarnException(
        ErrorCode.WRONG_STATE, "table %s cannot be mirrored: %s", table.title(), why);
  }
}
