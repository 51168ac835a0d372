package dev.tarn.rest.simulation;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;

/** Lets a proxy pass a call on. */
final class Reflection {
  private Reflection() {}

  /** Throws what the method throws. */
  static Object call(Object target, Method method, Object[] arguments) throws Exception {
    try {
      return method.invoke(target, arguments);
    } catch (InvocationTargetException thrown) {
      if (thrown.getCause() instanceof Error error) {
        throw error;
      }
      throw (Exception) thrown.getCause();
    }
  }
}
