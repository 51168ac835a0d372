package dev.tarn.table.merge;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Namespace;
import dev.tarn.catalog.ObjectId;
import dev.tarn.common.Column;
import dev.tarn.table.View;
import dev.tarn.table.merge.MergeConflict.Kind;
import dev.tarn.table.schema.ThreeWay;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import org.apache.iceberg.Schema;

/** Finds where objects that merge well one by one would not fit together. */
final class Structure {
  private static final String OTHER = MergeConflict.OTHER;

  private final ThreeWay<Side> sides;
  private final Map<ObjectId, Step> steps = new LinkedHashMap<>();
  private final Set<MergeConflict> conflicts = new LinkedHashSet<>();

  private Structure(ThreeWay<Side> sides, List<Step> all) {
    this.sides = sides;
    all.forEach(step -> steps.put(step.after().id(), step));
  }

  static List<MergeConflict> conflicts(ThreeWay<Side> sides, List<Step> steps) {
    Structure structure = new Structure(sides, steps);
    structure.checkNames();
    steps.forEach(structure::checkNeeds);
    return List.copyOf(structure.conflicts);
  }

  private Namespace target() {
    return sides.target().objects();
  }

  private Optional<Entry> merged(ObjectId id) {
    return Optional.ofNullable(steps.get(id))
        .map(Step::after)
        .or(() -> target().entry(id))
        .filter(Entry::live);
  }

  private View viewOf(Entry entry) {
    return Optional.ofNullable(steps.get(entry.id()))
        .flatMap(step -> step.edit().view())
        .orElseGet(() -> sides.target().views().apply(entry));
  }

  private void checkNames() {
    Map<List<Object>, Entry> taken = new HashMap<>();
    for (Step step : steps.values()) {
      Entry entry = step.after();
      if (entry.live()) {
        Optional.ofNullable(taken.putIfAbsent(List.of(entry.parent(), entry.name()), entry))
            .or(
                () ->
                    target()
                        .find(entry.parent(), entry.name())
                        .filter(holder -> !steps.containsKey(holder.id())))
            .ifPresent(
                holder ->
                    conflicts.add(
                        MergeConflict.of(
                            entry,
                            Kind.NAME,
                            "the target has another "
                                + holder.kind().noun()
                                + " of this name; rename or drop one of the two")));
      }
    }
  }

  private void checkNeeds(Step step) {
    Entry entry = step.after();
    if (entry.kind() == Entry.Kind.SCHEMA) {
      for (Entry child : entry.dropped() ? target().children(entry.id()) : List.<Entry>of()) {
        merged(child.id()).ifPresent(this::checkSchema);
      }
      return;
    } else if (entry.live()) {
      checkSchema(entry);
    }
    if (entry.live() && step.edit().view().isPresent()) {
      checkView(entry);
    }
    if (entry.dropped() || step.content().compareTo(Step.Content.ROWS) > 0) {
      target()
          .dependents(entry.id())
          .forEach(reader -> merged(reader.id()).ifPresent(this::checkView));
    }
  }

  private void checkSchema(Entry entry) {
    if (merged(entry.parent()).isEmpty()) {
      conflict(
          entry,
          "it lies in " + OTHER + ", which one side lacks; move it, or bring that back",
          entry.parent());
    }
  }

  private void checkView(Entry entry) {
    View view = viewOf(entry);
    for (View.Binding binding : view.relations().values()) {
      Optional<Entry> read = merged(binding.object());
      if (read.isEmpty()) {
        conflict(
            entry,
            "it reads " + OTHER + ", which one side lacks; drop the view, or bring that back",
            binding.object());
      } else if (binding.missing(columnsOf(read.get())).isPresent()) {
        conflict(
            entry,
            "it uses a column of " + OTHER + " that one side lacks; drop or replace the view",
            binding.object());
      }
    }
    if (reads(entry, entry.id(), new HashSet<>())) {
      conflicts.add(
          MergeConflict.of(
              entry,
              Kind.DEPENDENCY,
              "with the changes of both sides it would read itself; replace it on one"));
    }
  }

  /** A table has its columns by field id, and a view by name. */
  private BiPredicate<Integer, String> columnsOf(Entry relation) {
    if (relation.kind() == Entry.Kind.VIEW) {
      List<Column> columns = viewOf(relation).columns();
      return (place, name) -> columns.stream().anyMatch(column -> column.name().equals(name));
    }
    Schema schema =
        Optional.ofNullable(steps.get(relation.id()))
            .flatMap(step -> step.edit().columns())
            .orElseGet(() -> sides.target().tables().apply(relation).metadata().schema());
    return (id, name) -> schema.findField(id) != null;
  }

  private boolean reads(Entry view, ObjectId wanted, Set<ObjectId> seen) {
    return viewOf(view).reads().stream()
        .filter(seen::add)
        .flatMap(id -> merged(id).stream())
        .anyMatch(
            read ->
                read.id().equals(wanted)
                    || (read.kind() == Entry.Kind.VIEW && reads(read, wanted, seen)));
  }

  private void conflict(Entry entry, String what, ObjectId other) {
    conflicts.add(
        MergeConflict.of(entry, Kind.DEPENDENCY, what)
            .with(
                target()
                    .entry(other)
                    .or(() -> sides.source().objects().entry(other))
                    .orElseThrow()));
  }
}
