package dev.tarn.pipeline.dynamic;

import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.pipeline.Progress;
import dev.tarn.catalog.pipeline.RefreshRecord;
import dev.tarn.catalog.retention.Hold;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.compute.Computes;
import dev.tarn.engine.compute.SparkJob;
import dev.tarn.engine.compute.SparkQuery;
import dev.tarn.engine.context.Context;
import dev.tarn.table.Transaction;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** As {@link Refresh}, for a table on a compute, which is always computed in full. */
record SparkRefresh(Context context, Definition definition, Entry table, Vantage vantage) {
  /** What a new table's query gives and reads, by Spark's own analysis. */
  static CreateDynamicTable.Bound bind(
      Context context, String compute, String sql, ObjectId schema, TargetLag lag) {
    Transaction transaction = context.transaction();
    if (context.session().hasChanges()) {
      throw new TarnException(
              ErrorCode.ACTIVE_TRANSACTION,
              "a dynamic table on a compute cannot be made after other changes of a transaction")
          .withHint("Spark sees only what is committed. COMMIT first.");
    }
    String searched = SparkJob.defaultSchema(context);
    String query = SparkQuery.single(sql);
    SparkQuery.Shape shape =
        new SparkQuery(context, Computes.usable(context, compute), query, searched)
            .shape(transaction.namespace().live(schema).orElseThrow());
    List<Definition.Relation> relations =
        shape.loaded().stream()
            .flatMap(id -> transaction.namespace().live(id).stream())
            .map(
                entry -> {
                  String place = context.names().schemaOf(entry);
                  return new Definition.Relation(
                      List.of(place, entry.name()),
                      entry.id().value(),
                      place,
                      List.of(),
                      List.of(),
                      List.of());
                })
            .toList();
    return new CreateDynamicTable.Bound(
        new Definition(
            query,
            relations,
            context.settings().get("TimeZone"),
            lag,
            Definition.RefreshMode.AUTO,
            Optional.of(searched)),
        shape.columns());
  }

  Advance run(Progress progress, List<Entry> inputs) {
    context.requireWritable(Refresh.TAG, table.parent());
    long before = context.transaction().table(table).rowCount();
    SparkQuery.Filled filled =
        new SparkQuery(
                context,
                Computes.of(context, progress.pipeline()),
                definition.sql(),
                definition.sparkSchema().orElseThrow())
            .fill(table, vantage.snapshot(), vantage.apart(), Refresh.TAG);
    requireAmong(filled.reads().loaded(), inputs);
    Set<ObjectId> byRules = filled.reads().byRules();
    List<ObjectId> read = Stream.concat(inputs.stream().map(Entry::id), byRules.stream()).toList();
    Position position =
        new Position(
            vantage.commit().value(),
            vantage.time(),
            vantage.commitsApart(),
            byRules.stream().map(ObjectId::value).sorted().toList(),
            Fingerprint.of(context.lake(), context.rights(), vantage, read),
            Optional.empty(),
            filled.unsteadiness().map(why -> "the query " + why));
    return new Advance(
        position.in(progress),
        new Hold(
            progress.pipeline(),
            Refresh.tablesAmong(read, vantage),
            vantage.commit(),
            Hold.USUAL_KEEP),
        Optional.of(
            new RefreshRecord(
                progress.pipeline(),
                context.statementStart(),
                Duration.between(context.statementStart(), context.lake().clock().instant()),
                Optional.of(RefreshRecord.Mode.FULL),
                Optional.of("it runs on a compute"),
                vantage.commit(),
                filled.rows(),
                before,
                Optional.empty())));
  }

  /** Spark goes by names, and a change of any other table would start no refresh. */
  private void requireAmong(Set<ObjectId> loaded, List<Entry> inputs) {
    Set<ObjectId> known = inputs.stream().map(Entry::id).collect(toSet());
    loaded.stream()
        .filter(id -> !id.equals(table.id()) && !known.contains(id))
        .flatMap(id -> vantage.snapshot().live(id).stream())
        .findAny()
        .ifPresent(
            other -> {
              throw new TarnException(
                      ErrorCode.INVALID_OBJECT_DEFINITION,
                      "the query now reads \"%s\", which is not the %s that it read when it was made",
                      other.name(),
                      other.kind().noun())
                  .withHint("Define it again with CREATE OR REPLACE DYNAMIC TABLE.");
            });
  }
}
