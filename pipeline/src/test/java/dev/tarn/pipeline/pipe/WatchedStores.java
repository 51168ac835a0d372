package dev.tarn.pipeline.pipe;

import dev.tarn.engine.Wiring;
import dev.tarn.table.storage.Store;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.function.BiConsumer;

/** Lets a test see each call of a lake's stores, or act just before it. */
final class WatchedStores {
  private WatchedStores() {}

  /** The watcher gets the method's name and its arguments. */
  static Wiring by(BiConsumer<String, List<Object>> watcher) {
    return Wiring.DIRECT.withStorage(
        store ->
            (Store)
                Proxy.newProxyInstance(
                    Store.class.getClassLoader(),
                    new Class<?>[] {Store.class},
                    (proxy, method, arguments) -> {
                      watcher.accept(
                          method.getName(), arguments == null ? List.of() : List.of(arguments));
                      try {
                        return method.invoke(store, arguments);
                      } catch (InvocationTargetException failure) {
                        throw failure.getCause();
                      }
                    }));
  }
}
