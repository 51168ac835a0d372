package dev.tarn.catalog.purge;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.catalog.Database;
import dev.tarn.catalog.ObjectId;
import dev.tarn.common.Cancellation;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Rewrites the statements, messages and errors that the database keeps, a page at a time. */
public final class StoredTexts {
  private static final int PAGE = 500;
  private static final String WITHHELD = "The message was removed by a purge.";

  /** A table, the two whole numbers of its key, and a column of text. */
  private record Place(String table, String first, String second, String column) {}

  private record Row(long first, long second, String text) {}

  private static final List<Place> MESSAGES =
      List.of(
          new Place("commits", "id", "id", "given_message"),
          new Place("query_runs", "at", "id", "error"),
          new Place("audit_events", "at", "id", "detail"),
          new Place("task_runs", "pipeline_id", "id", "error"),
          new Place("refreshes", "pipeline_id", "number", "error"),
          new Place("pipeline_faults", "pipeline_id", "pipeline_id", "cause"),
          new Place("upkeep_runs", "id", "id", "error"));

  private final Database database;
  private final Cancellation cancellation;

  public StoredTexts(Database database, Cancellation cancellation) {
    this.database = database;
    this.cancellation = cancellation;
  }

  /** Edits every statement, and returns how many have changed. */
  public long editStatements(UnaryOperator<String> edit) {
    return edit(new Place("commits", "id", "id", "message"), "", edit)
        + edit(new Place("audit_events", "at", "id", "sql"), " AND session_id IS NOT NULL", edit)
        + edit(new Place("query_runs", "at", "id", "sql"), "", edit);
  }

  /** Removes the errors of the statements that pass a test. */
  public void withholdErrorsOf(Predicate<String> statement) {
    Place place = new Place("query_runs", "at", "id", "sql");
    forEachPage(
        place,
        " AND error IS NOT NULL",
        page ->
            write(
                new Place("query_runs", "at", "id", "error"),
                page.stream()
                    .filter(row -> statement.test(row.text()))
                    .map(row -> new Row(row.first(), row.second(), WITHHELD))
                    .toList()));
  }

  /**
   * Removes the errors of the pipelines that keep these tables. Nothing says what a failed task has
   * read, so every task loses those of the classes that quote values.
   */
  public void withholdErrorsOfPipelines(Collection<ObjectId> tables) {
    String keeper = " AND pipeline_id IN (SELECT pipeline_id FROM keepers WHERE object_id = ?)";
    String onValues = " WHERE (sqlstate LIKE '22%' OR sqlstate LIKE '23%')";
    database.write(
        sql -> {
          for (ObjectId table : tables) {
            sql.defer(
                "UPDATE refreshes SET error = ? WHERE error IS NOT NULL" + keeper,
                WITHHELD,
                table.value());
            sql.defer(
                "UPDATE pipeline_faults SET cause = ?" + onValues + keeper,
                WITHHELD,
                table.value());
          }
          sql.defer("UPDATE task_runs SET error = ?" + onValues, WITHHELD);
          return true;
        });
  }

  /**
   * Removes each message or error that passes a test, and the plans of engines' scans, which hold
   * their filters.
   */
  public void withholdMessages(Predicate<String> test) {
    MESSAGES.forEach(place -> edit(place, "", text -> test.test(text) ? WITHHELD : text));
    database
        .reader()
        .list(
            "SELECT DISTINCT error FROM pipe_files WHERE error IS NOT NULL",
            row -> row.getString(1))
        .stream()
        .filter(test)
        .forEach(
            error ->
                database
                    .reader()
                    .update("UPDATE pipe_files SET error = ? WHERE error = ?", WITHHELD, error));
    database.reader().update("DELETE FROM receipts WHERE id LIKE 'plan %'");
  }

  @CanIgnoreReturnValue
  private long edit(Place place, String condition, UnaryOperator<String> edit) {
    AtomicLong count = new AtomicLong();
    forEachPage(
        place,
        condition,
        page -> {
          List<Row> changed =
              page.stream()
                  .flatMap(
                      row ->
                          Stream.of(new Row(row.first(), row.second(), edit.apply(row.text())))
                              .filter(edited -> !edited.equals(row)))
                  .toList();
          write(place, changed);
          count.addAndGet(changed.size());
        });
    return count.get();
  }

  private void forEachPage(Place place, String condition, Consumer<List<Row>> action) {
    String query =
        "SELECT %2$s, %3$s, %4$s FROM %1$s WHERE (%2$s, %3$s) > (?, ?) AND %4$s IS NOT NULL%5$s ORDER BY %2$s, %3$s LIMIT %6$d"
            .formatted(
                place.table(), place.first(), place.second(), place.column(), condition, PAGE);
    Function<Row, List<Row>> after =
        row -> database.reader().list(query, StoredTexts::read, row.first(), row.second());
    for (List<Row> page = after.apply(new Row(Long.MIN_VALUE, Long.MIN_VALUE, ""));
        !page.isEmpty();
        page = after.apply(page.get(page.size() - 1))) {
      cancellation.check();
      action.accept(page);
    }
  }

  private static Row read(ResultSet row) throws SQLException {
    return new Row(row.getLong(1), row.getLong(2), row.getString(3));
  }

  private void write(Place place, List<Row> rows) {
    String update =
        "UPDATE %s SET %s = ? WHERE %s = ? AND %s = ?"
            .formatted(place.table(), place.column(), place.first(), place.second());
    if (!rows.isEmpty()) {
      database.write(
          sql -> {
            rows.forEach(row -> sql.defer(update, row.text(), row.first(), row.second()));
            return true;
          });
    }
  }
}
