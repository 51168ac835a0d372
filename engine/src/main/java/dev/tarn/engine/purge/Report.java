package dev.tarn.engine.purge;

import dev.tarn.common.Column;
import dev.tarn.common.SqlType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a purge has done or would do, and what it cannot reach. */
final class Report {
  static final List<Column> COLUMNS =
      List.of(
          new Column("object", SqlType.Simple.TEXT), new Column("outcome", SqlType.Simple.TEXT),
          new Column("row_count", SqlType.Simple.BIGINT),
              new Column("detail", SqlType.Simple.TEXT));

  private final List<List<@Nullable Object>> rows = new ArrayList<>();

  void add(String object, String outcome, long count, String detail) {
    rows.add(Arrays.<@Nullable Object>asList(object, outcome, count, detail));
  }

  void notReached(String object, String why) {
    rows.add(Arrays.<@Nullable Object>asList(object, "not reached", null, why));
  }

  List<List<@Nullable Object>> rows() {
    return rows;
  }

  List<String> sentences() {
    return rows.stream()
        .map(
            row ->
                row.get(0)
                    + ": "
                    + row.get(1)
                    + (row.get(2) == null ? "" : " " + row.get(2))
                    + " ("
                    + row.get(3)
                    + ")")
        .toList();
  }
}
