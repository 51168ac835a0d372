package dev.tarn.rest.simulation;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * Every call of one node to storage or to the metadata database passes here, where it can fail or
 * wait for another node.
 */
final class Calls {
  private final Thread player = Thread.currentThread();
  private Optional<Trap> trap = Optional.empty();
  private int countdown;
  private Optional<Call> sprungAt = Optional.empty();
  private volatile boolean crashed;
  private final List<String> lasting = new ArrayList<>();
  private final List<String> uncommitted = new ArrayList<>();

  /**
   * One call.
   *
   * @param locked whether the node holds the database's write lock
   */
  record Call(String text, boolean writes, boolean locked) {}

  /** How a call fails. */
  enum Failure {
    /** It alone fails, in a way that is not worth another try. */
    ERROR,
    /** It alone fails, as if the connection broke. */
    CUT,
    /** It fails, and so does every later one. */
    CRASH
  }

  /** What happens at the nth of the calls that count, from 1. */
  sealed interface Trap {
    int nth();

    boolean counts(Call call);
  }

  /**
   * A call fails.
   *
   * @param late whether it takes effect first
   */
  record Fault(int nth, boolean onlyWrites, boolean late, Failure failure) implements Trap {
    @Override
    public boolean counts(Call call) {
      return call.writes() || !onlyWrites;
    }
  }

  /** Something else happens before a call. It could not get the lock while this node holds it. */
  record Pause(int nth, boolean onlyWrites, Runnable meanwhile) implements Trap {
    @Override
    public boolean counts(Call call) {
      return !call.locked() && (call.writes() || !onlyWrites);
    }
  }

  /** The real call. */
  @FunctionalInterface
  interface Effect<T, E extends Exception> {
    T run() throws E;
  }

  void set(Trap next) {
    trap = Optional.of(next);
    countdown = next.nth();
    sprungAt = Optional.empty();
  }

  /** Removes the trap, and returns the call at which it sprang. */
  Optional<Call> clear() {
    Optional<Call> call = sprungAt;
    trap = Optional.empty();
    sprungAt = Optional.empty();
    return call;
  }

  void crash() {
    crashed = true;
  }

  boolean hasCrashed() {
    return crashed;
  }

  <T, E extends Exception> T make(Call call, Effect<T, E> effect, Function<Failure, E> error)
      throws E {
    if (crashed) {
      throw error.apply(Failure.CRASH);
    }
    // When another thread's calls come is not up to the seed.
    if (Thread.currentThread() != player
        || trap.isEmpty()
        || !trap.get().counts(call)
        || --countdown > 0) {
      return noting(call, effect);
    }
    Trap sprung = trap.get();
    trap = Optional.empty();
    sprungAt = Optional.of(call);
    if (sprung instanceof Pause pause) {
      pause.meanwhile().run();
      return noting(call, effect);
    }
    Fault fault = (Fault) sprung;
    crashed = fault.failure() == Failure.CRASH;
    if (fault.late()) {
      noting(call, effect);
    }
    throw error.apply(fault.failure());
  }

  private <T, E extends Exception> T noting(Call call, Effect<T, E> effect) throws E {
    T result = effect.run();
    synchronized (this) {
      if (call.text().startsWith("BEGIN")) {
        uncommitted.clear();
      } else if (call.locked()) {
        uncommitted.add(call.text());
        if (call.text().equals("COMMIT")) {
          lasting.addAll(uncommitted);
        }
      } else if (call.writes()) {
        lasting.add(call.text());
      }
    }
    return result;
  }

  /** The calls that have left something behind, in a lake on SQLite. */
  synchronized List<String> lasting() {
    return lasting.stream().sorted().toList();
  }
}
