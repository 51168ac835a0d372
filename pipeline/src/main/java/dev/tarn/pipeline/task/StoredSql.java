package dev.tarn.pipeline.task;

import static java.util.stream.Collectors.joining;

import dev.tarn.engine.Statement;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Settings;
import java.util.List;
import java.util.Map;

/** SQL that runs later, with the settings that gave it its meaning when it was written. */
record StoredSql(String sql, String searchPath, String timeZone) {
  static StoredSql of(Context context, String sql) {
    return new StoredSql(
        sql, context.settings().get("search_path"), context.settings().get("TimeZone"));
  }

  /** The owner's own choice of a role for their sessions is not the task's. */
  Map<String, String> settings() {
    return Map.of("search_path", searchPath, "TimeZone", timeZone, Settings.ROLE, "none");
  }

  List<Statement> statements() {
    return Statement.split(sql);
  }

  /** Without its secrets. */
  String shown() {
    return statements().stream()
        .map(statement -> statement.redacted().text())
        .collect(joining("; "));
  }

  boolean mayHoldSecret() {
    return statements().stream().anyMatch(statement -> statement.redacted().wary());
  }
}
