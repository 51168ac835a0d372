package dev.tarn.pipeline.mirror.source;

import dev.tarn.common.Quoting;
import java.util.List;
import java.util.Optional;

/**
 * The shape of a source's table at some position.
 *
 * @param id stays through a rename. A table that was dropped and made again should have another.
 * @param schema for MySQL, the database
 * @param columns all whose values a feed gives, in that order, the excluded ones too
 * @param key ids of the columns whose old values identify a changed row, or none
 * @param wholeOldRows whether each update and delete comes with all old values. A table needs this
 *     or a key. Without it, the key is unique after every single change.
 * @param notes the source's own. They are stored and handed back.
 */
public record SourceTable(
    String id,
    String schema,
    String name,
    List<SourceColumn> columns,
    List<String> key,
    boolean wholeOldRows,
    String notes) {
  public SourceTable {
    columns = List.copyOf(columns);
    key = List.copyOf(key);
  }

  public Optional<SourceColumn> column(String columnId) {
    return columns.stream().filter(column -> column.id().equals(columnId)).findAny();
  }

  /** For messages. */
  public String title() {
    return Quoting.identifierIfNeeded(schema) + "." + Quoting.identifierIfNeeded(name);
  }
}
