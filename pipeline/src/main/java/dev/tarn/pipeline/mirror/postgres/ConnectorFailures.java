package dev.tarn.pipeline.mirror.postgres;

import static java.util.Objects.requireNonNullElse;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.sql.SQLException;

/** Debezium's failures in words for a user. Its own logs are off, so nothing else tells of them. */
final class ConnectorFailures {
  private ConnectorFailures() {}

  /** Names the cause, which Debezium wraps several times, and never the password. */
  static TarnException of(Throwable failure, String password) {
    Throwable cause = failure;
    while (!(cause instanceof SQLException) && cause.getCause() != null) {
      cause = cause.getCause();
    }
    String reason = requireNonNullElse(cause.getMessage(), cause.getClass().getSimpleName());
    if (!password.isEmpty()) {
      reason = reason.replace(password, "***");
    }
    return new TarnException(
            ErrorCode.CONNECTION_FAILURE, "could not read the source's changes: %s", reason)
        .causedBy(failure);
  }
}
