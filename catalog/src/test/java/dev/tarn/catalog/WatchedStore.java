package dev.tarn.catalog;

import dev.tarn.catalog.store.Store;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/** Stands between the catalog and a real database, to count its round trips and to lose some. */
final class WatchedStore {
  enum Fault {
    NONE,
    COMMIT_LOST,
    REPLY_LOST,
    REPLY_LOST_AND_DOWN,
    DOWN,
    /** The connection breaks before COMMIT arrives. */
    CUT_BEFORE_COMMIT,
    /** The connection breaks before the reply to COMMIT arrives. */
    CUT_AFTER_COMMIT
  }

  final List<Connection> connections = new CopyOnWriteArrayList<>();
  final AtomicInteger trips = new AtomicInteger();
  final AtomicInteger transactions = new AtomicInteger();

  private final Store real;
  private volatile Fault fault = Fault.NONE;

  private volatile Fault following = Fault.NONE;

  WatchedStore(Store real) {
    this.real = real;
  }

  Store real() {
    return real;
  }

  Store watched() {
    return wrap(Store.class, real, "");
  }

  /** Lets one more transaction pass first. */
  void failAfterNext(Fault next) {
    following = next;
  }

  void fail(Fault next) {
    fault = next;
  }

  private <T> T wrap(Class<T> type, Object target, String sql) {
    return type.cast(
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> {
              try {
                return switch (method.getName()) {
                  case "connect" -> {
                    Connection connection = real.connect();
                    connections.add(connection);
                    yield wrap(Connection.class, connection, "");
                  }
                  case "prepareStatement" ->
                      wrap(
                          PreparedStatement.class,
                          method.invoke(target, arguments),
                          (String) arguments[0]);
                  case "execute" -> execute((PreparedStatement) target, sql.endsWith("COMMIT"));
                  default -> method.invoke(target, arguments);
                };
              } catch (InvocationTargetException thrown) {
                throw thrown.getCause();
              }
            }));
  }

  private boolean execute(PreparedStatement statement, boolean commits) throws SQLException {
    trips.incrementAndGet();
    transactions.addAndGet(commits ? 1 : 0);
    Fault now = commits || fault == Fault.DOWN ? fault : Fault.NONE;
    if (now == Fault.NONE) {
      if (commits) {
        fault = following;
        following = Fault.NONE;
      }
      return statement.execute();
    }
    fault = now == Fault.REPLY_LOST_AND_DOWN || now == Fault.DOWN ? Fault.DOWN : Fault.NONE;
    if (Set.of(Fault.REPLY_LOST, Fault.REPLY_LOST_AND_DOWN, Fault.CUT_AFTER_COMMIT).contains(now)) {
      statement.execute();
    }
    boolean cut = now == Fault.CUT_BEFORE_COMMIT || now == Fault.CUT_AFTER_COMMIT;
    throw new SQLException("injected", cut ? "08006" : "XX000");
  }
}
