package dev.tarn.engine.compute;

import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.engine.Lake;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.lineage.Report;
import dev.tarn.federation.spark.SparkPlan;
import dev.tarn.table.SchemaNames;
import dev.tarn.table.Table;
import dev.tarn.table.schema.TableColumn;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Gives the transaction that takes in a job's rows their lineage and their labels. Where Spark's
 * plan does not show what went into a column, all that was read may have.
 *
 * @param sources the tables that the job has loaded, by their names in Spark's plans
 */
record JobLineage(Context context, String compute, Map<List<String>, Set<Table>> sources) {
  /** {@code standIns} gives, for each copy of a stream, the table whose changes it holds. */
  static JobLineage of(Context context, SparkJob job, Map<ObjectId, Entry> standIns) {
    CatalogSnapshot head = job.head();
    Map<List<String>, Set<Table>> sources = new HashMap<>();
    Set<ObjectId> written = job.writes().stream().map(JobWrite::table).collect(toSet());
    Set<List<String>> untraced = new HashSet<>();
    for (ObjectId id : job.reads().loaded()) {
      head.entry(id)
          .filter(entry -> entry.kind() == Entry.Kind.TABLE)
          .ifPresent(
              entry -> {
                List<String> name = new ArrayList<>(List.of(Lake.DATABASE));
                name.addAll(SchemaNames.levels(head.entry(entry.parent()).orElseThrow().name()));
                name.add(entry.name());
                if (entry.dropped() && written.contains(id)) {
                  untraced.add(name);
                  if (context.transaction().snapshot().live(id).isEmpty()) {
                    return;
                  }
                }
                sources
                    .computeIfAbsent(name, unused -> new HashSet<>())
                    .add(context.lake().warehouse().table(standIns.getOrDefault(id, entry)));
              });
    }
    // A table that was filled and dropped passes nothing on, so its name counts as unknown.
    for (List<String> name : untraced) {
      Optional.ofNullable(sources.remove(name))
          .ifPresent(
              tables ->
                  sources.computeIfAbsent(List.of(), unused -> new HashSet<>()).addAll(tables));
    }
    return new JobLineage(context, job.computeName(), sources);
  }

  /**
   * Returns what a statement has put into a table.
   *
   * @param target as the transaction has it
   */
  Report report(Table target, SparkPlan plan) {
    // A table that the job has renamed since goes by a name that is no longer known.
    Optional<Set<List<String>>> scanned =
        plan.tables()
            .filter(
                names ->
                    names.stream()
                        .allMatch(
                            name -> name.indexOf(Lake.DATABASE) != 0 || sources.containsKey(name)));
    List<Table> read = scanned.orElse(sources.keySet()).stream().flatMap(this::named).toList();
    List<Report.Link> links = new ArrayList<>();
    for (TableColumn column : target.definition().columns()) {
      scanned
          .flatMap(unused -> plan.originsOf(column.name()))
          .map(
              origins ->
                  origins.stream()
                      .flatMap(
                          origin ->
                              named(origin.table())
                                  .map(
                                      table ->
                                          new Report.Link(column.name(), table, origin.column()))))
          .orElseGet(() -> everything(column, target, read))
          .forEach(links::add);
    }
    return new Report(
        compute,
        context.transaction().ref(),
        target,
        read.stream().map(table -> table.entry().id()).collect(toSet()),
        links);
  }

  private Stream<Table> named(List<String> name) {
    return sources.getOrDefault(name, Set.of()).stream();
  }

  private static Stream<Report.Link> everything(
      TableColumn column, Table target, List<Table> read) {
    return read.stream()
        .filter(table -> !table.entry().id().equals(target.entry().id()))
        .flatMap(
            table ->
                table.definition().columns().stream()
                    .map(from -> new Report.Link(column.name(), table, from.name())));
  }
}
