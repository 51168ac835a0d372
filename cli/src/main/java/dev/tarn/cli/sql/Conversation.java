package dev.tarn.cli.sql;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.Statement;
import dev.tarn.engine.TransactionStatus;
import java.io.InputStream;
import java.util.Optional;

/** A session with a lake, wherever it runs. One thread calls it, except for {@link #cancel}. */
public interface Conversation extends AutoCloseable {
  /**
   * Runs a statement, which commits by itself unless BEGIN came before.
   *
   * @param copyData what {@code COPY … FROM STDIN} reads
   * @return the command tag, unless the statement's output says it all
   */
  Optional<String> run(Statement statement, RowSink rows, InputStream copyData);

  TransactionStatus status();

  /** Stops the running statement, if there is one. */
  void cancel();

  @Override
  void close();

  /** How a statement fails once it is canceled. */
  static TarnException cancellation() {
    return new TarnException(ErrorCode.CANCELED, "canceling statement due to user request");
  }
}
