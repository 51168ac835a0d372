package dev.tarn.pipeline.mirror.state;

import dev.tarn.common.Quoting;
import dev.tarn.pipeline.mirror.source.SourceTable;

/** A table's name in the source. */
public record SourceName(String schema, String name) {
  public static SourceName of(SourceTable table) {
    return new SourceName(table.schema(), table.name());
  }

  /** As it is written in SQL. */
  public String text() {
    return Quoting.identifierIfNeeded(schema) + "." + Quoting.identifierIfNeeded(name);
  }
}
