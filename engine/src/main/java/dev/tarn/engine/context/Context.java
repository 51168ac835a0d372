package dev.tarn.engine.context;

import dev.tarn.catalog.ObjectId;
import dev.tarn.common.Cancellation;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.SqlType;
import dev.tarn.common.TarnException;
import dev.tarn.engine.Client;
import dev.tarn.engine.Notice;
import dev.tarn.engine.access.Rights;
import dev.tarn.table.TemporaryObjects;
import dev.tarn.table.Transaction;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What one run of one statement works with. */
public final class Context {
  private final Resources lake;
  private final SessionState session;
  private final SystemObjects system;
  private final Client client;
  private final Cancellation cancellation;
  private final Instant startedAt = Instant.now().truncatedTo(ChronoUnit.MICROS);
  private final List<Notice> notices = new ArrayList<>();
  private final Map<Integer, SqlType> parameterTypes = new HashMap<>();
  private boolean describing;
  private boolean alone;

  public Context(
      Resources lake,
      SessionState session,
      SystemObjects system,
      Client client,
      Cancellation cancellation) {
    this.lake = lake;
    this.session = session;
    this.system = system;
    this.client = client;
    this.cancellation = cancellation;
  }

  public Resources lake() {
    return lake;
  }

  public SessionState session() {
    return session;
  }

  public SystemObjects system() {
    return system;
  }

  public Client client() {
    return client;
  }

  public Cancellation cancellation() {
    return cancellation;
  }

  public Instant startedAt() {
    return startedAt;
  }

  public String user() {
    return session.user();
  }

  /** What the user may do, as of the statement's start. */
  public Rights rights() {
    return new Rights(user());
  }

  public Settings settings() {
    return session.settings();
  }

  public Transaction transaction() {
    return session.transaction();
  }

  public Names names() {
    return new Names(this, transaction().namespace());
  }

  /**
   * Notices wait for the statement's end, so that a statement that is run again gives them once.
   */
  public void notice(Notice notice) {
    if (settings().shows(notice)) {
      notices.add(notice);
    }
  }

  public void sendNotices() {
    notices.forEach(client::notice);
    notices.clear();
  }

  /** Whether the statement is only being described, with NULL for its parameters. */
  public boolean isDescribing() {
    return describing;
  }

  public void setDescribing() {
    describing = true;
  }

  /** Tells that the statement is a transaction of its own. */
  public Context alone() {
    alone = true;
    return this;
  }

  /** Refuses a statement that nothing can undo, if a later failure would have to. */
  public void requireAlone(String statement) {
    if (!alone) {
      throw new TarnException(
              ErrorCode.ACTIVE_TRANSACTION, "%s cannot run inside a transaction block", statement)
          .withHint("Send it on its own, outside BEGIN.");
    }
  }

  /** The types that the statement's queries inferred for its parameters, by number. */
  public Map<Integer, SqlType> parameterTypes() {
    return parameterTypes;
  }

  /** Throws unless {@code statement} may change objects of this schema. */
  public void requireWritable(String statement, ObjectId schema) {
    transaction().requireWritable(schema);
    if (settings().readOnly() && !schema.equals(TemporaryObjects.SCHEMA)) {
      throw new TarnException(
          ErrorCode.READ_ONLY, "cannot execute %s in a read-only transaction", statement);
    }
  }
}
