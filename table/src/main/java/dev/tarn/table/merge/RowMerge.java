package dev.tarn.table.merge;

import dev.tarn.table.Table;
import dev.tarn.table.merge.MergeConflict.Kind;
import dev.tarn.table.schema.Fields;
import dev.tarn.table.schema.Fills;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Types.NestedField;

/**
 * Works out which rows the target loses and which of the source's it gains. As multisets, the
 * result is target + source - base, and a value of which that leaves fewer than none is a conflict.
 * Places only find rows faster, so how either side is stored decides nothing.
 */
final class RowMerge {
  private static final String SETTLE = "settle them with ON CONFLICT KEEP SOURCE or TARGET";

  private final Workspace workspace;
  private final Difference ours;
  private final Difference theirs;
  private final Table target;
  private final TableMetadata result;
  private final Lens lens;
  private final Optional<Keys> keys;
  private final List<MergeConflict> conflicts = new ArrayList<>();
  private RowSet removed;
  private RowSet added;
  private boolean contested;

  /**
   * Of the target's rows that are not where the base had them, at least those with a key that the
   * source adds.
   */
  private RowSet nearby;

  /**
   * Merges.
   *
   * @param ours from the base to the source
   * @param theirs from the base to the target
   * @param result the merged definition
   */
  RowMerge(
      Workspace workspace,
      Difference ours,
      Difference theirs,
      TableMetadata result,
      Optional<Keep> keep) {
    this.workspace = workspace;
    this.ours = ours;
    this.theirs = theirs;
    this.target = theirs.added().table();
    this.result = result;
    this.lens =
        Lens.comparing(workspace, result, ours.removed().table(), ours.added().table(), target);
    this.keys =
        Optional.of(result.schema())
            .filter(schema -> !schema.identifierFieldIds().isEmpty())
            .map(schema -> new Keys(workspace, lens, schema));
    RowSet indistinct = indistinct();
    this.added = ours.added();
    this.nearby = theirs.elsewhere();
    Pairs found = find(ours.removed().minus(indistinct));
    this.removed = found.second();
    RowSet missing = ours.removed().minus(found.first());
    RowSet keyed =
        keys.filter(unused -> !missing.isEmpty())
            .map(byKey -> byKey.having(missing, byKey.of(missing)))
            .orElse(RowSet.none(missing.table()));
    mergeWithoutKey(missing.minus(keyed), keep);
    keys.ifPresent(byKey -> mergeByKey(byKey, keyed, keep));
    requireValues(added.table(), this::added);
    requireValues(target, this::staying);
  }

  /** Rows of the target. */
  RowSet removed() {
    return removed;
  }

  /** The target's other rows. Finding them reads all its delete files. */
  RowSet staying() {
    return RowSet.all(target).minus(removed);
  }

  /** Rows of the source. */
  RowSet added() {
    return added;
  }

  List<MergeConflict> conflicts() {
    return conflicts;
  }

  /** Whether the sides got in each other's way, even if that was settled. */
  boolean wasContested() {
    return contested || !conflicts.isEmpty();
  }

  /**
   * Once a column is dropped, rows that differed only there cannot be told apart. So the source's
   * removed rows that may be those which the target has removed count as such.
   */
  private RowSet indistinct() {
    Schema base = ours.removed().table().metadata().schema();
    Schema source = ours.added().table().metadata().schema();
    Predicate<Integer> kept =
        id ->
            base.findField(id) != null
                && source.findField(id) != null
                && target.metadata().schema().findField(id) != null;
    Set<Integer> key = result.schema().identifierFieldIds();
    if (ours.removed().isEmpty()
        || base.idToName().keySet().stream().allMatch(kept)
        || (!key.isEmpty() && key.stream().allMatch(kept))) {
      return RowSet.none(ours.removed().table());
    }
    return Pairs.alike(
        workspace,
        lens.narrowed(column -> kept.test(column.id())),
        ours.exact().removed(),
        theirs.exact().removed());
  }

  /**
   * Pairs rows of the base with the target's: by place, then among its new rows, then among all.
   */
  private Pairs find(RowSet rows) {
    Pairs found = theirs.locate(rows);
    RowSet moved = rows.minus(found.first());
    if (moved.isEmpty()) {
      return found;
    }
    Optional<Keys> byKey =
        keys.filter(unused -> neverLacksKey(target) && neverLacksKey(rows.table()));
    // One reading of the keys serves the search for rivals too.
    nearby =
        byKey
            .map(each -> each.having(nearby, each.union(each.of(moved), each.of(added))))
            .orElse(nearby);
    found = more(found, rows, nearby);
    RowSet missing = rows.minus(found.first());
    if (missing.isEmpty()) {
      return found;
    }
    RowSet others = RowSet.all(target).minus(theirs.elsewhere());
    return more(
        found, rows, byKey.map(each -> each.having(others, each.of(missing))).orElse(others));
  }

  private boolean neverLacksKey(Table version) {
    Schema schema = version.metadata().schema();
    return result.schema().identifierFieldIds().stream()
        .map(id -> Fields.ancestry(schema, id))
        .allMatch(path -> !path.isEmpty() && path.stream().allMatch(NestedField::isRequired));
  }

  private Pairs more(Pairs found, RowSet rows, RowSet candidates) {
    Pairs more =
        Pairs.byValue(
            workspace, theirs.lens(), rows.minus(found.first()), candidates.minus(found.second()));
    return new Pairs(found.first().plus(more.first()), found.second().plus(more.second()));
  }

  /**
   * Nothing tells which new row took the place of an old one, unless the side that gives way has
   * none.
   */
  private void mergeWithoutKey(RowSet missing, Optional<Keep> keep) {
    contested = !missing.isEmpty();
    if (contested
        && !(ours.isExact()
            && keep.filter(side -> (side == Keep.SOURCE ? theirs : ours).exact().added().isEmpty())
                .isPresent())) {
      report(
          Kind.ROW,
          missing,
          "both sides have updated or deleted these rows; "
              + (keep.isEmpty()
                  ? SETTLE
                  : "without a primary key that they had, nothing tells which new rows replace them, so add one over their columns, or undo one side's change"));
    }
  }

  private void mergeByKey(Keys byKey, RowSet missing, Optional<Keep> keep) {
    if (added.isEmpty() && missing.isEmpty() && hasKey(target)) {
      return;
    }
    Keys.Kept brought = byKey.of(added);
    RowSet rivals =
        nearby.minus(removed).isEmpty() ? RowSet.none(target) : gainedByTarget(byKey, brought);
    RowSet undisputed = added;
    if (!missing.isEmpty() || !rivals.isEmpty()) {
      contested = true;
      Keys.Kept changed = byKey.of(missing);
      Keys.Kept disputed = byKey.union(changed, byKey.of(rivals));
      if (keep.equals(Optional.of(Keep.SOURCE))) {
        removed = removed.plus(gainedByTarget(byKey, disputed));
      } else {
        undisputed = added.minus(byKey.having(added, disputed));
        brought = byKey.minus(brought, disputed);
        added = keep.isPresent() ? undisputed : added;
        removed = keep.isPresent() ? removed.minus(byKey.having(removed, disputed)) : removed;
      }
      if (keep.isEmpty()) {
        report(Kind.ROW, missing, "both sides have updated or deleted these rows; " + SETTLE);
        report(
            Kind.KEY,
            rivals.minus(byKey.having(rivals, changed)),
            "both sides have added rows with these keys; " + SETTLE);
      }
    }
    requireUnique(byKey, undisputed, brought);
  }

  private boolean hasKey(Table version) {
    return version
        .metadata()
        .schema()
        .identifierFieldIds()
        .equals(result.schema().identifierFieldIds());
  }

  /**
   * The rows with some keys of which the target has more copies than the base, and keeps so far.
   */
  private RowSet gainedByTarget(Keys byKey, Keys.Kept wanted) {
    RowSet came = byKey.having(theirs.added(), wanted);
    if (came.minus(removed).isEmpty()) {
      return RowSet.none(target);
    }
    RowSet gained =
        came.minus(
            Pairs.byValue(workspace, theirs.lens(), byKey.having(theirs.removed(), wanted), came)
                .second());
    RowSet kept = gained.minus(removed);
    // One that the merge removes stands for an equal row, which it could have taken as well.
    return kept.count() == gained.count()
        ? kept
        : Pairs.byValue(
                workspace,
                theirs.lens(),
                gained,
                byKey.having(theirs.elsewhere(), wanted).minus(removed))
            .second();
  }

  /**
   * A duplicate that the base had already is left alone, unless the key is new or the source adds
   * both rows.
   */
  private void requireUnique(Keys byKey, RowSet rows, Keys.Kept brought) {
    RowSet duplicates =
        brought.count() < rows.count() ? byKey.repeated(rows) : RowSet.none(rows.table());

    // Reading the keys of a few scattered rows costs as much as reading them all.
    if (!brought.isEmpty() && !(hasKey(target) && hasKey(rows.table()) && ours.keepsKeys())) {
      Keys.Kept fresh =
          hasKey(target) && !ours.removed().isEmpty()
              ? byKey.minus(brought, byKey.of(ours.removed()))
              : brought;
      RowSet taken = fresh.isEmpty() ? RowSet.none(target) : byKey.having(staying(), fresh);
      duplicates =
          taken.isEmpty() ? duplicates : duplicates.plus(byKey.having(rows, byKey.of(taken)));
    }
    report(
        Kind.DUPLICATE_KEY,
        duplicates,
        "the source's rows would share their primary key with others; remove the duplicates there");
    if (!hasKey(target)) {
      report(
          Kind.DUPLICATE_KEY,
          byKey.repeated(staying()),
          "the target's rows would share the new primary key; remove the duplicates there");
    }
  }

  /** Checks a side's rows for the columns that only the result has as NOT NULL. */
  private void requireValues(Table side, Supplier<RowSet> rows) {
    Schema schema = side.metadata().schema();
    for (NestedField column : result.schema().columns()) {
      int id = column.fieldId();
      NestedField own = schema.findField(id);
      if (column.isRequired()
          && (own == null ? Fills.computed(result, id).isEmpty() : own.isOptional())) {
        report(
            Kind.NOT_NULL,
            lens.narrowed(each -> each.id() == id).select(rows.get(), "WHERE c" + id + " IS NULL"),
            "these rows have no value for column \"%s\", which one side has made NOT NULL; give them one"
                .formatted(column.name()));
      }
    }
  }

  private void report(Kind kind, RowSet rows, String what) {
    if (!rows.isEmpty()) {
      conflicts.add(
          new MergeConflict(
              target.entry(),
              kind,
              what,
              Optional.empty(),
              Optional.of(rows.asTable()),
              keys.map(Keys::columns)
                  .filter(key -> key.stream().allMatch(id -> rows.table().pathOf(id).isPresent()))
                  .orElse(Set.of())));
    }
  }
}
