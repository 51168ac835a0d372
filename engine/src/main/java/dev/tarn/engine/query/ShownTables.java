package dev.tarn.engine.query;

import static java.util.stream.Collectors.toMap;

import dev.tarn.duck.plan.Flow;
import dev.tarn.duck.plan.Planner;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.govern.Restriction;
import dev.tarn.table.schema.TableColumn;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Which of a pipeline's relations stand for tables. Lineage ends at them, and not beneath their
 * rules.
 */
final class ShownTables {
  private final Context context;
  private final RelationGraph graph;
  private final Map<String, ShownTable> byRelation = new HashMap<>();

  ShownTables(Context context, RelationGraph graph) {
    this.context = context;
    this.graph = graph;
  }

  /** Notes what a relation shows, and hands it back. */
  Relations.Relation add(
      Restriction restriction, List<TableColumn> columns, Relations.Relation relation) {
    byRelation.put(
        relation.name(),
        new ShownTable(restriction.table(), columns, restriction.masks().keySet()));
    return relation;
  }

  Map<String, ShownTable> behind(Query query) {
    return shapes(query).stream()
        .map(Planner.Relation::name)
        .filter(byRelation::containsKey)
        .collect(toMap(name -> name, byRelation::get));
  }

  List<Flow> flows(Query query) {
    return context
        .lake()
        .planner()
        .flows(
            query.sql(),
            query.columns().size(),
            shapes(query),
            context.timeZone(),
            context.cancellation());
  }

  private List<Planner.Relation> shapes(Query query) {
    return graph.shapesBehind(query.sql(), byRelation::containsKey);
  }
}
