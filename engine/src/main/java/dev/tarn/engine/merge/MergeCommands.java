package dev.tarn.engine.merge;

import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.ancestry.Link;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.command.Command;
import dev.tarn.engine.command.Commands;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.history.HistoryCommands;
import dev.tarn.engine.history.RefCommands;
import java.util.Optional;
import java.util.function.Function;

/** Parses the statements that bring changes from other commits. */
public final class MergeCommands {
  private MergeCommands() {}

  public static void register(Commands commands) {
    commands.register(MergeCommands::merge, "merge branch");
    commands.register(cursor -> ofCommit(cursor, Link.Kind.PICK, "cherry", "pick"), "cherry");
    commands.register(cursor -> ofCommit(cursor, Link.Kind.REVERT, "revert"), "revert");
    commands.register(MergeCommands::restore, "restore branch");
  }

  private static Command merge(TokenCursor cursor) {
    cursor.expect("merge", "branch");
    String source = RefCommands.refName(cursor);
    Optional<CommitId> at = commitAfter(cursor, "at");
    Optional<CommitId> expected = commitAfter(cursor, "expect");
    cursor.expect("into");
    String target = RefCommands.refName(cursor);
    return new BranchChange(
        new BranchOrigin(source, at, expected), Optional.of(target), Options.parse(cursor));
  }

  /** Merges a branch into the session's own. */
  public static Command intoSession(String source) {
    return new BranchChange(
        new BranchOrigin(source, Optional.empty(), Optional.empty()),
        Optional.empty(),
        new Options(false, Optional.empty(), Optional.empty(), Optional.empty()));
  }

  private static Optional<CommitId> commitAfter(TokenCursor cursor, String word) {
    return cursor.accept(word) ? Optional.of(RefCommands.commitNumber(cursor)) : Optional.empty();
  }

  private static Command ofCommit(TokenCursor cursor, Link.Kind kind, String... words) {
    cursor.expect(words);
    CommitId commit = RefCommands.commitNumber(cursor);
    return new BranchChange(
        new CommitOrigin(kind, commit, cursor.accept("again")),
        Optional.empty(),
        Options.parse(cursor));
  }

  private static Command restore(TokenCursor cursor) {
    cursor.expect("restore", "branch");
    String target = RefCommands.refName(cursor);
    Function<Context, CatalogSnapshot> version =
        HistoryCommands.parseVersion(cursor, Options::seesOne);
    Options options = Options.parse(cursor);
    if (options.keep().isPresent()) {
      throw new TarnException(
          ErrorCode.SYNTAX_ERROR,
          "RESTORE BRANCH takes no ON CONFLICT, since it replaces tables whole");
    }
    return new BranchChange(new VersionOrigin(version), Optional.of(target), options);
  }
}
