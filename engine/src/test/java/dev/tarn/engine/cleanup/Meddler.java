package dev.tarn.engine.cleanup;

import dev.tarn.catalog.retention.Timing;
import dev.tarn.engine.Wiring;
import dev.tarn.table.storage.Store;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.Deque;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.atomic.AtomicInteger;

/** A node's clock, and a way to act or to fail at a chosen step of what that node does. */
final class Meddler extends Clock {
  private final Map<String, Deque<Runnable>> plans = new ConcurrentHashMap<>();
  private final AtomicInteger transactions = new AtomicInteger();
  private volatile Duration ahead = Duration.ZERO;

  Wiring wiring(Timing timing) {
    return Wiring.DIRECT
        .withClock(this)
        .withTiming(timing.withoutHeartbeat())
        .withStorage(store -> watched(Store.class, store))
        .withDatabase(store -> watched(dev.tarn.catalog.store.Store.class, store));
  }

  void advance(Duration time) {
    ahead = ahead.plus(time);
  }

  /** Acts once a run of clean-up has marked what is live, and before it condemns anything. */
  void duringSurvey(Runnable action) {
    before("list", 1, action);
  }

  /** Acts before the nth call from now of a store's method. A transaction calls {@code begin}. */
  void before(String method, int nth, Runnable action) {
    Deque<Runnable> steps = new ConcurrentLinkedDeque<>(Collections.nCopies(nth - 1, () -> {}));
    steps.add(action);
    plans.put(method, steps);
  }

  /** Whether all that was planned has happened. What has not is given up. */
  boolean hasActed() {
    boolean all = plans.values().stream().allMatch(Deque::isEmpty);
    plans.clear();
    return all;
  }

  int transactions() {
    return transactions.get();
  }

  private <T> T watched(Class<T> type, T store) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> {
              if (method.getName().equals("begin")) {
                transactions.incrementAndGet();
              }
              Optional.ofNullable(plans.get(method.getName()))
                  .map(Deque::poll)
                  .ifPresent(Runnable::run);
              try {
                return method.invoke(store, arguments);
              } catch (InvocationTargetException failure) {
                throw failure.getCause();
              }
            }));
  }

  @Override
  public Instant instant() {
    return Instant.now().plus(ahead);
  }

  @Override
  public ZoneId getZone() {
    return ZoneOffset.UTC;
  }

  @Override
  public Clock withZone(ZoneId zone) {
    return Clock.offset(Clock.system(zone), ahead);
  }
}
