package dev.tarn.engine.system.lake;

import static dev.tarn.common.SqlType.Simple.BIGINT;
import static dev.tarn.common.SqlType.Simple.BOOLEAN;
import static dev.tarn.common.SqlType.Simple.TEXT;
import static dev.tarn.common.SqlType.Simple.TIMESTAMPTZ;
import static dev.tarn.engine.system.inventory.SchemaName.SYS;

import dev.tarn.catalog.Commit;
import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.Ref;
import dev.tarn.catalog.access.Privilege;
import dev.tarn.catalog.access.Securable;
import dev.tarn.catalog.ancestry.CommitLog;
import dev.tarn.catalog.ancestry.Divergence;
import dev.tarn.duck.plan.Filter;
import dev.tarn.engine.diff.BranchLog;
import dev.tarn.engine.diff.Standing;
import dev.tarn.engine.system.declare.Declaration;
import dev.tarn.engine.system.declare.Range;
import dev.tarn.engine.system.inventory.Inventory;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** The lake's commits, and the names for them. They are the same on every branch. */
public final class HistoryRelations {
  private HistoryRelations() {}

  public static List<Declaration<?, ?>> all() {
    return List.of(commits(), branches(), tags());
  }

  private static Declaration<?, ?> commits() {
    return BranchLog.withLinks(
        Declaration.searched(SYS, "commits", 15001, HistoryRelations::commits)
            .key("commit_id", BIGINT, line -> line.commit().id().value())
            .column("parent_id", BIGINT, line -> line.commit().parent().map(CommitId::value))
            .key("branch", TEXT, line -> line.commit().branch())
            .key("author", TEXT, line -> line.commit().author())
            .lookedUp("message", TEXT, (lake, line) -> lake.rights().messageOf(line.commit()))
            .column("committed_at", TIMESTAMPTZ, line -> line.commit().committedAt())
            .column("upkeep", BOOLEAN, line -> line.commit().upkeep())
            .lookedUp(
                "statement",
                TEXT,
                (lake, line) ->
                    Optional.of(line.commit())
                        .filter(lake.rights()::mayReadMessageOf)
                        .map(Commit::message)));
  }

  /** The commits stream through, a page at a time. */
  private static Stream<CommitLog.Line> commits(Inventory lake, Filter filter) {
    Range ids = Range.of(filter, "commit_id");
    return Stream.of(lake.context().lake().catalog().log())
        .<CommitLog.Line>mapMulti((log, action) -> log.forEach(ids.first(), ids.last(), action))
        .filter(
            line -> lake.rights().holds(Privilege.USAGE, Securable.of(line.commit().branchId())));
  }

  private static Declaration<?, ?> branches() {
    return refs(Declaration.of(SYS, "branches", 15002, Standing::all), Standing::branch)
        .lookedUp(
            "protected", BOOLEAN, (lake, row) -> lake.rules().optionsOf(row.branch()).isProtected())
        .lookedUp(
            "expires_at",
            TIMESTAMPTZ,
            (lake, row) -> lake.rules().optionsOf(row.branch()).expiresAt())
        .lazy("ahead", BIGINT, (lake, row) -> row.count(lake, Divergence::ahead))
        .lazy("behind", BIGINT, (lake, row) -> row.count(lake, Divergence::behind));
  }

  private static Declaration<?, ?> tags() {
    return refs(
        Declaration.of(
            SYS, "tags", 15003, lake -> lake.rights().knownRefs().stream().filter(Ref::isTag)),
        tag -> tag);
  }

  private static <R> Declaration<R, R> refs(Declaration<R, R> rows, Function<R, Ref> ref) {
    return rows.key("name", TEXT, row -> ref.apply(row).name())
        .column("commit_id", BIGINT, row -> ref.apply(row).commit().value())
        .column("created_by", TEXT, row -> ref.apply(row).createdBy())
        .column("created_at", TIMESTAMPTZ, row -> ref.apply(row).createdAt());
  }
}
