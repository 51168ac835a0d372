package dev.tarn.engine.diff;

import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.History;
import dev.tarn.catalog.access.Privilege;
import dev.tarn.catalog.access.Securable;
import dev.tarn.catalog.ancestry.Point;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Name;
import dev.tarn.engine.context.Names;
import dev.tarn.engine.govern.Restriction;
import dev.tarn.engine.merge.Workspaces;
import dev.tarn.engine.query.Pipeline;
import dev.tarn.table.Table;
import dev.tarn.table.merge.Comparison;
import dev.tarn.table.merge.ObjectDifference;
import dev.tarn.table.merge.RowDifference;
import dev.tarn.table.merge.Workspace;
import java.util.List;
import java.util.stream.Stream;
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

  /**
   * Throws if the base is a commit of a closed branch that both sides have only by merges. It may
   * hold rows that those left out.
   */
  public void requireOpenBase() {
    for (Point base :
        context.lake().catalog().ancestry().compare(Point.of(source), Point.of(target)).bases()) {
      if (Stream.of(source, target, context.transaction().snapshot())
              .flatMap(side -> side.line().stream())
              .noneMatch(stretch -> stretch.holds(base))
          && !context.rights().holds(Privilege.USAGE, Securable.of(base.branch()))) {
        throw new TarnException(
                ErrorCode.INSUFFICIENT_PRIVILEGE, "permission denied for the common base")
            .withDetail("This needs USAGE on a branch that both sides have merged.")
            .withHint("Merge the target into the source first.");
      }
    }
  }

  /**
   * Whether rules keep the user from comparing a table's rows. The base's rows are judged under the
   * source's columns. But a label's policy ends with its column, and a rule passes to a new column
   * of its own column's name, which has other values.
   */
  public static boolean isBeyondRules(Context context, RowDifference rows) {
    Table later = rows.table();
    Table earlier = rows.earlier().orElse(later);
    Restriction restriction = Restriction.of(context, earlier);
    Stream<List<String>> labelled = restriction.rows().labelledColumns();
    Stream<List<String>> namesakes =
        earlier.definition().columns().stream()
            .map(column -> List.of(column.name()))
            .filter(later::hasField);
    return !restriction.isNone()
        && Stream.concat(labelled, namesakes)
            .anyMatch(path -> earlier.fieldId(path).flatMap(later::pathOf).isEmpty());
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
