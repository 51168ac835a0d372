package dev.tarn.table;

import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Namespace;
import dev.tarn.catalog.ObjectId;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.Schema;

/** Finds the race in which one transaction makes a view use a column that another drops. */
public final class ViewColumns {
  private ViewColumns() {}

  /**
   * Compares what the drafts define with what {@code head} has of the objects that they leave
   * alone.
   */
  static void check(Warehouse warehouse, List<Draft> drafts, Namespace head) {
    Set<ObjectId> own =
        drafts.stream()
            .filter(
                draft ->
                    definedBy(warehouse, draft).isPresent()
                        || draft.entry().dropped()
                        || redefines(draft))
            .map(draft -> draft.entry().id())
            .collect(toSet());
    for (Draft draft : drafts.stream().filter(candidate -> candidate.entry().live()).toList()) {
      for (View view : definedBy(warehouse, draft).stream().toList()) {
        boolean broken =
            view.reads().stream()
                .filter(id -> !own.contains(id))
                .flatMap(id -> head.live(id).stream())
                .anyMatch(
                    read ->
                        read.kind() == Entry.Kind.TABLE
                            && lacksColumn(warehouse.table(read), view));
        if (broken) {
          throw Rebase.conflict(draft.entry(), "dropped a column that it uses");
        }
      }
      for (Entry reader :
          redefines(draft) ? head.dependents(draft.entry().id()) : List.<Entry>of()) {
        if (!own.contains(reader.id())
            && lacksColumn(draft.table().orElseThrow(), warehouse.view(reader))) {
          throw Rebase.conflict(
              draft.entry(), "made view \"" + reader.name() + "\" use a column that would be gone");
        }
      }
    }
  }

  /** Throws if a view uses a column of the table that {@code schema} lacks. */
  public static void requireKept(Warehouse warehouse, Namespace head, Entry table, Schema schema) {
    for (Entry reader : head.dependents(table.id())) {
      if (lacksColumn(table.id(), schema, warehouse.view(reader))) {
        throw new TarnException(
            ErrorCode.DEPENDENT_OBJECTS,
            "a view uses a column of table \"%s\" that would be gone",
            table.name());
      }
    }
  }

  /** A merge gives a view another branch's metadata file. */
  private static Optional<View> definedBy(Warehouse warehouse, Draft draft) {
    Entry entry = draft.entry();
    boolean taken =
        entry.kind() == Entry.Kind.VIEW
            && entry.live()
            && draft
                .before()
                .filter(before -> before.live() && before.version().equals(entry.version()))
                .isEmpty();
    return draft.view().or(() -> taken ? Optional.of(warehouse.view(entry)) : Optional.empty());
  }

  private static boolean redefines(Draft draft) {
    return draft
        .table()
        .filter(table -> table.changes().reach() != ChangeSet.Reach.ROWS)
        .isPresent();
  }

  private static boolean lacksColumn(Table table, View view) {
    return lacksColumn(table.entry().id(), table.metadata().schema(), view);
  }

  private static boolean lacksColumn(ObjectId table, Schema schema, View view) {
    return view.relations().values().stream()
        .filter(binding -> binding.object().equals(table))
        .anyMatch(
            binding -> binding.missing((id, name) -> schema.findField(id) != null).isPresent());
  }
}
