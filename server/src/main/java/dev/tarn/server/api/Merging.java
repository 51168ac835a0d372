package dev.tarn.server.api;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.TarnException;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import org.eclipse.jetty.http.HttpStatus;

/** A merge, whose conflicts come back as data. */
final class Merging {
  static final List<String> FIELDS =
      List.of(
          "source",
          "target",
          "at",
          "expected_source_commit",
          "expected_target_commit",
          "on_conflict",
          "message",
          "dry_run");

  private static final Set<ErrorCode> OF_CONFLICTS =
      Set.of(ErrorCode.MERGE_CONFLICT, ErrorCode.NOT_NULL_VIOLATION, ErrorCode.UNIQUE_VIOLATION);
  private static final String NO_DATA = "02000";
  private static final int ATTEMPTS = 3;

  private final Caller caller;
  private final String statement;

  private Merging(Caller caller, Body body) {
    this.caller = caller;
    this.statement =
        "MERGE BRANCH "
            + Quoting.identifier(body.required("source"))
            + body.commit("at").map(commit -> " AT " + commit).orElse("")
            + RefKind.expecting(body.commit("expected_source_commit"))
            + " INTO "
            + Quoting.identifier(body.required("target"))
            + RefKind.expecting(body.commit("expected_target_commit"))
            + body.choice("on_conflict", List.of("keep_source", "keep_target"))
                .map(
                    choice ->
                        choice.equals("keep_source")
                            ? " ON CONFLICT KEEP SOURCE"
                            : " ON CONFLICT KEEP TARGET")
                .orElse("")
            + body.text("message").map(text -> " MESSAGE " + Quoting.literal(text)).orElse("");
  }

  static Reply run(Call call) {
    Merging merging = new Merging(call.caller(), call.body());
    return call.body().flag("dry_run").orElse(false) ? merging.rehearse() : merging.merge();
  }

  private Reply rehearse() {
    List<ObjectNode> conflicts = conflicts();
    if (!conflicts.isEmpty()) {
      return refusal(
          new TarnException(ErrorCode.MERGE_CONFLICT, "the merge would meet conflicts")
              .withHint("Each conflict's detail names the way out."),
          conflicts);
    }
    boolean nothing =
        caller.notices().stream().anyMatch(notice -> notice.sqlState().equals(NO_DATA));
    return Reply.ok(caller.withNotices(outcome(nothing ? "nothing_to_merge" : "would_merge")));
  }

  /**
   * An error only summarizes the conflicts, so a dry run fetches them. If it finds none, a commit
   * in between has settled them.
   */
  private Reply merge() {
    for (int attempt = 1; ; attempt++) {
      try {
        caller.run(statement);
        OptionalLong commit = caller.lastCommit();
        return Reply.ok(
            caller.withNotices(
                commit.isPresent()
                    ? outcome("merged").put("commit_id", commit.getAsLong())
                    : outcome("nothing_to_merge")));
      } catch (TarnException failure) {
        if (!OF_CONFLICTS.contains(failure.code())) {
          throw failure;
        }
        List<ObjectNode> conflicts = conflicts();
        if (!conflicts.isEmpty() || attempt == ATTEMPTS) {
          return refusal(failure, conflicts);
        }
      }
    }
  }

  private List<ObjectNode> conflicts() {
    return caller.run(statement + " DRY RUN");
  }

  private static ObjectNode outcome(String outcome) {
    return Reply.object().put("outcome", outcome);
  }

  private static Reply refusal(TarnException error, List<ObjectNode> conflicts) {
    ObjectNode fields = Reply.fieldsOf(error);
    fields.putArray("conflicts").addAll(conflicts);
    return Reply.of(HttpStatus.CONFLICT_409, fields);
  }
}
