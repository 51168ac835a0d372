package dev.tarn.catalog.audit;

import java.time.Duration;
import java.util.Optional;

/**
 * A record of the query history.
 *
 * @param rows those that the statement gave, or else changed
 * @param bytes the size of its result
 * @param error may quote a row, so it is for the statement's user and superusers alone
 */
public record QueryRun(
    Act act, boolean allowed, Duration duration, long rows, long bytes, Optional<String> error) {
  private static final int MAX_ERROR = 1000;

  public QueryRun {
    error = error.map(whole -> Columns.storable(whole, MAX_ERROR));
  }
}
