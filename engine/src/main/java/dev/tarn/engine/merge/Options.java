package dev.tarn.engine.merge;

import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.GivenMessage;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.history.RefCommands;
import dev.tarn.table.merge.Keep;
import java.util.Optional;

/** The clauses that end each of these statements, in any order. */
record Options(
    boolean dryRun, Optional<Keep> keep, Optional<CommitId> expected, Optional<String> message) {
  static boolean seesOne(TokenCursor cursor) {
    return cursor.sees("dry", "run")
        || cursor.sees("on", "conflict")
        || cursor.sees("expect")
        || cursor.sees("message");
  }

  static Options parse(TokenCursor cursor) {
    boolean dryRun = false;
    Optional<Keep> keep = Optional.empty();
    Optional<CommitId> expected = Optional.empty();
    Optional<String> message = Optional.empty();
    while (!cursor.atEnd()) {
      if (!dryRun && cursor.accept("dry", "run")) {
        dryRun = true;
      } else if (keep.isEmpty() && cursor.accept("on", "conflict")) {
        keep = Optional.of(side(cursor));
      } else if (expected.isEmpty() && cursor.accept("expect")) {
        expected = Optional.of(RefCommands.commitNumber(cursor));
      } else if (message.isEmpty() && cursor.accept("message")) {
        message = Optional.of(new GivenMessage(cursor.string()).text());
      } else {
        throw cursor
            .unexpected()
            .withHint("DRY RUN, ON CONFLICT KEEP, EXPECT and MESSAGE may follow, each once.");
      }
    }
    return new Options(dryRun, keep, expected, message);
  }

  private static Keep side(TokenCursor cursor) {
    if (cursor.accept("keep", "source")) {
      return Keep.SOURCE;
    } else if (cursor.accept("keep", "target")) {
      return Keep.TARGET;
    }
    throw cursor.unexpected().withHint("Write ON CONFLICT KEEP SOURCE or ON CONFLICT KEEP TARGET.");
  }
}
