package dev.tarn.engine.query;

import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.Effect;
import dev.tarn.catalog.Entry;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Name;
import dev.tarn.engine.context.Names;
import dev.tarn.engine.govern.Restriction;
import dev.tarn.table.Table;
import dev.tarn.table.changes.ChangeFeed;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The commits that a call of {@code table_changes} asks about.
 *
 * @param after absent for a query that is only bound, and will not run
 * @param scope as of the last of them
 */
record ChangeRange(Context context, Name name, Optional<CatalogSnapshot> after, Scope scope) {
  /** The table that has the name now, or else the one that had it at the range's end or start. */
  Entry find() {
    Optional<Entry> now = context.names().find(name);
    Versions.requireHistory(name, now);
    return Stream.<Supplier<Optional<Entry>>>of(
            () -> now, () -> namedAt(scope.past()), () -> namedAt(after))
        .flatMap(
            named ->
                named.get().flatMap(entry -> scope.namespace(context).entry(entry.id())).stream())
        .findFirst()
        .orElseThrow(
            () ->
                scope
                    .past()
                    .map(past -> Versions.missingAt(name, past))
                    .orElseGet(() -> Names.missing(name)));
  }

  private Optional<Entry> namedAt(Optional<CatalogSnapshot> past) {
    return past.flatMap(snapshot -> new Names(context, snapshot).find(name));
  }

  /** The feed, if the table's rows may be read. */
  ChangeFeed feedOf(Entry entry) {
    context.noteRead(entry);
    scope.reader().admit(context, entry);
    Entry table = Names.ofKind(entry, Entry.Kind.TABLE);
    CatalogSnapshot upTo = scope.past().orElseGet(() -> context.transaction().snapshot());
    CatalogSnapshot start = after.orElse(upTo);
    if (!upTo.reaches(start)) {
      throw new TarnException(
              ErrorCode.INVALID_PARAMETER_VALUE,
              "commit %d is not in the past of commit %d",
              start.commit().value(),
              upTo.commit().value())
          .withHint("Changes run from an earlier version to a later one of the same line.")
          .at(name.position());
    }
    // This comes first, since a dropped table's last version expires with its past.
    CatalogSnapshot first =
        after.isEmpty() ? start : Versions.since(context, start, upTo, entry.id());
    Table shown = scope.table(context, table);
    if (after.isPresent() && Restriction.appliesTo(context.rights(), table)) {
      first.live(table.id()).ifPresent(version -> requireRulesHold(version, shown));
      upTo.revisions(table.id())
          .forEachAfter(
              first.commit(),
              revision -> {
                if (revision.effect() != Effect.MOVED) {
                  requireRulesHold(revision.entry(), shown);
                }
              });
    }
    return new ChangeFeed(context.lake().warehouse(), shown, first, upTo);
  }

  /** The rows of every version are judged under the columns of the last. */
  private void requireRulesHold(Entry version, Table shown) {
    if (version.live()
        && !version.version().equals(shown.entry().version())
        && !Restriction.of(context, context.lake().warehouse().table(version)).holdsUnder(shown)) {
      throw new TarnException(
              ErrorCode.INSUFFICIENT_PRIVILEGE,
              "permission denied for table %s: it has lost a column in this range, without which its policies and masks cannot be applied to the old rows",
              shown.entry().name())
          .withHint("Ask for the changes before that commit, and for those after it.")
          .at(name.position());
    }
  }
}
