package dev.tarn.engine.merge;

import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.access.Privilege;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.access.Rights;
import dev.tarn.engine.context.Context;
import dev.tarn.table.merge.Merge;
import dev.tarn.table.merge.MergeConflict;
import dev.tarn.table.merge.Step;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Requires for each step what the statement that makes such a change requires. Rows are for {@link
 * RowRights}, and the queries of views for {@link ViewRights}.
 */
final class ObjectRights {
  private final Context context;
  private final Rights rights;
  private final List<Step> steps;
  private final List<MergeConflict> conflicts;
  private final Set<ObjectId> arriving;
  private final Set<ObjectId> droppable = new HashSet<>();

  ObjectRights(Context context, Merge merge) {
    this.context = context;
    this.rights = context.rights();
    this.steps = merge.steps();
    this.conflicts = merge.conflicts();
    this.arriving =
        steps.stream()
            .filter(step -> step.before().isEmpty())
            .map(step -> step.after().id())
            .collect(toSet());
  }

  void require() {
    if (rights.isSuperuser()) {
      return;
    }
    findDroppable();
    steps.forEach(this::require);
    conflicts.stream()
        .map(MergeConflict::object)
        .filter(object -> !arriving.contains(object.id()))
        .forEach(this::known);
  }

  /** As with CASCADE, what lies in a dropped object or reads it goes with it. */
  private void findDroppable() {
    List<Entry> dropped =
        steps.stream()
            .filter(step -> step.after().dropped())
            .flatMap(step -> step.before().stream())
            .toList();
    for (int known = -1; known < droppable.size(); ) {
      known = droppable.size();
      for (Entry entry : dropped) {
        if (rights.mayDrop(entry)
            || droppable.contains(entry.parent())
            || (entry.kind() == Entry.Kind.VIEW
                && !Collections.disjoint(context.transaction().view(entry).reads(), droppable))) {
          droppable.add(entry.id());
        }
      }
    }
  }

  private void require(Step step) {
    Entry after = step.after();
    if (step.before().isEmpty()) {
      requirePlace(after);
      // As UNDROP does.
      if (context.transaction().namespace().entry(after.id()).isPresent()) {
        rights.requireOwner(known(after));
      }
    } else if (after.dropped()) {
      if (!droppable.contains(after.id())) {
        rights.requireDrop(known(after));
      }
    } else if (step.renames() || after.kind() != Entry.Kind.VIEW) {
      Entry before = known(step.before().get());
      if (step.renames() || step.content().compareTo(Step.Content.ROWS) > 0) {
        rights.requireOwner(before);
      }
      if (step.renames()) {
        requirePlace(after);
      }
    }
  }

  /** Whoever may make a schema would own it, and so may fill it. A missing one is a conflict. */
  private void requirePlace(Entry entry) {
    if (entry.kind() == Entry.Kind.SCHEMA) {
      rights.requireCreateSchema();
    } else if (!arriving.contains(entry.parent())) {
      context
          .transaction()
          .namespace()
          .live(entry.parent())
          .ifPresent(schema -> rights.require(Privilege.CREATE, known(schema)));
    }
  }

  private Entry known(Entry entry) {
    return known(rights, entry);
  }

  /** The user has not named the object, so a refusal must not tell them its name. */
  static Entry known(Rights rights, Entry entry) {
    if (!rights.mayKnow(entry)) {
      throw new TarnException(
          ErrorCode.INSUFFICIENT_PRIVILEGE,
          "permission denied: this would change a %s on which you have no rights",
          entry.kind().noun());
    }
    return entry;
  }
}
