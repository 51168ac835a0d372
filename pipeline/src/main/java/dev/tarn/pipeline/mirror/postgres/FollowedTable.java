package dev.tarn.pipeline.mirror.postgres;

import static java.util.Objects.requireNonNull;

import dev.tarn.pipeline.mirror.source.Changes;
import dev.tarn.pipeline.mirror.source.Followed;
import dev.tarn.pipeline.mirror.source.Position;
import dev.tarn.pipeline.mirror.source.SourceTable;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one table's shape in step with the log.
 *
 * <p>Whether the lake already holds a transaction shows only at its commit. So each is read as if
 * it were new, and what it did to the shape is undone if it was not.
 */
final class FollowedTable {
  private final Position held;
  private final Set<Long> partitionsSeen = new HashSet<>();
  private SourceTable shape;
  private SourceTable committed;
  private @Nullable Layout layout;
  private Optional<Relation> afterLayout = Optional.empty();
  private boolean layoutApplied = true;
  private boolean layoutSinceLook;

  /** Why the rows of the open transaction cannot be delivered. */
  private @Nullable String trouble;

  private boolean gone;
  private boolean finished;

  FollowedTable(Followed followed) {
    held = followed.held();
    shape = followed.table();
    committed = shape;
  }

  String id() {
    return shape.id();
  }

  SourceTable shape() {
    return shape;
  }

  /** Nothing more is delivered for it. */
  boolean isFinished() {
    return finished;
  }

  /** The catalog was read after the layout arrived. */
  void laidOut(Layout next, Optional<Relation> now) {
    layout = next;
    afterLayout = now;
    layoutApplied = false;
    layoutSinceLook = true;
  }

  /** The next change is in this partition. */
  void inPartition(long oid) {
    if (afterLayout.filter(Relation::isPartitioned).isPresent()) {
      partitionsSeen.add(oid);
    }
  }

  /** Tells of a new shape if there is one. False if the change that follows is to be left out. */
  boolean admitsChange(Changes changes) {
    if (!layoutApplied && !finished && trouble == null) {
      layoutApplied = true;
      applyLayout(requireNonNull(layout), changes);
    }
    return !finished && trouble == null;
  }

  private void applyLayout(Layout next, Changes changes) {
    if (afterLayout.isEmpty()) {
      gone = !describesShape(next);
      trouble = gone ? "it was dropped" : null;
      return;
    }
    Relation now = afterLayout.get();
    trouble =
        now.storage().keySet().containsAll(partitionsSeen)
            ? SilentChanges.between(shape, now).orElse(null)
            : "a partition was detached or dropped";
    if (trouble == null) {
      Alignment.between(shape, next, now)
          .ifPresentOrElse(
              then -> become(then, changes),
              () -> trouble = "the log does not tell which of its columns were dropped and added");
    }
  }

  private boolean describesShape(Layout next) {
    return next.fields()
        .equals(
            shape.columns().stream()
                .map(
                    column -> {
                      Attribute.Notes notes = Attribute.Notes.of(column);
                      return new Layout.Field(column.name(), notes.type(), notes.modifier());
                    })
                .toList());
  }

  private void become(SourceTable next, Changes changes) {
    if (!next.equals(shape)) {
      shape = next;
      changes.reshape(next);
    }
  }

  void giveUp(String reason) {
    trouble = reason;
  }

  /** Notes that the catalog was just read. True if it shows something new. */
  boolean looked(Optional<Relation> now) {
    layoutSinceLook = false;
    return differsFrom(now);
  }

  private boolean differsFrom(Optional<Relation> now) {
    return !finished && !now.map(Relation::table).equals(Optional.of(shape));
  }

  /**
   * The log has got to where the catalog was read, so no row of an earlier shape can follow. True
   * if there is something to tell.
   */
  boolean reached(Optional<Relation> seen, Changes changes) {
    if (layoutSinceLook || !differsFrom(seen)) {
      return false;
    }
    layoutApplied = true;
    gone = seen.isEmpty();
    trouble = gone ? "it was dropped" : SilentChanges.between(shape, seen.get()).orElse(null);
    if (trouble == null) {
      become(seen.orElseThrow().table(), changes);
    }
    return true;
  }

  /** Comes before the commit of each transaction that touched it. */
  void ending(Position position, Changes changes) {
    if (!position.isAfter(held)) {
      layoutApplied &= trouble == null && shape.equals(committed);
      shape = committed;
    } else if (trouble != null) {
      finished = true;
      if (gone) {
        changes.dropped(id());
      } else {
        changes.recopy(id(), trouble);
      }
    }
    committed = shape;
    trouble = null;
    gone = false;
    partitionsSeen.clear();
  }
}
