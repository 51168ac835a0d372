package dev.tarn.table.changes;

import static java.util.stream.Collectors.joining;

import dev.tarn.common.Quoting;
import dev.tarn.common.SqlType;
import dev.tarn.duck.DuckTypes;
import dev.tarn.table.ByValue;
import dev.tarn.table.schema.TableColumn;
import java.util.ArrayList;
import java.util.List;

/**
 * SQL that turns added and removed rows into a feed's. Its input has all {@code columns}, under
 * {@link #nameOf}, and then {@code commit_id} and {@code sign}.
 *
 * @param shown the columns of the result, before the feed's own
 */
public record Netting(
    List<TableColumn> columns, List<TableColumn> key, List<TableColumn> shown, ChangeColumns own) {
  private static final String PLAIN = "CASE WHEN sign > 0 THEN 'insert' ELSE 'delete' END";

  private static final String PAIRED =
      "CASE WHEN NOT paired THEN "
          + PLAIN
          + " WHEN sign > 0 THEN 'update_after' ELSE 'update_before' END";

  public static String nameOf(TableColumn column) {
    return "c" + column.id();
  }

  /** A scan gives text for a column that it cannot read, and fails if that is used. */
  static String typeOf(TableColumn column) {
    return column.type() instanceof SqlType.Other ? "VARCHAR" : DuckTypes.sql(column.type());
  }

  /** For the rows of commits that only add or only remove. */
  String asTheyAre(String rows) {
    return select(PLAIN, rows);
  }

  /** Cancels a commit's equal rows, and pairs those that are left by their key. */
  String netted(String rows) {
    return paired(
        "SELECT * EXCLUDE (paired) FROM (" + pairedBy(columns, rows) + ") WHERE NOT paired");
  }

  /** Pairs by their key rows of which none cancel. */
  public String paired(String rows) {
    return key.isEmpty() ? asTheyAre(rows) : select(PAIRED, pairedBy(key, rows));
  }

  /**
   * Adds the column {@code paired}. Of a commit's rows that agree in these columns, it is true for
   * as many added ones as removed ones, and for as many as can be.
   */
  private static String pairedBy(List<TableColumn> columns, String rows) {
    return """
        SELECT * EXCLUDE (place, total, removed),
          CASE WHEN sign < 0 THEN place <= total - removed ELSE place - removed <= removed END AS paired
        FROM (
          SELECT *, row_number() OVER alike AS place, count(*) OVER alike AS total, count(*) FILTER (sign < 0) OVER alike AS removed
          FROM (%s)
          WINDOW alike AS (PARTITION BY commit_id%s ORDER BY sign ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING))"""
        .formatted(
            rows,
            columns.stream()
                .map(column -> ", " + ByValue.exact(nameOf(column), column.type()))
                .collect(joining()));
  }

  public String none() {
    return select(
        PLAIN,
        columns.stream()
            .map(column -> "CAST(NULL AS " + typeOf(column) + ") AS " + nameOf(column))
            .collect(
                joining(
                    ", ", "SELECT ", ", CAST(0 AS BIGINT) AS commit_id, 0 AS sign WHERE false")));
  }

  private String select(String change, String rows) {
    List<String> outputs = new ArrayList<>();
    shown.forEach(
        column -> outputs.add("r." + nameOf(column) + " AS " + Quoting.identifier(column.name())));
    own.commit().ifPresent(name -> outputs.add("r.commit_id AS " + name));
    outputs.add(change + " AS " + own.change());
    return "SELECT " + String.join(", ", outputs) + " FROM (" + rows + ") r";
  }
}
