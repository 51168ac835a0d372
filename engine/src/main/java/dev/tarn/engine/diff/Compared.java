package dev.tarn.engine.diff;

import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.History;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Name;
import dev.tarn.engine.context.Names;
import dev.tarn.engine.govern.Restriction;
import dev.tarn.engine.merge.BaseRights;
import dev.tarn.engine.merge.Workspaces;
import dev.tarn.engine.query.Pipeline;
import dev.tarn.table.merge.Comparison;
import dev.tarn.table.merge.ObjectDifference;
import dev.tarn.table.merge.RowDifference;
import dev.tarn.table.merge.Workspace;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a source would bring to a target. It works on a connection of its own, so that a query can
 * ask for it while it is being bound.
 */
public final class Compared implements AutoCloseable {
  private final Context context;
  private final CatalogSnapshot target;
  private final CatalogSnapshot source;
  private final Pipeline pipeline;
  private final Workspace workspace;
  private @Nullable Comparison comparison;

  /** The user has been admitted to both. */
  public Compared(Context context, CatalogSnapshot target, CatalogSnapshot source) {
    History history = context.lake().catalog().history();
    this.context = context;
    this.target = history.whole(target);
    this.source = history.whole(source);
    context.transaction();
    this.pipeline = new Pipeline(context);
    this.workspace = Workspaces.open(pipeline);
  }

  Comparison comparison() {
    if (comparison == null) {
      if (!BaseRights.isOpen(context, source, target)) {
        throw new TarnException(
                ErrorCode.INSUFFICIENT_PRIVILEGE, "permission denied for the common base")
            .withDetail("This needs USAGE on a branch that both sides have merged or picked from.")
            .withHint("Merge the target into the source first.");
      }
      comparison =
          Comparison.ofBranches(workspace, source, target)
              .orElseGet(() -> Comparison.of(workspace, source, source, List.of()));
    }
    return comparison;
  }

  /** The table that has the name in the source, or else the one that had it in the base. */
  public ObjectDifference table(Name name) {
    Entry entry =
        new Names(context, source)
            .find(name)
            .or(() -> new Names(context, comparison().baseObjects()).find(name))
            .orElseThrow(
                () ->
                    new TarnException(
                            ErrorCode.UNDEFINED_TABLE,
                            "relation \"%s\" exists neither in the source nor in the common base",
                            name.text())
                        .withHint("branch_diff lists the tables that differ.")
                        .at(name.position()));
    context.noteRead(entry);
    return comparison().difference(entry.id());
  }

  /** Whether rules keep the user from comparing a table's rows under the source's columns. */
  public static boolean isBeyondRules(Context context, RowDifference rows) {
    return !Restriction.of(context, rows.earlier().orElse(rows.table())).holdsUnder(rows.table());
  }

  @Override
  public void close() {
    try {
      workspace.close();
    } finally {
      pipeline.close();
    }
  }
}
