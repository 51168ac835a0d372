package dev.tarn.catalog.purge;

import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Sql;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** The tables whose history has been rewritten, as far as this process has noticed. */
public final class Erasures {
  private static final long UNKNOWN = -1;

  private final Sql sql;
  private final List<Consumer<List<String>>> listeners = new CopyOnWriteArrayList<>();
  private volatile Known known = new Known(UNKNOWN, 0, Map.of());

  /** {@code byTable} has the lake time of each table's latest. */
  private record Known(long latest, long changes, Map<ObjectId, Long> byTable) {}

  private record Row(long time, ObjectId table, List<String> folders) {}

  public Erasures(Sql sql) {
    this.sql = sql;
  }

  /** The listener gets the folders whose files may have gone, before any reader learns of that. */
  public void listen(Consumer<List<String>> listener) {
    listeners.add(listener);
  }

  /** Takes a value of {@code counter.last_erasure}. */
  public void notice(long latest) {
    if (latest > known.latest()) {
      catchUp(latest);
    }
  }

  /** Asks the database. */
  public void refresh() {
    notice(sql.number("SELECT last_erasure FROM counter"));
  }

  private synchronized void catchUp(long latest) {
    Known before = known;
    if (latest <= before.latest()) {
      return;
    }
    List<Row> rows =
        latest == 0
            ? List.of()
            : sql.list(
                "SELECT * FROM erasures WHERE lake_time > ? AND lake_time <= ? ORDER BY lake_time",
                row ->
                    new Row(
                        row.getLong(1),
                        new ObjectId(row.getLong(2)),
                        row.getString(3).lines().toList()),
                before.latest(),
                latest);
    Map<ObjectId, Long> byTable = new HashMap<>(before.byTable());
    rows.forEach(row -> byTable.put(row.table(), row.time()));
    List<String> folders = rows.stream().flatMap(row -> row.folders().stream()).distinct().toList();
    listeners.forEach(listener -> listener.accept(folders));
    known = new Known(latest, before.changes() + 1, Map.copyOf(byTable));
  }

  /** The lake time of the latest. */
  public long latest() {
    return known.latest();
  }

  /** It rises whenever cached entries and tails may have become wrong. */
  public long changes() {
    return known.changes();
  }

  /** The lake time of the table's latest, or 0. */
  public long of(ObjectId table) {
    return known.byTable().getOrDefault(table, 0L);
  }

  /** Whether one after this lake time was of a table that passes the test. */
  public boolean anySince(long time, Predicate<ObjectId> tables) {
    Known now = known;
    return now.latest() > time
        && now.byTable().entrySet().stream()
            .anyMatch(each -> each.getValue() > time && tables.test(each.getKey()));
  }

  public static TarnException overtook() {
    return new TarnException(
            ErrorCode.SERIALIZATION_FAILURE,
            "could not serialize access, since rows have been purged from a table meanwhile")
        .withHint("Run the transaction again.");
  }
}
