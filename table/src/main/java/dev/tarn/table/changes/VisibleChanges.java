package dev.tarn.table.changes;

import static java.util.stream.Collectors.joining;

import dev.tarn.common.Quoting;
import dev.tarn.table.schema.TableColumn;
import java.util.List;
import java.util.function.Predicate;

/**
 * Nets a feed anew after some of its rows or values were hidden. Else half of an update would tell
 * that a row lives on out of sight, and an update that shows no difference that a hidden value
 * changed.
 */
public final class VisibleChanges {
  private VisibleChanges() {}

  /**
   * SQL for the feed that the user gets.
   *
   * @param feed a relation with {@code columns} and {@code own}
   * @param compared the columns in which a difference counts
   * @param shown some of the columns, possibly under other names
   */
  public static String sql(
      String feed,
      List<TableColumn> columns,
      ChangeColumns own,
      Predicate<TableColumn> compared,
      List<TableColumn> key,
      List<TableColumn> shown) {
    String rows =
        columns.stream()
            .map(column -> Quoting.identifier(column.name()) + " AS " + Netting.nameOf(column))
            .collect(
                joining(
                    ", ",
                    "SELECT ",
                    ", "
                        + own.commit().orElse("0")
                        + " AS commit_id, "
                        + own.sign()
                        + " AS sign FROM temp.main."
                        + feed));
    return new Netting(columns.stream().filter(compared).toList(), key, shown, own).netted(rows);
  }
}
