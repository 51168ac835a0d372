package dev.tarn.cli.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.sql.SQLException;
import java.sql.SQLWarning;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.Field;
import org.postgresql.core.Query;
import org.postgresql.core.QueryExecutor;
import org.postgresql.core.ResultCursor;
import org.postgresql.core.ResultHandlerBase;
import org.postgresql.core.Tuple;
import org.postgresql.util.PSQLWarning;
import org.postgresql.util.ServerErrorMessage;

/** What a server has answered to one statement so far. */
final class RemoteReply extends ResultHandlerBase {
  private static final Set<String> CHANGES = Set.of("INSERT", "UPDATE", "DELETE", "MERGE");

  private Optional<List<Heading>> headings = Optional.empty();
  private Optional<String> tag = Optional.empty();
  private List<Tuple> rows = List.of();
  private @Nullable ResultCursor rest;

  @Override
  public void handleResultRows(
      Query query, Field[] fields, List<Tuple> tuples, @Nullable ResultCursor cursor) {
    headings =
        Optional.of(
            Arrays.stream(fields)
                .map(field -> Heading.of(field.getColumnLabel(), field.getOID()))
                .toList());
    rows = tuples;
    rest = cursor;
  }

  @Override
  public void handleCommandStatus(String status, long count, long oid) {
    tag = Optional.of(status);
  }

  @Override
  public void handleWarning(SQLWarning warning) {
    printWarnings(warning);
  }

  static void printWarnings(@Nullable SQLWarning first) {
    for (SQLWarning warning = first; warning != null; warning = warning.getNextWarning()) {
      ServerErrorMessage sent =
          warning instanceof PSQLWarning own ? own.getServerErrorMessage() : null;
      ErrorReport.printNotice(
          Objects.toString(sent == null ? null : sent.getSeverity(), "WARNING"),
          String.valueOf(warning.getMessage()));
    }
  }

  Optional<List<Heading>> headings() {
    return headings;
  }

  /** The command tag, unless it only counts the rows of a query. */
  Optional<String> tag() {
    return tag.filter(text -> headings.isEmpty() || CHANGES.contains(text.split(" ", 2)[0]));
  }

  /** Sends the rows of the last fetch, and tells whether the server has more. */
  boolean sendRows(RowSink sink) {
    for (Tuple row : rows) {
      @Nullable String[] values = new String[row.fieldCount()];
      for (int column = 0; column < values.length; column++) {
        byte[] value = row.get(column);
        values[column] = value == null ? null : new String(value, UTF_8);
      }
      sink.row(Arrays.asList(values));
    }
    return rest != null;
  }

  void fetchMore(QueryExecutor executor, int count) throws SQLException {
    ResultCursor cursor = requireNonNull(rest);
    rows = List.of();
    rest = null;
    executor.fetch(cursor, this, count, false);
  }

  void abandon() {
    requireNonNull(rest).close();
  }
}
