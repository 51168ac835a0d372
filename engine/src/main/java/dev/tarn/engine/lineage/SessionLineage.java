package dev.tarn.engine.lineage;

import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.Attachment;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Namespace;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.lineage.Derivation;
import dev.tarn.catalog.lineage.LineageStore;
import dev.tarn.catalog.lineage.LineageWriter;
import dev.tarn.table.Table;
import dev.tarn.table.Transaction;
import dev.tarn.table.Warehouse;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * The lineage that a session has not yet committed, and that of its temporary tables. It is
 * immutable, so a savepoint is a reference to it.
 */
public final class SessionLineage {
  public static final SessionLineage NONE = new SessionLineage(List.of(), Map.of());

  private final List<Derivation> pending;
  private final Map<ObjectId, Contents> temporary;

  /**
   * What went into a temporary table. No other session can name it, so lineage passes through it.
   *
   * @param tables the stored tables that were read to fill it
   * @param columns by field id
   * @param pivoted the labels of the values that a PIVOT made column names of on their way
   */
  record Contents(
      String generation,
      Set<ObjectId> tables,
      Map<Integer, Set<Source>> columns,
      Set<String> pivoted) {
    Contents plus(
        Set<ObjectId> moreTables, Map<Integer, Set<Source>> moreColumns, Set<String> morePivoted) {
      Map<Integer, Set<Source>> both = new HashMap<>(columns);
      moreColumns.forEach((field, sources) -> both.merge(field, sources, SessionLineage::union));
      return new Contents(
          generation, union(tables, moreTables), Map.copyOf(both), union(pivoted, morePivoted));
    }

    Contents changing(UnaryOperator<Source> change) {
      Map<Integer, Set<Source>> changed = new HashMap<>(columns);
      changed.replaceAll((field, sources) -> sources.stream().map(change).collect(toSet()));
      return new Contents(generation, tables, Map.copyOf(changed), pivoted);
    }
  }

  private SessionLineage(List<Derivation> pending, Map<ObjectId, Contents> temporary) {
    this.pending = pending;
    this.temporary = temporary;
  }

  Contents contentsOf(Table table) {
    String generation = Generations.of(table);
    return Optional.ofNullable(temporary.get(table.entry().id()))
        .filter(contents -> contents.generation().equals(generation))
        .orElseGet(() -> new Contents(generation, Set.of(), Map.of(), Set.of()));
  }

  SessionLineage with(ObjectId table, Contents contents) {
    Map<ObjectId, Contents> next = new HashMap<>(temporary);
    next.put(table, contents);
    return new SessionLineage(pending, next);
  }

  List<Derivation> pending() {
    return pending;
  }

  /** What temporary tables hold of these columns now bears these labels too. */
  public SessionLineage labelling(Set<Descendants.Field> fields, Set<String> labels) {
    UnaryOperator<Source> labelled =
        source ->
            fields.contains(new Descendants.Field(source.table(), source.column()))
                ? new Source(
                    source.table(),
                    source.column(),
                    union(source.labels(), labels),
                    union(source.enclosing(), labels),
                    source.masked())
                : source;
    Map<ObjectId, Contents> next = new HashMap<>(temporary);
    next.replaceAll((table, contents) -> contents.changing(labelled));
    return new SessionLineage(pending, next);
  }

  /** A long transaction of like statements holds each derivation once. */
  SessionLineage with(Derivation derivation) {
    Stream<Derivation> kept =
        pending.stream()
            .filter(
                earlier ->
                    !earlier.target().equals(derivation.target())
                        || (earlier.generation().equals(derivation.generation())
                            && !derivation.replaces()
                            && !earlier.equals(derivation)));
    return new SessionLineage(Stream.concat(kept, Stream.of(derivation)).toList(), temporary);
  }

  /**
   * Commits the transaction with this lineage attached, and returns what the session keeps.
   *
   * @param commit commits it with these attachments
   */
  public SessionLineage commit(
      Warehouse warehouse,
      Transaction work,
      List<Attachment> others,
      Consumer<List<Attachment>> commit) {
    Optional<LineageWriter> writer;
    try {
      writer = writer(warehouse, work);
    } catch (RuntimeException failure) {
      work.rollback();
      throw failure;
    }
    Map<ObjectId, Contents> kept = new HashMap<>(temporary);
    if (!kept.isEmpty()) {
      kept.keySet().retainAll(work.temporaryObjects().stream().map(Entry::id).collect(toSet()));
    }
    commit.accept(Stream.concat(others.stream(), writer.stream()).toList());
    writer.ifPresent(
        written ->
            written
                .commit()
                .map(
                    id ->
                        new LineageStore.Committed(
                            id, work.ref().name(), written.time(), written.derivations()))
                .ifPresent(warehouse.catalog().lineage()::announce));
    return new SessionLineage(List.of(), kept);
  }

  private Optional<LineageWriter> writer(Warehouse warehouse, Transaction work) {
    if (pending.isEmpty() || !work.hasChanges()) {
      return Optional.empty();
    }
    Namespace objects = work.namespace();
    List<Derivation> lasting =
        pending.stream()
            .filter(derivation -> objects.live(derivation.target()).isPresent())
            .toList();
    return lasting.isEmpty()
        ? Optional.empty()
        : Optional.of(Generations.writer(warehouse, work.ref(), lasting));
  }

  private static <T> Set<T> union(Set<T> one, Set<T> other) {
    return Stream.concat(one.stream(), other.stream()).collect(toSet());
  }
}
