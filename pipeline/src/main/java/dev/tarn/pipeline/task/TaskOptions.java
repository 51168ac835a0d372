package dev.tarn.pipeline.task;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.Periods;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.TokenCursor;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * The options of {@code WITH (…)}.
 *
 * @param retries how many more attempts follow one that fails
 * @param timeout for one attempt
 */
record TaskOptions(int retries, Duration retryDelay, Duration timeout) {
  static final TaskOptions DEFAULT =
      new TaskOptions(0, Duration.ofSeconds(10), Duration.ofHours(1));

  private static final int MOST_RETRIES = 100;

  /** Reads {@code (name = value, …)}, and gives what that makes of other options. */
  static UnaryOperator<TaskOptions> parse(TokenCursor cursor) {
    Set<String> seen = new HashSet<>();
    List<UnaryOperator<TaskOptions>> changes = cursor.listInParentheses(() -> option(cursor, seen));
    return options -> {
      TaskOptions changed = options;
      for (UnaryOperator<TaskOptions> change : changes) {
        changed = change.apply(changed);
      }
      return changed;
    };
  }

  private static UnaryOperator<TaskOptions> option(TokenCursor cursor, Set<String> seen) {
    int position = cursor.peek().start();
    String name = cursor.name();
    if (!seen.add(name)) {
      throw invalid("option \"" + name + "\" specified more than once", position);
    }
    cursor.expect("=");
    switch (name) {
      case "retries" -> {
        int count = cursor.integer();
        if (count > MOST_RETRIES) {
          throw invalid("retries must be at most " + MOST_RETRIES, position);
        }
        return old -> new TaskOptions(count, old.retryDelay, old.timeout);
      }
      case "retry_delay" -> {
        Duration delay = Periods.parse(name, cursor.string());
        return old -> new TaskOptions(old.retries, delay, old.timeout);
      }
      case "timeout" -> {
        Duration limit = Periods.parse(name, cursor.string());
        if (limit.isZero()) {
          throw invalid("timeout must be more than zero", position);
        }
        return old -> new TaskOptions(old.retries, old.retryDelay, limit);
      }
      default ->
          throw invalid("a task has no option \"" + name + "\"", position)
              .withHint("The options are retries, retry_delay and timeout.");
    }
  }

  private static TarnException invalid(String message, int position) {
    return new TarnException(ErrorCode.INVALID_PARAMETER_VALUE, "%s", message).at(position);
  }
}
