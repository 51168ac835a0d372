package dev.tarn.pipeline.stream;

import static dev.tarn.common.SqlType.Simple.BIGINT;
import static dev.tarn.common.SqlType.Simple.BOOLEAN;
import static dev.tarn.common.SqlType.Simple.TEXT;
import static dev.tarn.common.SqlType.Simple.TIMESTAMPTZ;

import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Namespace;
import dev.tarn.catalog.Ref;
import dev.tarn.catalog.pipeline.Pipeline;
import dev.tarn.catalog.pipeline.StreamOffsets;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.grants.GrantListing;
import dev.tarn.engine.query.Versions;
import dev.tarn.engine.system.declare.Declaration;
import dev.tarn.engine.system.inventory.Inventory;
import dev.tarn.engine.system.inventory.SchemaName;
import dev.tarn.pipeline.define.Definitions;
import java.util.Optional;
import java.util.stream.Stream;

/** {@code sys.streams}: the user's streams, as they stand on main. */
final class StreamRelation {
  private StreamRelation() {}

  private record Row(
      Pipeline stream,
      StreamSpec spec,
      Optional<String> schema,
      Optional<String> tableSchema,
      Optional<String> table,
      Optional<StreamOffsets.Offset> offset,
      Optional<String> error) {
    Optional<Boolean> hasData() {
      return offset.filter(unused -> error.isEmpty()).map(known -> known.start().isPresent());
    }
  }

  static Declaration<?, ?> declaration() {
    return Declaration.of(SchemaName.SYS, "streams", 15260, StreamRelation::rows)
        .column("schema_name", TEXT, Row::schema)
        .column("name", TEXT, row -> row.stream().shownName())
        .column("table_schema", TEXT, Row::tableSchema)
        .column("table_name", TEXT, Row::table)
        .column("state", TEXT, row -> row.error().isPresent() ? "stale" : "ready")
        .column("has_data", BOOLEAN, Row::hasData)
        .column(
            "commit_id", BIGINT, row -> row.offset().map(offset -> offset.hold().commit().value()))
        .column(
            "kept_until", TIMESTAMPTZ, row -> row.offset().flatMap(offset -> offset.hold().until()))
        .column("retention_seconds", BIGINT, row -> row.spec().retention().toSeconds())
        .lookedUp(
            "owner",
            TEXT,
            (lake, row) ->
                GrantListing.nameOf(
                    lake.context().rules(),
                    lake.context().rules().acl(row.stream().securable()).owner()))
        .column("error", TEXT, Row::error)
        .column("created_at", TIMESTAMPTZ, row -> row.stream().createdAt());
  }

  private static Stream<Row> rows(Inventory lake) {
    Context context = lake.context();
    CatalogSnapshot main = Versions.named(context, Ref.MAIN);
    return new Definitions(context, Pipeline.Kind.STREAM)
        .owned().stream().map(stream -> row(context, main, StreamFeed.of(stream)));
  }

  private static Row row(Context context, CatalogSnapshot main, StreamFeed feed) {
    boolean here = context.transaction().ref().name().equals(Ref.MAIN);
    Namespace objects = here ? context.transaction().namespace() : main;
    Optional<Entry> table = objects.entry(feed.spec().table());
    Optional<StreamOffsets.Offset> offset =
        new StreamOffsets(context.lake().catalog()).at(feed.stream().id(), main.commit());
    Optional<String> error = Optional.empty();
    try {
      feed.current(table, here ? context.transaction()::table : context.lake().warehouse()::table);
      offset
          .filter(
              known -> known.start().isPresent() && known.hold().hasLapsed() && !known.overtaken())
          .ifPresent(lapsed -> feed.startOf(context, lapsed, main));
    } catch (TarnException stale) {
      if (stale.code() != ErrorCode.WRONG_STATE) {
        throw stale;
      }
      error = Optional.of(stale.getMessage() + ". " + stale.hint().orElse(""));
    }
    Optional<Entry> known = table.filter(context.rights()::mayKnow);
    return new Row(
        feed.stream(),
        feed.spec(),
        objects.entry(feed.spec().schema()).map(Entry::name),
        known.flatMap(entry -> objects.entry(entry.parent())).map(Entry::name),
        known.map(Entry::name),
        offset.filter(unused -> known.isPresent()),
        error);
  }
}
