package dev.tarn.catalog.retention;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.catalog.Database;
import dev.tarn.catalog.Sql;
import dev.tarn.common.Cancellation;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Deletes rows in transactions so small that commits hardly wait for the lake's lock. */
final class Deletions {
  static final int BATCH = 1_000;
  private static final long PAUSE_NANOS = 2_000_000;

  private final Database database;
  private final Cancellation cancellation;
  private final List<Consumer<Sql>> waiting = new ArrayList<>();
  private long rows;

  Deletions(Database database, Cancellation cancellation) {
    this.database = database;
    this.cancellation = cancellation;
  }

  /** Queues a statement that deletes about so many rows. Statements take effect in their order. */
  void add(long count, String statement, Object... parameters) {
    if (rows + count > BATCH) {
      flush();
    }
    waiting.add(sql -> sql.defer(statement, parameters));
    rows += count;
  }

  /**
   * Queues the rows whose {@code column} is above one number and at most another.
   *
   * @param rowsOf a table and the start of a WHERE clause, with a parameter for each key
   * @return how many there are
   */
  @CanIgnoreReturnValue
  long addRange(String rowsOf, List<Long> key, String column, long after, long last) {
    String range = " FROM " + rowsOf + " " + column + " > ? AND " + column + " <= ?";
    long total = 0;
    for (long from = after; from < last; ) {
      List<Long> page =
          database
              .reader()
              .list(
                  "SELECT " + column + range + " ORDER BY " + column + " LIMIT " + BATCH,
                  row -> row.getLong(1),
                  with(key, from, last));
      if (!page.isEmpty()) {
        add(page.size(), "DELETE" + range, with(key, from, page.get(page.size() - 1)));
      }
      total += page.size();
      from = page.size() < BATCH ? last : page.get(BATCH - 1);
    }
    return total;
  }

  private static Object[] with(List<Long> key, long from, long last) {
    return Stream.concat(key.stream(), Stream.of(from, last)).toArray();
  }

  /** Queues the rows that meet a condition, a page at a time in the order of their text key. */
  void addWhere(String table, String key, String condition, Object... parameters) {
    List<String> page;
    String after = "";
    do {
      page =
          database
              .reader()
              .list(
                  "SELECT "
                      + key
                      + " FROM "
                      + table
                      + " WHERE "
                      + key
                      + " > ? AND "
                      + condition
                      + " ORDER BY "
                      + key
                      + " LIMIT "
                      + BATCH / 2,
                  row -> row.getString(1),
                  Stream.concat(Stream.of(after), Stream.of(parameters)).toArray());
      if (!page.isEmpty()) {
        add(
            page.size(),
            "DELETE FROM "
                + table
                + " WHERE "
                + key
                + " IN "
                + marks(page.size())
                + " AND "
                + condition,
            Stream.concat(page.stream(), Stream.of(parameters)).toArray());
        after = page.get(page.size() - 1);
      }
    } while (page.size() == BATCH / 2);
  }

  static String marks(int count) {
    return "(?" + ", ?".repeat(count - 1) + ")";
  }

  static <T> List<List<T>> inBatches(List<T> items, int size) {
    List<List<T>> batches = new ArrayList<>();
    for (int from = 0; from < items.size(); from += size) {
      batches.add(items.subList(from, Math.min(items.size(), from + size)));
    }
    return batches;
  }

  void flush() {
    cancellation.check();
    if (!waiting.isEmpty()) {
      database.write(
          sql -> {
            waiting.forEach(statement -> statement.accept(sql));
            return rows;
          });
      if (rows >= BATCH / 2) {
        // Another process gets SQLite's lock only if it happens to ask while that is free.
        LockSupport.parkNanos(PAUSE_NANOS);
      }
    }
    waiting.clear();
    rows = 0;
  }
}
