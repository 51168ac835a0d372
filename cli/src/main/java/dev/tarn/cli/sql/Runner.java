package dev.tarn.cli.sql;

import dev.tarn.engine.Statement;
import dev.tarn.engine.TransactionStatus;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Runs statements one after another and prints what they give, up to the first that fails. */
public final class Runner {
  private static final long EXIT_PATIENCE_SECONDS = 3;

  private final Conversation conversation;
  private final Format format;
  private final Output output;
  private final Semaphore turn = new Semaphore(1, true);
  private volatile boolean canceled;

  public Runner(Conversation conversation, Format format, Output output) {
    this.conversation = conversation;
    this.format = format;
    this.output = output;
  }

  /** Returns whether every statement succeeded. A failure has been reported. */
  public boolean runScript(InputStream script, String name) throws IOException {
    ScriptReader reader = new ScriptReader(script, name);
    for (Optional<Passage> next = reader.next(); next.isPresent(); next = reader.next()) {
      if (!run(next.get(), reader::copyData)) {
        return false;
      }
    }
    return true;
  }

  /** Returns whether every statement succeeded. A failure has been reported. */
  public boolean run(Passage passage, Supplier<InputStream> copyData) {
    canceled = false;
    int start = 0;
    try {
      for (Statement statement : Statement.split(passage.text())) {
        start = statement.tokens().get(0).start();
        run(statement, copyData.get());
      }
      return true;
    } catch (RuntimeException | StackOverflowError | OutOfMemoryError failure) {
      ErrorReport.print(failure, passage, start);
      return false;
    }
  }

  private void run(Statement statement, InputStream copyData) {
    turn.acquireUninterruptibly();
    try {
      throwIfCanceled();
      conversation.run(statement, format.printer(output), copyData).ifPresent(this::printTag);
    } finally {
      turn.release();
      output.flush();
    }
  }

  /** What a program will parse holds only the rows. */
  private void printTag(String tag) {
    if (format == Format.TABLE) {
      output.print(tag + "\n");
    } else {
      System.err.println(tag);
    }
  }

  /** Stops the running statement, and those after it in the same passage. */
  void cancel() {
    canceled = true;
    conversation.cancel();
  }

  void throwIfCanceled() {
    if (canceled) {
      throw Conversation.cancellation();
    }
  }

  /** Lets a statement that a signal interrupts clean up its files, and starts no further one. */
  public void cancelAtExit() {
    Runtime.getRuntime().addShutdownHook(new Thread(this::takeLastTurn));
  }

  private void takeLastTurn() {
    if (!turn.tryAcquire()) {
      cancel();
      try {
        boolean unused = turn.tryAcquire(EXIT_PATIENCE_SECONDS, TimeUnit.SECONDS);
      } catch (InterruptedException interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Says what closing the conversation will do to a transaction that is still open. */
  public void warnIfUncommitted() {
    if (conversation.status() == TransactionStatus.OPEN) {
      ErrorReport.printNotice("WARNING", "the transaction had no COMMIT, and is rolled back");
    }
  }
}
