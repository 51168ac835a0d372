package dev.tarn.catalog.pipeline;

import static java.util.stream.Collectors.toMap;

import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Sql;
import dev.tarn.catalog.access.RuleBook;
import dev.tarn.catalog.access.Rules;
import java.util.Map;
import java.util.Optional;

/** Which pipeline keeps a table, and so alone may change its rows and columns, on any branch. */
public final class Keepers implements RuleBook<ObjectId, PipelineId> {

  private static final Keepers BOOK = new Keepers();

  private Keepers() {}

  public static Optional<Pipeline> of(Rules rules, ObjectId table) {
    return rules.find(BOOK, table).flatMap(id -> rules.find(Pipeline.BOOK, id));
  }

  /** The rules in which the table has this keeper, or none. */
  public static Rules set(Rules rules, ObjectId table, Optional<PipelineId> keeper) {
    return rules.with(BOOK, table, keeper);
  }

  /** All kept tables. It reads past the cache. */
  public static Map<ObjectId, PipelineId> in(Rules rules) {
    return rules.all(BOOK);
  }

  @Override
  public Optional<PipelineId> find(Sql sql, ObjectId table) {
    return sql.first(
        "SELECT pipeline_id FROM keepers WHERE object_id = ?",
        row -> new PipelineId(row.getLong(1)),
        table.value());
  }

  @Override
  public Map<ObjectId, PipelineId> all(Sql sql) {
    return sql
        .list(
            "SELECT object_id, pipeline_id FROM keepers",
            row -> Map.entry(new ObjectId(row.getLong(1)), new PipelineId(row.getLong(2))))
        .stream()
        .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  @Override
  public void write(
      Sql sql, ObjectId table, Optional<PipelineId> before, Optional<PipelineId> after) {
    sql.defer("DELETE FROM keepers WHERE object_id = ?", table.value());
    after.ifPresent(keeper -> sql.append("keepers", table.value(), keeper.value()));
  }

  @Override
  public Optional<ObjectId> objectOf(ObjectId table) {
    return Optional.of(table);
  }
}
