package dev.tarn.server.api;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;

/** The commits that led to a branch's head, the latest first. */
final class BranchLog {
  private BranchLog() {}

  static Reply read(Call call) {
    Page page = Page.of(call.query(), Page.NUMBER);
    String before = page.after().map(key -> " WHERE commit_id < " + key.get(0)).orElse("");
    // The function would also take a tag, or a commit's number.
    RefKind.BRANCH.find(call.caller(), call.name());
    // It streams them in this order, and an ORDER BY would read them all.
    List<ObjectNode> commits =
        call.caller()
            .run(
                "SELECT commit_id, parent_id, merged_id, branch, author, message, committed_at FROM branch_log($1)"
                    + before
                    + page.limitClause(),
                call.name());
    return page.reply("commits", commits, "commit_id");
  }
}
