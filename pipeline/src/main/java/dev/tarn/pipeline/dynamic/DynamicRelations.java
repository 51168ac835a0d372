package dev.tarn.pipeline.dynamic;

import static dev.tarn.common.SqlType.Simple.BIGINT;
import static dev.tarn.common.SqlType.Simple.INTERVAL;
import static dev.tarn.common.SqlType.Simple.TEXT;
import static dev.tarn.common.SqlType.Simple.TIMESTAMPTZ;
import static dev.tarn.engine.system.inventory.SchemaName.SYS;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.Effect;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Namespace;
import dev.tarn.catalog.Ref;
import dev.tarn.catalog.compute.Placements;
import dev.tarn.catalog.pipeline.Pipeline;
import dev.tarn.catalog.pipeline.PipelineStore;
import dev.tarn.catalog.pipeline.RefreshRecord;
import dev.tarn.common.TarnException;
import dev.tarn.engine.compute.SparkScript;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.system.declare.Declaration;
import dev.tarn.engine.system.inventory.Inventory;
import dev.tarn.pipeline.define.Definitions;
import dev.tarn.pipeline.define.Standing;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * {@code sys.dynamic_tables} and {@code sys.refreshes}, which show a user the tables that they own.
 */
final class DynamicRelations {

  private DynamicRelations() {}

  private record Shown(
      Context context, Standing standing, Definition definition, String schema, String name) {
    PipelineStore store() {
      return context.lake().catalog().pipelines();
    }

    Optional<Position> position() {
      return Position.of(store(), standing.pipeline().id()).map(Position.Stored::position);
    }
  }

  static List<Declaration<?, ?>> all() {
    Declaration<Shown, Shown> tables =
        Declaration.of(SYS, "dynamic_tables", 15280, DynamicRelations::owned)
            .key("schema_name", TEXT, Shown::schema)
            .key("name", TEXT, Shown::name)
            .column("state", TEXT, table -> table.standing().state())
            .column("target_lag", TEXT, table -> table.definition().lag().text())
            .lazy("lag", INTERVAL, (lake, table) -> lag(table).toMillis() + " milliseconds")
            .column("refresh_mode", TEXT, table -> table.definition().mode().label())
            .lazy("source_commit", BIGINT, (lake, table) -> table.position().map(Position::commit))
            .column(
                "query",
                TEXT,
                table ->
                    table.definition().sparkSchema().isPresent()
                        ? SparkScript.shown(table.definition().sql())
                        : table.definition().sql())
            .column("time_zone", TEXT, table -> table.definition().timeZone())
            .column(
                "compute",
                TEXT,
                table ->
                    table
                        .context()
                        .rules()
                        .find(Placements.BOOK, table.standing().pipeline().id()));
    return List.of(
        Standing.columns(tables, Shown::standing),
        Declaration.nested(
                SYS,
                "refreshes",
                15281,
                DynamicRelations::owned,
                table -> RefreshRecord.of(table.store(), table.standing().pipeline().id()))
            .key("schema_name", TEXT, Shown::schema)
            .key("table_name", TEXT, Shown::name)
            .column(
                "mode",
                TEXT,
                row -> row.refresh().mode().map(mode -> mode.name().toLowerCase(Locale.ROOT)))
            .column("reason", TEXT, row -> row.refresh().reason())
            .column("started_at", TIMESTAMPTZ, row -> row.refresh().startedAt())
            .column("duration_ms", BIGINT, row -> row.refresh().duration().toMillis())
            .column("rows_inserted", BIGINT, row -> row.refresh().rowsInserted())
            .column("rows_deleted", BIGINT, row -> row.refresh().rowsDeleted())
            .column("source_commit", BIGINT, row -> row.refresh().source().value())
            .column("commit_id", BIGINT, row -> row.commit().map(CommitId::value))
            .column("error", TEXT, row -> row.refresh().error()));
  }

  private static Stream<Shown> owned(Inventory lake) {
    Context context = lake.context();
    Namespace objects = context.transaction().namespace();
    return Standing.of(context, new Definitions(context, Pipeline.Kind.DYNAMIC_TABLE).owned())
        .flatMap(
            standing ->
                objects.live(Definition.tableOf(standing.pipeline())).stream()
                    .map(
                        table ->
                            new Shown(
                                context,
                                standing,
                                Definition.of(standing.pipeline()),
                                context.names().schemaOf(table),
                                table.name())));
  }

  /** The age of the oldest change that has not reached it, through other dynamic tables too. */
  private static Duration lag(Shown table) {
    Catalog catalog = table.context().lake().catalog();
    CatalogSnapshot head = catalog.at(catalog.refs().find(Ref.MAIN).orElseThrow().commit());
    Inputs inputs = Inputs.at(table.context().lake().warehouse(), head);
    Pipeline own = table.standing().pipeline();
    Instant now = table.context().lake().clock().instant();
    try {
      return Stream.concat(
              Stream.of(own),
              inputs
                  .upstream(
                      table.context().rules(),
                      table.definition(),
                      Optional.of(Definition.tableOf(own)))
                  .stream())
          .flatMap(each -> oldestUnread(catalog, head, inputs, each).stream())
          .min(Comparator.naturalOrder())
          .map(oldest -> Duration.between(oldest, now))
          .orElse(Duration.ZERO);
    } catch (TarnException unfit) {
      // A view has come to lead in a circle, or out of Tarn. The table's error says so.
      return Duration.between(table.position().map(Position::time).orElse(now), now);
    }
  }

  private static Optional<Instant> oldestUnread(
      Catalog catalog, CatalogSnapshot head, Inputs inputs, Pipeline pipeline) {
    Optional<Position> position =
        Position.of(catalog.pipelines(), pipeline.id()).map(Position.Stored::position);
    if (position.isEmpty() || position.get().due().isPresent()) {
      return position.map(Position::time);
    }
    SortedSet<Instant> firsts = new TreeSet<>();
    for (Entry input : inputs.of(Definition.of(pipeline))) {
      head.revisions(input.id())
          .forEachAfter(
              new CommitId(position.get().versionOf(input.id())),
              revision -> {
                Instant time = revision.commit().committedAt();
                if (revision.effect() != Effect.MOVED
                    && (firsts.isEmpty() || time.isBefore(firsts.first()))) {
                  firsts.add(time);
                }
              });
    }
    return firsts.stream().findFirst();
  }
}
