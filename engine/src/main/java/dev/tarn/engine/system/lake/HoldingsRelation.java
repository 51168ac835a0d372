package dev.tarn.engine.system.lake;

import static dev.tarn.common.SqlType.Simple.BIGINT;
import static dev.tarn.common.SqlType.Simple.BOOLEAN;
import static dev.tarn.common.SqlType.Simple.TEXT;
import static dev.tarn.engine.system.inventory.SchemaName.SYS;
import static java.util.stream.Collectors.toMap;

import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.access.Privilege;
import dev.tarn.catalog.pipeline.Pipeline;
import dev.tarn.catalog.pipeline.PipelineId;
import dev.tarn.catalog.retention.Timeline;
import dev.tarn.engine.govern.Restriction;
import dev.tarn.engine.system.declare.Declaration;
import dev.tarn.engine.system.inventory.Inventory;
import dev.tarn.table.cleanup.Holdings;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** {@code sys.storage}: what each table holds, and what keeps the rest of its files. */
public final class HoldingsRelation {
  private HoldingsRelation() {}

  /**
   * A table, as the session's branch has it or last had it; or else as some other branch does.
   *
   * @param here whether it has ever been on the session's branch
   */
  private record Subject(
      Inventory lake,
      Holdings holdings,
      Timeline timeline,
      Entry entry,
      Optional<Entry> schema,
      boolean here) {
    List<Row> rows() {
      return holdings
          .of(timeline, Optional.of(entry).filter(table -> here && table.live()))
          .stream()
          .filter(this::mayShow)
          .map(share -> new Row(this, share))
          .toList();
    }

    /** Sizes tell of rows, and the past may be that of any branch. */
    private boolean mayShow(Holdings.Share share) {
      return share.holder().equals(Holdings.CURRENT)
          || lake.rights().mayUseEveryBranch()
          || share
              .holder()
              .name()
              .flatMap(lake.context().lake().catalog().refs()::find)
              .filter(ref -> lake.rights().holds(Privilege.USAGE, ref))
              .isPresent();
    }

    /** What another branch has made of a table's name is only for those who may use them all. */
    boolean isKnown() {
      return Restriction.seesAll(lake.rights(), entry)
          && (here || lake.rights().mayUseEveryBranch());
    }
  }

  private record Row(Subject subject, Holdings.Share share) {
    /** A pipeline is named only to its owner. */
    Optional<String> holder() {
      Inventory lake = subject.lake();
      Optional<String> name = share.holder().name();
      if (Stream.of(Pipeline.Kind.values())
          .noneMatch(kind -> kind.noun().equals(share.holder().kind()))) {
        return name;
      }
      return name.flatMap(
              id -> lake.context().rules().find(Pipeline.BOOK, new PipelineId(Long.parseLong(id))))
          .filter(pipeline -> lake.rights().owns(pipeline.securable()))
          .flatMap(
              pipeline ->
                  pipeline.securable().object().isPresent()
                      ? lake.context()
                          .transaction()
                          .snapshot()
                          .entry(pipeline.securable().object().get())
                          .map(Entry::name)
                      : Optional.of(pipeline.shownName()));
    }
  }

  public static List<Declaration<?, ?>> all() {
    return List.of(
        Declaration.nested(SYS, "storage", 15030, HoldingsRelation::subjects, Subject::rows)
            .key("schema_name", TEXT, subject -> subject.schema().map(Entry::name).orElse(""))
            .key("table_name", TEXT, subject -> subject.entry().name())
            .key("table_id", BIGINT, subject -> subject.entry().id().value())
            .column("dropped", BOOLEAN, row -> row.subject().entry().dropped())
            .column("held_by", TEXT, row -> row.share().holder().kind())
            .column("holder", TEXT, Row::holder)
            .column("files", BIGINT, row -> row.share().files().files())
            .column("size_bytes", BIGINT, row -> row.share().files().bytes())
            .column("metadata_files", BIGINT, row -> row.share().metadata().files())
            .column("metadata_bytes", BIGINT, row -> row.share().metadata().bytes())
            .column("tail_rows", BIGINT, row -> row.share().tailRows())
            .column("tail_bytes", BIGINT, row -> row.share().tailBytes()));
  }

  private static Stream<Subject> subjects(Inventory lake) {
    CatalogSnapshot snapshot = lake.context().transaction().snapshot();
    Holdings holdings =
        new Holdings(lake.context().lake().warehouse(), lake.context().cancellation());
    List<Timeline> all = lake.context().lake().catalog().retention().timelines();
    Map<ObjectId, Entry> latest = all.stream().collect(toMap(Timeline::object, Timeline::latest));
    Map<ObjectId, Entry> live = snapshot.all().stream().collect(toMap(Entry::id, entry -> entry));
    Function<ObjectId, Optional<Entry>> here =
        id -> Optional.ofNullable(live.get(id)).or(() -> snapshot.entry(id));
    return all.stream()
        .filter(timeline -> timeline.latest().kind() == Entry.Kind.TABLE)
        .map(
            timeline -> {
              Optional<Entry> own = here.apply(timeline.object());
              Entry entry = own.orElseGet(timeline::latest);
              Optional<Entry> schema =
                  here.apply(entry.parent())
                      .or(() -> Optional.ofNullable(latest.get(entry.parent())));
              return new Subject(lake, holdings, timeline, entry, schema, own.isPresent());
            })
        .filter(Subject::isKnown);
  }
}
