package dev.tarn.engine;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.SqlType;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;

/**
 * One user's conversation with a lake. One thread at a time calls it, except for {@link #cancel}.
 */
public final class Session implements AutoCloseable {
  Session() {}

  /** Works out a statement's parameters and columns. {@code UNKNOWN} types are inferred. */
  public Description describe(Statement statement, List<SqlType> parameterTypes) {
    throw new UnsupportedOperationException();
  }

  /**
   * Runs a statement that more may follow before {@link #sync}. Outside BEGIN they all share one
   * implicit transaction.
   */
  public Result execute(Statement statement, List<Parameter> parameters) {
    throw new UnsupportedOperationException();
  }

  /**
   * Runs a statement that nothing follows before {@link #sync}. If it is a transaction of its own,
   * it is committed before this returns, and run again if it loses a race.
   */
  public Result executeLast(Statement statement, List<Parameter> parameters) {
    throw new UnsupportedOperationException();
  }

  /** Commits the implicit transaction, if there is one. */
  public void sync() {
    throw new UnsupportedOperationException();
  }

  /** Spoils the transaction after an error outside this class, such as in reading a result. */
  public void fail() {
    throw new UnsupportedOperationException();
  }

  public TransactionStatus status() {
    throw new UnsupportedOperationException();
  }

  /**
   * The settings of which PostgreSQL tells a client whenever they change, by their proper names.
   */
  public Map<String, String> reportedSettings() {
    throw new UnsupportedOperationException();
  }

  public ZoneId timeZone() {
    throw new UnsupportedOperationException();
  }

  /** Stops the running statement, or the reading of its rows. Any thread may call this. */
  public void cancel(ErrorCode code, String message) {
    throw new UnsupportedOperationException();
  }

  /** Rolls back what is open and drops the temporary tables. */
  @Override
  public void close() {}
}
