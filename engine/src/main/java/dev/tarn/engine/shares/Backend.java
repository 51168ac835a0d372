package dev.tarn.engine.shares;

import dev.tarn.catalog.access.RoleId;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.Client;
import dev.tarn.engine.TransactionStatus;
import dev.tarn.engine.access.Door;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiConsumer;

/** A session as the node's other sessions see it. Any thread may look at it, or stop it. */
public final class Backend {
  private final int pid;
  private final RoleId user;
  private final Client client;
  private final Instant startedAt;
  private final BiConsumer<ErrorCode, String> cancel;
  private Optional<String> permit = Optional.empty();
  private volatile Activity activity;
  private volatile boolean terminated;
  private boolean worked;

  /**
   * What a session is doing, or did last.
   *
   * @param state in the words of {@code pg_stat_activity}
   */
  public record Activity(
      String state,
      Instant since,
      String application,
      Optional<Instant> transactionStart,
      Optional<Instant> queryStart,
      String query) {}

  Backend(int pid, RoleId user, Client client, Instant now, BiConsumer<ErrorCode, String> cancel) {
    this.pid = pid;
    this.user = user;
    this.client = client;
    this.startedAt = now;
    this.cancel = cancel;
    this.activity = new Activity("idle", now, "", Optional.empty(), Optional.empty(), "");
  }

  public int pid() {
    return pid;
  }

  public RoleId user() {
    return user;
  }

  public Door door() {
    return client.door();
  }

  /** Absent unless the client has come over the network. */
  public Optional<String> address() {
    return Optional.of(client.peer()).filter(unused -> client.door() != Door.LOCAL);
  }

  public Optional<Boolean> isEncrypted() {
    return client.isEncrypted();
  }

  /** Whether it has begun a statement since the last call. Only its own thread may ask. */
  public boolean hasWorked() {
    boolean answer = worked;
    worked = false;
    return answer;
  }

  public Instant startedAt() {
    return startedAt;
  }

  public Activity activity() {
    return activity;
  }

  /** See {@link Signals}. */
  public synchronized String permit() {
    if (permit.isEmpty()) {
      permit = Optional.of(UUID.randomUUID().toString());
    }
    return permit.get();
  }

  /** The text must hold no secret. */
  public void busy(String query, Instant start, Instant transactionStart) {
    worked = true;
    activity =
        new Activity(
            "active",
            start,
            activity.application(),
            Optional.of(transactionStart),
            Optional.of(start),
            query);
  }

  public void idle(TransactionStatus status, String application, Instant now) {
    Activity last = activity;
    activity =
        new Activity(
            switch (status) {
              case IDLE -> "idle";
              case OPEN -> "idle in transaction";
              case FAILED -> "idle in transaction (aborted)";
            },
            now,
            application,
            last.transactionStart().filter(unused -> status != TransactionStatus.IDLE),
            last.queryStart(),
            last.query());
  }

  void cancel() {
    cancel.accept(ErrorCode.CANCELED, "canceling statement due to user request");
  }

  void terminate() {
    terminated = true;
    TarnException reason = termination();
    client.disconnect(reason);
    cancel.accept(reason.code(), reason.getMessage());
  }

  /** For a client that has no connection to lose. */
  public void requireAlive() {
    if (terminated) {
      throw termination();
    }
  }

  private static TarnException termination() {
    return new TarnException(
        ErrorCode.SHUTTING_DOWN, "terminating connection due to administrator command");
  }
}
