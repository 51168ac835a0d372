package dev.tarn.pipeline.mirror.postgres;

import dev.tarn.common.Cancellation;
import dev.tarn.pipeline.mirror.source.Feed;
import dev.tarn.pipeline.mirror.source.Followed;
import dev.tarn.pipeline.mirror.source.MirrorName;
import dev.tarn.pipeline.mirror.source.Position;
import dev.tarn.pipeline.mirror.source.Snapshot;
import dev.tarn.pipeline.mirror.source.Source;
import dev.tarn.pipeline.mirror.source.SourceTable;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLong;

/** A PostgreSQL database, in which a mirror keeps a publication and a slot, and alters no table. */
public final class PostgresSource implements Source {
  private final dev.tarn.engine.sources.Source catalog;
  private final MirrorName mirror;
  private final Cancellation cancellation;
  private final Link link;
  private final Relations relations;
  private final Fitness fitness;
  private final Publication publication;
  private final Slot slot;
  private final AtomicLong latestSnapshot = new AtomicLong();

  public PostgresSource(
      dev.tarn.engine.sources.Source catalog, MirrorName mirror, Cancellation cancellation) {
    this.catalog = catalog;
    this.mirror = mirror;
    this.cancellation = cancellation;
    link = Link.brief(catalog, cancellation);
    relations = new Relations(link, mirror.unique());
    fitness = new Fitness(link, catalog.name());
    publication = new Publication(link, mirror.unique());
    slot = new Slot(link, mirror);
  }

  @Override
  public void requireFit() {
    fitness.requireServer(mirror.unique());
  }

  @Override
  public void requireFit(SourceTable table, boolean wholeOldRows) {
    relations
        .now(Relation.oidOf(table))
        .ifPresent(relation -> fitness.requireTable(relation, wholeOldRows));
  }

  @Override
  public List<SourceTable> tables(String schema, List<SourceTable> known) {
    return relations.now(relations.inSchema(schema)).values().stream()
        .map(Relation::table)
        .toList();
  }

  @Override
  public void track(List<SourceTable> tables) {
    Map<Long, Relation> now = relations.now(oids(tables));
    now.values().removeIf(table -> !table.canBeFollowed());
    publication.removeIf(oid -> !now.containsKey(oid));
    publication.add(now.values());
  }

  @Override
  public Position start() {
    slot.drop();
    try (Link patient = Link.patient(catalog, cancellation)) {
      return slot.create(patient);
    }
  }

  @Override
  public Snapshot snapshot(List<SourceTable> tables) {
    Collection<Relation> now = relations.now(oids(tables)).values();
    now.forEach(table -> fitness.requireTable(table, false));
    // A table may be copied again just because it had left the publication.
    publication.add(now);
    Snapshot snapshot = new ExportedSnapshot(catalog, cancellation, mirror.unique(), oids(tables));
    latestSnapshot.set(snapshot.position().order());
    return snapshot;
  }

  private static List<Long> oids(List<SourceTable> tables) {
    return tables.stream().map(Relation::oidOf).toList();
  }

  @Override
  public Feed follow(Position from, List<Followed> tables) {
    return new SlotFeed(catalog, mirror, cancellation, from, tables, latestSnapshot::get);
  }

  @Override
  public OptionalLong retainedBytes(Position stored) {
    return slot.state().filter(state -> !state.lost()).stream()
        .mapToLong(state -> state.end() - state.needed())
        .findAny();
  }

  @Override
  public void remove() {
    slot.drop();
    publication.drop();
  }

  @Override
  public void close() {
    link.close();
  }
}
