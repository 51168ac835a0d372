package dev.tarn.rest.simulation;

import dev.tarn.catalog.store.Fault;
import dev.tarn.catalog.store.Store;
import dev.tarn.common.ErrorCode;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicBoolean;

/** Passes each round trip to the metadata database through {@link Calls}. */
record WatchedDatabase(Store real, Calls calls) {
  private static final String CUT = "08006";

  /** These join a transaction at random, so a seed would not play the same if they counted. */
  private static final String SWEEP = "DELETE FROM (writes|receipts) WHERE \\w+ < \\?";

  Store store() {
    return proxy(
        Store.class,
        (proxy, method, arguments) -> {
          if (method.getName().equals("connect")) {
            return connection(real.connect());
          } else if (method.getName().equals("explain")
              && arguments[0] instanceof SQLException failure
              && CUT.equals(failure.getSQLState())) {
            return new Fault(Fault.Kind.UNREACHABLE, ErrorCode.CONNECTION_FAILURE, Reply.INJECTED);
          }
          return Reflection.call(real, method, arguments);
        });
  }

  private Connection connection(Connection connection) {
    AtomicBoolean locked = new AtomicBoolean();
    return proxy(
        Connection.class,
        (proxy, method, arguments) -> {
          Object result = Reflection.call(connection, method, arguments);
          return result instanceof PreparedStatement statement
                  && !((String) arguments[0]).matches(SWEEP)
              ? statement(statement, (String) arguments[0], locked)
              : result;
        });
  }

  private PreparedStatement statement(
      PreparedStatement statement, String sql, AtomicBoolean locked) {
    boolean begins = sql.startsWith(real.begin().get(0));
    boolean ends = sql.endsWith("COMMIT") || sql.endsWith("ROLLBACK");
    String text = sql.substring(0, Math.min(60, sql.length())).replace('\n', ' ');
    return proxy(
        PreparedStatement.class,
        (proxy, method, arguments) -> {
          if (!method.getName().equals("execute")) {
            return Reflection.call(statement, method, arguments);
          }
          boolean held = locked.getAndSet((begins || locked.get()) && !ends);
          return calls.make(
              new Calls.Call(text, begins || ends, held),
              statement::execute,
              failure ->
                  new SQLException(Reply.INJECTED, failure == Calls.Failure.CUT ? CUT : "XX000"));
        });
  }

  private static <T> T proxy(Class<T> type, InvocationHandler handler) {
    return type.cast(
        Proxy.newProxyInstance(
            WatchedDatabase.class.getClassLoader(), new Class<?>[] {type}, handler));
  }
}
