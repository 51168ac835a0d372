package dev.tarn.rest.simulation;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.table.storage.Store;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Set;

/** Passes each call to a store of files through {@link Calls}, file by file. */
record WatchedStorage(Store real, Calls calls, SimulatedClock clock) implements InvocationHandler {
  private static final Set<String> WRITES = Set.of("write", "writeIfAbsent", "upload");
  private static final Set<String> BATCHES = Set.of("createAll", "uploadAll");

  Store store() {
    return (Store)
        Proxy.newProxyInstance(getClass().getClassLoader(), new Class<?>[] {Store.class}, this);
  }

  @Override
  public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
    String name = method.getName();
    if (BATCHES.contains(name)) {
      return InvocationHandler.invokeDefault(proxy, method, arguments);
    } else if (arguments == null) {
      return Reflection.call(real, method, arguments);
    }
    String location = String.valueOf(arguments[name.equals("upload") ? 1 : 0]);
    String text =
        name + " " + location.replaceAll(".*\\.(?=[a-z]+$)", "*.").replaceAll(".*/(?=.)", "");
    return calls.make(
        new Calls.Call(text, WRITES.contains(name) || name.startsWith("delete"), false),
        () -> {
          Object result = Reflection.call(real, method, arguments);
          if (WRITES.contains(name)) {
            clock.date(location);
          }
          return result;
        },
        failure ->
            new TarnException(
                failure == Calls.Failure.CUT ? ErrorCode.STORAGE_UNAVAILABLE : ErrorCode.IO_ERROR,
                "%s at %s",
                Reply.INJECTED,
                text));
  }
}
