package dev.tarn.table.merge;

import dev.tarn.catalog.Entry;
import dev.tarn.table.Table;
import dev.tarn.table.merge.MergeConflict.Kind;
import dev.tarn.table.merge.Step.Content;
import dev.tarn.table.merge.Step.Edit;
import dev.tarn.table.schema.DefinitionMerge;
import dev.tarn.table.schema.ThreeWay;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.iceberg.TableMetadata;

/** Merges the content of a table that the base, the source and the target all have. */
record TableMerge(
    Workspace workspace,
    ThreeWay<Version> versions,
    Merge.Options options,
    Consumer<MergeConflict> conflicts,
    Consumer<Entry> settled) {
  Edit edit() {
    ThreeWay<TableMetadata> metadata = versions.map(version -> version.table().metadata());
    ThreeWay<String> generations = versions.map(version -> version.table().generation());
    if (!generations.source().equals(generations.base())
        || !generations.target().equals(generations.base())) {
      return wholly();
    }
    Difference ours = changesOf(versions.source(), versions.target());
    if (options.exactly().test(versions.target().entry())) {
      ours.exact();
    } else if (Lens.unfilledIn(metadata.base(), metadata.source()).isEmpty()) {
      // Rows that were written again for a new column would cancel, and have to be written once
      // more.
      ours.cancelMoved();
    }
    DefinitionMerge definition = new DefinitionMerge(metadata, options.undoes());
    if (!definition.clashes().isEmpty() && isUnchanged(versions.target())) {
      return replacement(versions.source(), versions.target());
    }
    definition.clashes().forEach(this::clash);
    boolean redefines = !definition.merged().equals(metadata.target());
    return ours.isEmpty() && !redefines ? Edit.NONE : rows(ours, definition, redefines);
  }

  /** What a side has written to a field that the other has dropped goes, and so is no change. */
  private Difference changesOf(Version side, Version other) {
    Set<Integer> dropped =
        Lens.droppedIn(other.table().metadata(), versions.base().table().metadata().schema());
    return Difference.between(versions.base(), side, dropped, workspace);
  }

  private Edit rows(Difference ours, DefinitionMerge definition, boolean redefines) {
    TableMetadata result = definition.merged();
    Difference theirs = changesOf(versions.target(), versions.source());
    RowMerge rows = new RowMerge(workspace, ours, theirs, result, options.keep());
    // A row that the source has written again as it was gets in nobody's way.
    if (rows.wasContested() && !ours.isExact()) {
      rows = new RowMerge(workspace, ours.exact(), theirs, result, options.keep());
    }
    rows.conflicts().forEach(conflicts);
    if (rows.wasContested() && rows.conflicts().isEmpty()) {
      settled.accept(versions.target().entry());
    }
    if (options.undoes() && redefines) {
      Fit.discarded(Difference.between(versions.base(), versions.target(), workspace), result)
          .forEach(conflicts);
    }
    if (definition.clashes().isEmpty()) {
      requireFit(rows, result);
    }
    if (!redefines && rows.removed().isEmpty() && rows.added().isEmpty()) {
      return Edit.NONE;
    }
    Replay replay = new Replay(workspace, result, rows.removed(), rows.added());
    Edit edit =
        Edit.of(redefines ? Content.DEFINITION : Content.ROWS, replay::applyTo).with(replay);
    return redefines ? edit.with(result.schema()) : edit;
  }

  private void requireFit(RowMerge rows, TableMetadata result) {
    Table target = versions.target().table();
    if (!rows.added().isEmpty()) {
      TableMetadata source = versions.source().table().metadata();
      Fit.losses(source, result, versions.base().table().metadata()).forEach(this::clash);
      Fit.unmet(source, result).forEach(this::clash);
    }
    Fit.unmet(target.metadata(), result).stream()
        .filter(unused -> !rows.staying().isEmpty())
        .forEach(this::clash);
  }

  private void clash(String what) {
    conflicts.accept(MergeConflict.of(versions.target().entry(), Kind.DEFINITION, what));
  }

  /** The rows of a table that was replaced have nothing to do with those before. */
  private Edit wholly() {
    if (isUnchanged(versions.source())
        || versions.source().hasContentOf(versions.target(), workspace)) {
      return Edit.NONE;
    } else if (isUnchanged(versions.target())) {
      return replacement(versions.source(), versions.target());
    }
    conflicts.accept(
        MergeConflict.of(
            versions.target().entry(),
            Kind.REPLACED,
            "one side has replaced it, and the other has changed it; RESTORE TABLE one side to the other's version"));
    return Edit.NONE;
  }

  private boolean isUnchanged(Version side) {
    return versions.base().hasContentOf(side, workspace);
  }

  static Edit replacement(Version source, Version target) {
    Table replaced = target.table().restored(source.table());
    return Edit.of(Content.WHOLE, transaction -> transaction.update(replaced))
        .with(replaced.metadata().schema());
  }
}
