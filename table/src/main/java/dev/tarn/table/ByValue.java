package dev.tarn.table;

import static java.util.stream.Collectors.joining;

import dev.tarn.common.Cancellation;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.SqlType;
import dev.tarn.common.TarnException;
import dev.tarn.duck.DuckSession;
import dev.tarn.table.scan.RowLineage;
import dev.tarn.table.scan.Scan;
import dev.tarn.table.scan.Sources;
import dev.tarn.table.schema.IcebergTypes;
import dev.tarn.table.schema.TableColumn;
import dev.tarn.table.tail.RowSets;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/** Finds rows again by their values, where no position leads to them. */
public final class ByValue {
  private ByValue() {}

  /**
   * For each of the {@code rows} of one version, an equal live row in some files of another:
   * exactly as many copies as there were, less any that equality deletes have taken. The columns of
   * {@code in} are compared.
   */
  static Map<String, RoaringBitmap> find(
      Warehouse warehouse,
      Table from,
      Map<String, RoaringBitmap> rows,
      Table in,
      Set<String> files,
      Cancellation cancellation) {
    if (rows.isEmpty()) {
      return Map.of();
    }
    List<TableColumn> columns =
        in.definition().columns().stream()
            .filter(column -> from.metadata().schema().findField(column.id()) != null)
            .toList();
    Sources candidates =
        Sources.of(
            in.liveFiles().stream().filter(file -> files.contains(file.location())).toList());
    try (Scan wanted = from.scan(columns, rows, RowLineage.IDS, cancellation);
        Scan there = in.scan(columns, candidates, RowLineage.IDS, cancellation);
        DuckSession session = warehouse.duck().session(cancellation)) {
      String value =
          Stream.concat(Stream.of("0"), columns.stream().map(ByValue::exact))
              .collect(joining(", ", "row(", ")"));
      Scan.Positions found =
          there.locate(
              session,
              """
              SELECT place FROM (SELECT %1$s AS place, %2$s AS value FROM (%3$s))
              JOIN (SELECT %2$s AS value, count(*) AS copies FROM (%4$s) GROUP BY 1) USING (value)
              QUALIFY row_number() OVER (PARTITION BY value ORDER BY place) <= copies
              """
                  .formatted(Scan.ROW, value, there.sql(), wanted.sql()));
      if (found.count() != RowSets.count(rows)
          && found.count()
              != session
                  .list("SELECT count(*) FROM (" + wanted.sql() + ")", row -> row.getLong(1))
                  .get(0)) {
        throw new TarnException(
            ErrorCode.INTERNAL,
            "a rewrite of table \"%s\" does not hold all rows that it read",
            in.entry().name());
      }
      return found.byFile();
    }
  }

  /**
   * SQL for what tells a column's values apart. To a comparison, -0 is 0, and a variant's 1 is its
   * 1.0.
   */
  public static String exact(TableColumn column) {
    return exact(Quoting.identifier(column.name()), column.type());
  }

  public static String exact(String value, SqlType type) {
    String text = "CAST(" + value + " AS VARCHAR)";
    if (holds(type, Set.of(SqlType.Simple.VARIANT))) {
      // The bytes that a file would hold, which is all that a rewrite keeps of a variant.
      return "variant_to_parquet_variant(variant_normalize(CAST(" + value + " AS VARIANT)))";
    }
    return holds(type, Set.of(SqlType.Simple.REAL, SqlType.Simple.DOUBLE)) ? text : value;
  }

  public static boolean holds(SqlType type, Set<SqlType> kinds) {
    return kinds.contains(type)
        || IcebergTypes.parts(type).stream().anyMatch(part -> holds(part, kinds));
  }
}
