package dev.tarn.pipeline.task;

import static java.util.stream.Collectors.joining;

import dev.tarn.engine.Statement;
import dev.tarn.engine.compute.SparkScript;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Settings;
import dev.tarn.federation.spark.SparkText;
import java.util.List;
import java.util.Map;

/** SQL that runs later, with the settings that gave it its meaning when it was written. */
record StoredSql(String sql, boolean forSpark, String searchPath, String timeZone) {
  static StoredSql of(Context context, String sql) {
    return of(context, sql, false);
  }

  private static StoredSql of(Context context, String sql, boolean forSpark) {
    return new StoredSql(
        sql, forSpark, context.settings().get("search_path"), context.settings().get("TimeZone"));
  }

  /** Only Spark can check more of it than its quotes. */
  static StoredSql ofSpark(Context context, String sql) {
    if (new SparkText(sql).statements().isEmpty()) {
      throw Body.missing();
    }
    return of(context, sql, true);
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
    if (forSpark) {
      return SparkScript.shown(sql);
    }
    return statements().stream()
        .map(statement -> statement.redacted().text())
        .collect(joining("; "));
  }

  boolean mayHoldSecret() {
    return forSpark
        ? !SparkScript.shown(sql).equals(sql)
        : statements().stream().anyMatch(statement -> statement.redacted().wary());
  }
}
