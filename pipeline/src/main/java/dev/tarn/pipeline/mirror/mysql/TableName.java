package dev.tarn.pipeline.mirror.mysql;

import dev.tarn.pipeline.mirror.source.SourceTable;
import java.util.Locale;

/** A table's name, which is all the identity that the binary log gives it. */
record TableName(String database, String table) {
  static TableName of(SourceTable table) {
    return new TableName(table.schema(), table.name());
  }

  /** As a server with {@code lower_case_table_names} compares it. */
  TableName folded() {
    return new TableName(database.toLowerCase(Locale.ROOT), table.toLowerCase(Locale.ROOT));
  }

  String quoted() {
    return Server.quoted(database) + "." + Server.quoted(table);
  }
}
