package dev.tarn.catalog.sources;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Sql;
import dev.tarn.catalog.access.RuleBook;
import dev.tarn.catalog.pipeline.PipelineId;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The SQL of source catalogs. */
final class SourceCatalogRows implements RuleBook<String, SourceCatalog> {
  @Override
  public Optional<SourceCatalog> find(Sql sql, String name) {
    return Optional.ofNullable(select(sql, " WHERE c.name = ?", name).get(name));
  }

  @Override
  public Map<String, SourceCatalog> all(Sql sql) {
    return select(sql, "");
  }

  /** One query, so that no URL is ever paired with the password of another. */
  private static Map<String, SourceCatalog> select(
      Sql sql, String condition, Object... parameters) {
    return sql
        .list(
            "SELECT c.name, c.kind, c.pipelines, o.name, o.form, o.value, c.id FROM source_catalogs c JOIN source_options o ON o.source = c.name"
                + condition,
            SourceCatalogRows::withOneOption,
            parameters)
        .stream()
        .collect(toMap(SourceCatalog::name, catalog -> catalog, SourceCatalogRows::merged));
  }

  private static SourceCatalog withOneOption(ResultSet row) throws SQLException {
    return new SourceCatalog(
        new ObjectId(row.getLong(7)),
        row.getString(1),
        SourceCatalog.Kind.valueOf(row.getString(2)),
        Map.of(
            row.getString(4),
            new SourceCatalog.Value(
                SourceCatalog.Form.valueOf(row.getString(5)), row.getString(6))),
        Stream.of(row.getString(3).split(",", -1))
            .filter(id -> !id.isEmpty())
            .map(id -> new PipelineId(Long.parseLong(id)))
            .collect(toSet()));
  }

  private static SourceCatalog merged(SourceCatalog one, SourceCatalog other) {
    Map<String, SourceCatalog.Value> options = new HashMap<>(one.options());
    options.putAll(other.options());
    return one.withOptions(options);
  }

  @Override
  public void write(
      Sql sql, String name, Optional<SourceCatalog> before, Optional<SourceCatalog> after) {
    sql.defer("DELETE FROM source_options WHERE source = ?", name);
    sql.defer("DELETE FROM source_catalogs WHERE name = ?", name);
    // A rename is a drop and a creation, in either order.
    before.ifPresent(
        catalog ->
            sql.defer(
                "UPDATE remote_objects SET dropped = 1 WHERE id = ? AND name = ?",
                catalog.id().value(),
                name));
    after.ifPresent(
        catalog -> {
          sql.defer(
              "UPDATE remote_objects SET name = ?, dropped = 0 WHERE id = ?",
              name,
              catalog.id().value());
          sql.append(
              "source_catalogs",
              name,
              catalog.id().value(),
              catalog.kind().name(),
              catalog.pipelines().stream()
                  .map(id -> Long.toString(id.value()))
                  .collect(joining(",")));
          catalog
              .options()
              .forEach(
                  (option, value) ->
                      sql.append(
                          "source_options", name, option, value.form().name(), value.text()));
        });
  }

  @Override
  public boolean isHiddenFromRecipients() {
    return true;
  }
}
