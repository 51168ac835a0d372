package dev.tarn.engine.context;

import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A value that is made when it is first needed, since most short runs never need it. */
public final class Lazy<T> {
  private final Supplier<T> maker;
  private @Nullable T value;

  public Lazy(Supplier<T> maker) {
    this.maker = maker;
  }

  public synchronized T get() {
    if (value == null) {
      value = maker.get();
    }
    return value;
  }

  synchronized Optional<T> ifMade() {
    return Optional.ofNullable(value);
  }
}
