package dev.tarn.engine.diff;

import static dev.tarn.common.SqlType.Simple.BIGINT;
import static dev.tarn.common.SqlType.Simple.TEXT;
import static dev.tarn.common.SqlType.Simple.TIMESTAMPTZ;

import dev.tarn.catalog.BranchId;
import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.access.Privilege;
import dev.tarn.catalog.access.Securable;
import dev.tarn.catalog.ancestry.CommitLog;
import dev.tarn.catalog.ancestry.Link;
import dev.tarn.catalog.ancestry.Stretch;
import dev.tarn.common.SqlType;
import dev.tarn.duck.tree.BranchCall;
import dev.tarn.engine.access.Rights;
import dev.tarn.engine.system.declare.Declaration;
import dev.tarn.engine.system.declare.Range;
import dev.tarn.engine.system.inventory.Inventory;
import dev.tarn.engine.system.inventory.SchemaName;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The commits that led to a version, as far as they are on branches that the user may use. */
public final class BranchLog {
  private BranchLog() {}

  /** The rows of {@code branch_log}. {@code commits} is asked only if the query runs. */
  public static Declaration<?, ?> of(Supplier<List<Stretch>> commits) {
    return withLinks(
        Declaration.<CommitLog.Line>searched(
                SchemaName.SYS,
                BranchCall.Kind.BRANCH_LOG.function(),
                0,
                (lake, filter) -> lines(lake, commits.get(), Range.of(filter, "commit_id")))
            .streamed()
            .key("commit_id", BIGINT, line -> line.commit().id().value())
            .column("branch", TEXT, line -> line.commit().branch())
            .column("author", TEXT, line -> line.commit().author())
            .column("committed_at", TIMESTAMPTZ, line -> line.commit().committedAt())
            .lookedUp("message", TEXT, (lake, line) -> lake.rights().messageOf(line.commit()))
            .column("parent_id", BIGINT, line -> line.commit().parent().map(CommitId::value)));
  }

  private static Stream<CommitLog.Line> lines(Inventory lake, List<Stretch> commits, Range ids) {
    List<Stretch> wanted =
        open(lake.rights(), commits).stream()
            .map(
                stretch ->
                    new Stretch(
                        stretch.branch(),
                        Math.max(stretch.after(), Math.max(ids.first(), 1) - 1),
                        Math.min(stretch.last(), ids.last())))
            .filter(stretch -> stretch.after() < stretch.last())
            .toList();
    return lake.context().lake().catalog().log().changes(wanted);
  }

  /** How many rows {@code branch_log} gives the user for these commits. */
  public static long count(Inventory lake, List<Stretch> commits) {
    return lake.context().lake().catalog().ancestry().count(open(lake.rights(), commits));
  }

  private static List<Stretch> open(Rights rights, List<Stretch> commits) {
    return commits.stream().filter(stretch -> isOpen(rights, stretch.branch())).toList();
  }

  private static boolean isOpen(Rights rights, BranchId branch) {
    return rights.holds(Privilege.USAGE, Securable.of(branch));
  }

  /** Adds the columns that say what a commit did with others. */
  public static Declaration<?, ?> withLinks(Declaration<?, CommitLog.Line> commits) {
    commits.lookedUp(
        "merged_id", BIGINT, (lake, line) -> others(lake, line, Link.Kind.MERGE).findAny());
    return withList(
        withList(withList(commits, "picked_ids", Link.Kind.PICK), "reverted_ids", Link.Kind.REVERT),
        "restored_ids",
        Link.Kind.RESTORE);
  }

  private static Declaration<?, CommitLog.Line> withList(
      Declaration<?, CommitLog.Line> commits, String column, Link.Kind kind) {
    return commits.lookedUp(
        column,
        new SqlType.ArrayOf(BIGINT),
        (lake, line) ->
            Optional.of(others(lake, line, kind).toList()).filter(ids -> !ids.isEmpty()));
  }

  private static Stream<Long> others(Inventory lake, CommitLog.Line line, Link.Kind kind) {
    return line.links().stream()
        .filter(link -> link.kind() == kind && isOpen(lake.rights(), link.other().branch()))
        .map(link -> link.other().commit());
  }
}
