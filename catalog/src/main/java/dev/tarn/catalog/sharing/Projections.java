package dev.tarn.catalog.sharing;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.Database;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The projections of all nodes. Each change is a compare-and-swap, so builders need no lease. */
public final class Projections {
  /** How long one is kept without a load, or a build without an end. */
  public static final Duration IDLE_LIFE = Duration.ofDays(1);

  /** How long a replaced one can still be read: as long as the credentials for it last. */
  private static final Duration AFTERLIFE = Duration.ofHours(1);

  private static final Duration TOUCH_PAUSE = Duration.ofMinutes(10);

  private final Database database;
  private final Sql sql;
  private final Clock clock;

  public Projections(Database database, Clock clock) {
    this.database = database;
    this.sql = database.reader();
    this.clock = clock;
  }

  public Optional<Projection> current(String recipe) {
    return sql.first(
        "SELECT * FROM projections WHERE recipe = ? AND state = 'CURRENT'",
        Projections::read,
        recipe);
  }

  /** The folders of a recipe in which a scan may still be at work, besides the current one. */
  public List<String> replaced(String recipe) {
    return sql.list(
        "SELECT folder FROM projections WHERE recipe = ? AND state = 'REPLACED' AND used_at > ?",
        row -> row.getString(1),
        recipe,
        now() - micros(AFTERLIFE));
  }

  public List<Projection> all() {
    return sql.list("SELECT * FROM projections", Projections::read);
  }

  /** Notes a load. It seldom writes. */
  public void touch(Projection used) {
    if (used.usedAt().plus(TOUCH_PAUSE).isBefore(clock.instant())) {
      sql.update(
          "UPDATE projections SET used_at = ? WHERE folder = ? AND state = 'CURRENT'",
          now(),
          used.folder());
    }
  }

  /** Comes before the folder's first file, so that a crash leaves none unknown. */
  public void begin(String folder, Projection.Source source) {
    String inputs =
        source.inputs().stream()
            .map(id -> Long.toString(id.value()))
            .sorted()
            .collect(joining(" "));
    sql.append(
        "projections",
        folder,
        source.recipe(),
        Projection.State.BUILDING.name(),
        source.object().value(),
        source.ref(),
        inputs,
        0,
        0,
        0,
        0,
        0,
        0,
        now(),
        now());
  }

  /**
   * Makes a folder's content the current one, unless another builder has come first or the folder
   * has been withdrawn.
   *
   * @param before the current one that the builder found, which may have the same folder
   * @param outcome what becomes of that if it has another
   */
  public boolean publish(
      String folder,
      String recipe,
      Projection.Position position,
      Projection.Content content,
      Optional<Projection> before,
      Projection.State outcome) {
    return database.write(
        transaction -> {
          Optional<Projection> standing =
              transaction.first(
                  "SELECT * FROM projections WHERE recipe = ? AND state = 'CURRENT'",
                  Projections::read,
                  recipe);
          if (!standing.map(Projections::version).equals(before.map(Projections::version))
              || transaction.number(
                      "SELECT count(*) FROM projections WHERE folder = ? AND state IN ('BUILDING', 'CURRENT')",
                      folder)
                  == 0) {
            return false;
          }
          if (outcome == Projection.State.WITHDRAWN) {
            transaction.defer(
                "UPDATE projections SET state = 'WITHDRAWN' WHERE recipe = ? AND state = 'REPLACED'",
                recipe);
          }
          transaction.defer(
              "UPDATE projections SET state = ?, used_at = ? WHERE recipe = ? AND state = 'CURRENT'",
              outcome.name(),
              now(),
              recipe);
          transaction.defer(
              "UPDATE projections SET state = 'CURRENT', rows_commit = ?, rules_commit = ?, snapshot_id = ?, row_count = ?, file_count = ?, size_bytes = ?, used_at = ? WHERE folder = ?",
              position.rows().value(),
              position.rules().value(),
              content.snapshot(),
              content.rows(),
              content.files(),
              content.bytes(),
              now(),
              folder);
          return true;
        });
  }

  private static List<Object> version(Projection projection) {
    return List.of(projection.folder(), projection.position(), projection.content());
  }

  public void withdraw(String folder) {
    withdraw(sql, folder);
  }

  private static void withdraw(Sql sql, String folder) {
    sql.defer("UPDATE projections SET state = 'WITHDRAWN' WHERE folder = ?", folder);
  }

  /** Withdraws those of a branch that is being dropped. */
  public static void withdrawOn(Sql transaction, String ref) {
    transaction.defer("UPDATE projections SET state = 'WITHDRAWN' WHERE ref = ?", ref);
  }

  /** Withdraws those that are made of a table, in the transaction that changes its past. */
  public static void withdrawReadersOf(Sql transaction, ObjectId table) {
    transaction.list("SELECT * FROM projections", Projections::read).stream()
        .filter(projection -> projection.source().inputs().contains(table))
        .forEach(projection -> withdraw(transaction, projection.folder()));
  }

  /**
   * Withdraws those that have not been used for so long, and gives the folders of all that are
   * withdrawn.
   */
  public List<String> withdrawIdle(Duration idle) {
    long limit = micros(Collections.min(List.of(idle, IDLE_LIFE)));
    long replaced = Math.min(limit, micros(AFTERLIFE));
    String due =
        "(state = 'CURRENT' AND used_at <= ?) OR (state = 'REPLACED' AND used_at <= ?) OR (state = 'BUILDING' AND used_at <= ?)";
    Object[] times = {now() - limit, now() - replaced, now() - micros(IDLE_LIFE)};
    if (sql.number("SELECT count(*) FROM projections WHERE " + due, times) > 0) {
      sql.update("UPDATE projections SET state = 'WITHDRAWN' WHERE " + due, times);
    }
    return withdrawn();
  }

  public List<String> withdrawn() {
    return sql.list(
        "SELECT folder FROM projections WHERE state = 'WITHDRAWN'", row -> row.getString(1));
  }

  /** For a withdrawn one whose files are gone. */
  public void forget(String folder) {
    sql.update("DELETE FROM projections WHERE folder = ? AND state = 'WITHDRAWN'", folder);
  }

  public boolean knows(String folder) {
    return sql.number(
            "SELECT count(*) FROM projections WHERE folder = ? AND state <> 'WITHDRAWN'", folder)
        > 0;
  }

  private long now() {
    return Sql.micros(clock.instant());
  }

  private static long micros(Duration time) {
    return time.toNanos() / 1000;
  }

  private static Projection read(ResultSet row) throws SQLException {
    return new Projection(
        row.getString("folder"),
        new Projection.Source(
            row.getString("recipe"),
            new ObjectId(row.getLong("object_id")),
            row.getString("ref"),
            Stream.of(row.getString("inputs").split(" ", -1))
                .map(id -> new ObjectId(Long.parseLong(id)))
                .collect(toSet())),
        Projection.State.valueOf(row.getString("state")),
        new Projection.Position(
            new CommitId(row.getLong("rows_commit")), new CommitId(row.getLong("rules_commit"))),
        new Projection.Content(
            row.getLong("snapshot_id"),
            row.getLong("row_count"),
            row.getLong("file_count"),
            row.getLong("size_bytes")),
        Sql.instant(row.getLong("created_at")),
        Sql.instant(row.getLong("used_at")));
  }
}
