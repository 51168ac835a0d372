package dev.tarn.table.merge;

import static java.util.stream.Collectors.joining;

import dev.tarn.common.SqlType;
import dev.tarn.table.ByValue;
import dev.tarn.table.scan.Scan;
import dev.tarn.table.schema.TableColumn;
import java.util.Set;
import java.util.stream.Stream;

/** As many rows of one set as of another, which are equal one by one. */
record Pairs(RowSet first, RowSet second) {
  /** Up to so many rows are read first, and rule out most of a larger set before it is grouped. */
  private static final long MOST_KEPT = 1 << 20;

  /** As many pairs as there can be, by the values that the lens shows. */
  static Pairs byValue(Workspace workspace, Lens lens, RowSet first, RowSet second) {
    if (first.isEmpty() || second.isEmpty()) {
      return new Pairs(RowSet.none(first.table()), RowSet.none(second.table()));
    } else if (first.count() > second.count()) {
      Pairs swapped = byValue(workspace, lens, second, first);
      return new Pairs(/* first= */ swapped.second, /* second= */ swapped.first);
    }
    try (Scan few = lens.scan(first);
        Scan many = lens.scan(second)) {
      String fewRows = hashed(lens, few);
      String manyRows = hashed(lens, many);
      if (first.count() <= MOST_KEPT) {
        fewRows = "SELECT * FROM " + workspace.keep(fewRows);
        manyRows = among(manyRows, "SELECT hash FROM (" + fewRows + ")");
      }
      String places = pair(workspace, lens, fewRows, manyRows);
      return new Pairs(
          first.at(
              few.locate(workspace.session(), "SELECT place FROM (" + places + ") WHERE side = 0")
                  .byFile()),
          second.at(
              many.locate(workspace.session(), "SELECT place FROM (" + places + ") WHERE side = 1")
                  .byFile()));
    }
  }

  /** All rows of one set that equal any row of another. */
  static RowSet alike(Workspace workspace, Lens lens, RowSet rows, RowSet others) {
    if (others.isEmpty()) {
      return RowSet.none(rows.table());
    }
    String value =
        Stream.concat(Stream.of("0"), lens.columns().stream().map(ByValue::exact))
            .collect(joining(", ", "row(", ")"));
    try (Scan scan = lens.scan(others)) {
      return lens.select(
          rows,
          "SEMI JOIN (SELECT %1$s AS value FROM (%2$s)) ON value IS NOT DISTINCT FROM %1$s"
              .formatted(value, scan.sql()));
    }
  }

  private static String hashed(Lens lens, Scan scan) {
    return "SELECT %s AS place, hash(%s) AS hash, %s FROM (%s)"
        .formatted(
            Scan.ROW,
            lens.columns().stream()
                .map(
                    column ->
                        ByValue.holds(column.type(), Set.of(SqlType.Simple.VARIANT))
                            ? ByValue.exact(column)
                            : column.name())
                .collect(joining(", ")),
            lens.columns().stream().map(TableColumn::name).collect(joining(", ")),
            scan.sql());
  }

  // IS TRUE keeps DuckDB from making it a join whose sides it may swap, on a bad estimate of a
  // scan.
  private static String among(String rows, String hashes) {
    return "SELECT * FROM (" + rows + ") WHERE (hash IN (" + hashes + ")) IS TRUE";
  }

  /**
   * SQL for the side and the place of each paired row. One grouping pairs the values that each side
   * has once. Only the others are read again, and sorted.
   */
  private static String pair(Workspace workspace, Lens lens, String firstRows, String secondRows) {
    String values = lens.columns().stream().map(ByValue::exact).collect(joining(", "));
    String both =
        "SELECT 0 AS side, * FROM ("
            + firstRows
            + ") UNION ALL SELECT 1, * FROM ("
            + secondRows
            + ")";
    String groups =
        workspace.keep(
            """
            SELECT hash, count(*) AS copies,
              min(CASE WHEN side = 0 THEN place END) AS one, min(CASE WHEN side = 1 THEN place END) AS other
            FROM (%s) GROUP BY hash, %s HAVING one IS NOT NULL AND other IS NOT NULL"""
                .formatted(both, values));
    String once =
        "SELECT 0 AS side, one AS place FROM %1$s WHERE copies = 2 UNION ALL SELECT 1, other FROM %1$s WHERE copies = 2"
            .formatted(groups);
    String repeated = "SELECT hash FROM " + groups + " WHERE copies > 2";
    if (workspace.count("(" + repeated + ")") == 0) {
      return once;
    }
    return once
        + " UNION ALL SELECT * FROM "
        + workspace.keep(
            """
            SELECT side, place FROM (%1$s)
            QUALIFY row_number() OVER (PARTITION BY %2$s, side ORDER BY place)
              <= least(sum(side) OVER (PARTITION BY %2$s), sum(1 - side) OVER (PARTITION BY %2$s))"""
                .formatted(among(both, repeated), values));
  }
}
