package dev.tarn.engine.cleanup;

import dev.tarn.catalog.retention.Timing;
import dev.tarn.engine.Wiring;
import dev.tarn.table.storage.Store;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.PreparedStatement;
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
import java.util.function.BiConsumer;
import java.util.function.BiFunction;

/** A node's clock, and a way to act or to fail at a chosen step of what that node does. */
final class Meddler extends Clock {
  private final Map<String, Deque<Runnable>> plans = new ConcurrentHashMap<>();
  private final Map<String, Runnable> statements = new ConcurrentHashMap<>();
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

  /** Acts before the next run of a statement that begins so. */
  void beforeStatement(String start, Runnable action) {
    statements.put(start, action);
  }

  /** Whether all that was planned has happened. What has not is given up. */
  boolean hasActed() {
    boolean all = plans.values().stream().allMatch(Deque::isEmpty) && statements.isEmpty();
    statements.clear();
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
              String name = method.getName().equals("listWithin") ? "list" : method.getName();
              if (name.equals("begin")) {
                transactions.incrementAndGet();
              }
              Optional.ofNullable(plans.get(name)).map(Deque::poll).ifPresent(Runnable::run);
              try {
                Object result = method.invoke(store, arguments);
                return result instanceof Connection connection ? watched(connection) : result;
              } catch (InvocationTargetException failure) {
                throw failure.getCause();
              }
            }));
  }

  private Connection watched(Connection connection) {
    return forwarding(
        Connection.class,
        connection,
        (method, arguments) -> {},
        (result, arguments) ->
            result instanceof PreparedStatement statement
                ? watched(statement, (String) arguments[0])
                : result);
  }

  private PreparedStatement watched(PreparedStatement statement, String text) {
    return forwarding(
        PreparedStatement.class,
        statement,
        (method, arguments) -> {
          if (method.startsWith("execute")) {
            statements.keySet().stream()
                .filter(text::startsWith)
                .findAny()
                .map(statements::remove)
                .ifPresent(Runnable::run);
          }
        },
        (result, arguments) -> result);
  }

  private static <T> T forwarding(
      Class<T> type,
      T target,
      BiConsumer<String, Object[]> before,
      BiFunction<Object, Object[], Object> after) {
    return type.cast(
        Proxy.newProxyInstance(
            Meddler.class.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> {
              before.accept(method.getName(), arguments);
              try {
                return after.apply(method.invoke(target, arguments), arguments);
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
