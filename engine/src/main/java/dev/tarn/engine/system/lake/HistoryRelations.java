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
import dev.tarn.duck.plan.Filter;
import dev.tarn.engine.system.declare.Declaration;
import dev.tarn.engine.system.declare.Range;
import dev.tarn.engine.system.inventory.Inventory;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The lake's commits, and the names for them. They are the same on every branch. */
public final class HistoryRelations {
  private HistoryRelations() {}

  public static List<Declaration<?, ?>> all() {
    return List.of(commits(), branches(), refs("tags", 15003, Ref::isTag));
  }

  private static Declaration<?, ?> commits() {
    return Declaration.searched(SYS, "commits", 15001, HistoryRelations::commits)
        .key("commit_id", BIGINT, commit -> commit.id().value())
        .column("parent_id", BIGINT, commit -> commit.parent().map(CommitId::value))
        .key("branch", TEXT, Commit::branch)
        .key("author", TEXT, Commit::author)
        .lookedUp("message", TEXT, (lake, commit) -> lake.rights().messageOf(commit))
        .column("committed_at", TIMESTAMPTZ, Commit::committedAt)
        .column("upkeep", BOOLEAN, Commit::upkeep)
        .lookedUp(
            "statement",
            TEXT,
            (lake, commit) ->
                Optional.of(commit).filter(lake.rights()::mayReadMessageOf).map(Commit::message));
  }

  /** The commits stream through, a page at a time. */
  private static Stream<Commit> commits(Inventory lake, Filter filter) {
    Range ids = Range.of(filter, "commit_id");
    return Stream.of(lake.context().lake().catalog())
        .<Commit>mapMulti(
            (catalog, action) -> catalog.forEachCommit(ids.first(), ids.last(), action))
        .filter(commit -> lake.rights().holds(Privilege.USAGE, Securable.of(commit.branchId())));
  }

  private static Declaration<Ref, Ref> branches() {
    return refs("branches", 15002, ref -> !ref.isTag())
        .lookedUp(
            "protected", BOOLEAN, (lake, ref) -> lake.rights().rules().optionsOf(ref).isProtected())
        .lookedUp(
            "expires_at",
            TIMESTAMPTZ,
            (lake, ref) -> lake.rights().rules().optionsOf(ref).expiresAt());
  }

  private static Declaration<Ref, Ref> refs(String name, long oid, Predicate<Ref> kind) {
    return Declaration.of(SYS, name, oid, lake -> lake.rights().knownRefs().stream().filter(kind))
        .column("name", TEXT, Ref::name)
        .column("commit_id", BIGINT, ref -> ref.commit().value())
        .column("created_by", TEXT, Ref::createdBy)
        .column("created_at", TIMESTAMPTZ, Ref::createdAt);
  }
}
