package dev.tarn.dialect;

import java.time.Instant;
import java.time.ZoneId;

/** The time as a statement sees it. */
public interface SessionClock {
  /** The time that {@code now()} and {@code current_date} tell. */
  Instant transactionStart();

  Instant statementStart();

  ZoneId timeZone();
}
