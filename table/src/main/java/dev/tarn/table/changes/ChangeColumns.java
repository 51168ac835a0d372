package dev.tarn.table.changes;

import dev.tarn.common.Column;
import dev.tarn.common.SqlType;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The columns that a function adds to a table's changed rows.
 *
 * @param commit the one with the commit that made a change, unless all are taken as one
 * @param change the one that says insert, delete, update_before or update_after
 */
public record ChangeColumns(String function, Optional<String> commit, String change) {
  public List<Column> columns() {
    return Stream.concat(
            commit.stream().map(name -> new Column(name, SqlType.Simple.BIGINT)),
            Stream.of(new Column(change, SqlType.Simple.TEXT)))
        .toList();
  }

  /** SQL for 1 in a row that was gained, and -1 in one that was lost. */
  public String sign() {
    return "CASE WHEN " + change + " IN ('insert', 'update_after') THEN 1 ELSE -1 END";
  }
}
