package dev.tarn.pipeline.mirror;

import static dev.tarn.common.SqlType.Simple.BIGINT;
import static dev.tarn.common.SqlType.Simple.INTEGER;
import static dev.tarn.common.SqlType.Simple.INTERVAL;
import static dev.tarn.common.SqlType.Simple.TEXT;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.pipeline.Pipeline;
import dev.tarn.common.TarnException;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.system.declare.Declaration;
import dev.tarn.engine.system.inventory.Inventory;
import dev.tarn.engine.system.inventory.SchemaName;
import dev.tarn.pipeline.define.Definitions;
import dev.tarn.pipeline.define.Standing;
import dev.tarn.pipeline.mirror.source.Source;
import dev.tarn.pipeline.mirror.state.MirrorSpec;
import dev.tarn.pipeline.mirror.state.MirrorState;
import dev.tarn.pipeline.mirror.state.MirroredTable;
import dev.tarn.pipeline.mirror.state.SourceName;
import dev.tarn.pipeline.run.Halt;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** The mirrors that a user owns, and their tables. */
final class MirrorRelations {
  private MirrorRelations() {}

  private record Shown(
      Context context,
      Standing standing,
      MirrorSpec spec,
      MirrorState state,
      List<MirroredTable> tables) {
    Pipeline mirror() {
      return standing.pipeline();
    }

    /** A mirror that runs is {@code copying} until all its tables are there. */
    String phase() {
      boolean copying = tables.stream().anyMatch(MirroredTable::isLacking);
      return copying && standing.state().equals("running") ? "copying" : standing.state();
    }

    Optional<Duration> lag() {
      return state
          .mark()
          .map(
              mark ->
                  mark.delay()
                      .filter(unused -> standing.state().equals("running") && !state.isHeldUp())
                      .orElseGet(() -> Duration.between(mark.asOf(), context.statementStart())));
    }

    /**
     * It matters most while the mirror does not run, so the source is asked, and may not answer.
     */
    Optional<Long> retainedBytes() {
      try (Source source = MirrorSources.open(context, mirror())) {
        return state
            .mark()
            .flatMap(mark -> source.retainedBytes(mark.position()).stream().boxed().findAny());
      } catch (TarnException | Halt unknown) {
        return Optional.empty();
      }
    }

    Optional<Entry> known(long id) {
      return context
          .transaction()
          .namespace()
          .live(new ObjectId(id))
          .filter(context.rights()::mayKnow);
    }
  }

  private record ShownTable(
      String mirror,
      SourceName source,
      Optional<String> schema,
      Optional<String> table,
      String state,
      Optional<String> reason) {}

  static List<Declaration<?, ?>> all() {
    return List.of(mirrors(), tables());
  }

  private static Declaration<?, ?> mirrors() {
    return Standing.columns(
        Declaration.of(SchemaName.SYS, "mirrors", 15220, MirrorRelations::shown)
            .column("name", TEXT, shown -> shown.mirror().name())
            .column("state", TEXT, Shown::phase)
            .lazy("lag", INTERVAL, (lake, shown) -> shown.lag().map(MirrorRelations::interval))
            .lazy("retained_bytes", BIGINT, (lake, shown) -> shown.retainedBytes())
            .column("catalog_name", TEXT, shown -> shown.spec().catalog())
            .column("source_schema", TEXT, shown -> shown.spec().wholeSchema())
            .column(
                "schema_name", TEXT, shown -> shown.known(shown.spec().target()).map(Entry::name))
            .column(
                "history_schema",
                TEXT,
                shown -> shown.spec().history().flatMap(shown::known).map(Entry::name))
            .lazy("target_lag", INTERVAL, (lake, shown) -> interval(shown.spec().lag()))
            .column("tables", INTEGER, shown -> shown.tables().size())
            .column("tables_left_out", INTEGER, shown -> shown.state().leftOut().size())
            .column("slot_name", TEXT, shown -> MirrorSpec.nameOf(shown.mirror()).unique())
            .column(
                "source_position",
                BIGINT,
                shown -> shown.state().mark().map(mark -> mark.position().order())),
        Shown::standing);
  }

  private static Declaration<?, ?> tables() {
    return Declaration.of(
            SchemaName.SYS,
            "mirror_tables",
            15221,
            lake -> shown(lake).flatMap(MirrorRelations::tablesOf))
        .column("mirror_name", TEXT, ShownTable::mirror)
        .column("source_schema", TEXT, table -> table.source().schema())
        .column("source_table", TEXT, table -> table.source().name())
        .column("schema_name", TEXT, ShownTable::schema)
        .column("table_name", TEXT, ShownTable::table)
        .column("state", TEXT, ShownTable::state)
        .column("reason", TEXT, ShownTable::reason);
  }

  private static Stream<Shown> shown(Inventory lake) {
    Context context = lake.context();
    return Standing.of(context, new Definitions(context, Pipeline.Kind.MIRROR).owned())
        .map(
            standing -> {
              MirrorState state = MirrorState.of(context.lake().catalog(), standing.pipeline());
              return new Shown(
                  context, standing, MirrorSpec.of(standing.pipeline()), state, state.tables());
            });
  }

  private static Stream<ShownTable> tablesOf(Shown shown) {
    String mirror = shown.mirror().name();
    return Stream.concat(
        shown.tables().stream()
            .map(
                table -> {
                  Optional<Entry> entry = shown.known(table.table());
                  return new ShownTable(
                      mirror,
                      SourceName.of(table.shape()),
                      entry.map(shown.context().names()::schemaOf),
                      entry.map(Entry::name),
                      table.phase().name().toLowerCase(Locale.ROOT),
                      table.reason());
                }),
        shown.state().leftOut().stream()
            .map(
                table ->
                    new ShownTable(
                        mirror,
                        table.table(),
                        Optional.empty(),
                        Optional.empty(),
                        "left out",
                        Optional.of(table.reason()))));
  }

  private static String interval(Duration length) {
    return Math.max(0, length.toMillis()) + " milliseconds";
  }
}
