package dev.tarn.engine.query;

import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ancestry.Ancestry;
import dev.tarn.catalog.ancestry.Point;
import dev.tarn.catalog.ancestry.Stretch;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.duck.tree.BranchCall;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Name;
import dev.tarn.engine.context.Names;
import dev.tarn.engine.diff.BranchDiff;
import dev.tarn.engine.diff.BranchLog;
import dev.tarn.engine.diff.Compared;
import dev.tarn.table.changes.ChangeColumns;
import dev.tarn.table.changes.ChangeFeed;
import dev.tarn.table.merge.ObjectDifference;
import dev.tarn.table.merge.RowDifference;
import java.util.List;
import java.util.Optional;

/**
 * What a call of {@code branch_diff}, {@code table_diff} or {@code branch_log} reads.
 *
 * @param versions to which the user has been admitted: the target, if any, and then the source
 */
record BranchScan(Context context, Relations relations, List<CatalogSnapshot> versions) {
  static final ChangeColumns OWN =
      new ChangeColumns(BranchCall.Kind.TABLE_DIFF.function(), Optional.empty(), ChangeFeed.CHANGE);

  Relations.Relation objects() {
    return relations.system(context.system().relation(BranchDiff.of(context, this::compare)));
  }

  Relations.Relation commits() {
    return relations.system(context.system().relation(BranchLog.of(this::stretches)));
  }

  /** Throws unless the reader may read the table, in the base as in the source. */
  RowDifference rowsOf(Name name, Reader reader) {
    Compared compared = compare();
    ObjectDifference table = compared.table(name);
    table.entries().forEach(entry -> reader.admit(context, entry));
    Names.ofKind(table.latest(), Entry.Kind.TABLE);

    RowDifference rows = table.rows();
    if (Compared.isBeyondRules(context, rows)) {
      throw new TarnException(
              ErrorCode.INSUFFICIENT_PRIVILEGE,
              "permission denied for table %s: the source has lost a column, without which its policies and masks cannot be applied to the old rows",
              table.latest().name())
          .withHint("Query each version with AT (VERSION => …).");
    }
    return rows;
  }

  private Compared compare() {
    return relations.compare(versions.get(0), versions.get(1));
  }

  private List<Stretch> stretches() {
    Ancestry ancestry = context.lake().catalog().ancestry();
    Point first = Point.of(versions.get(0));
    return versions.size() == 1
        ? ancestry.ancestors(first)
        : ancestry.compare(Point.of(versions.get(1)), first).ahead();
  }
}
