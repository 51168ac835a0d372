package dev.tarn.engine.query;

import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.RuleTranslation;
import dev.tarn.duck.DuckSession;
import java.util.List;

/** What only DuckDB can tell of a new rule's expression, over a row with these columns. */
record RuleChecks(DuckSession session, List<Column> columns) {
  void require(RuleTranslation rule, boolean isMask) {
    requireOneValue(rule.asWritten().sql());
    if (isMask) {
      requireStable(rule.guarded());
    }
  }

  private String from() {
    return " FROM (" + Relations.shapeSql(columns) + ") AS " + RuleCompiler.ROW;
  }

  /** WHERE admits no aggregate, window or set. */
  private void requireOneValue(String sql) {
    try {
      session.describe("SELECT 1" + from() + " WHERE (" + sql + ") IS NULL");
    } catch (TarnException failure) {
      boolean several = says(failure, "WHERE clause cannot") || says(failure, "UNNEST not");
      throw several
          ? new TarnException(
              failure.code(),
              "aggregate, window and set-returning functions are not allowed in a policy or a mask")
          : failure;
    }
  }

  /**
   * Noise would average out over many reads, and nothing could tell it from a new value in a write.
   */
  private void requireStable(String guarded) {
    try {
      session.describe("SELECT " + guarded + from());
    } catch (TarnException failure) {
      session.cancellation().check();
      if (says(failure, "volatile")) {
        throw new TarnException(
                ErrorCode.INVALID_OBJECT_DEFINITION, "a mask cannot call a volatile function")
            .withHint("It must give the same value each time. Derive noise from mask_hash.");
      }
    }
  }

  private static boolean says(TarnException failure, String words) {
    return String.valueOf(failure.getMessage()).contains(words);
  }
}
