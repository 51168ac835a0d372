package dev.tarn.server.pgwire;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A connection's prepared statements, or its portals. The one without a name can be replaced. */
final class Names<T> {
  static final int MAX_COUNT = 10_000;

  private final String kind;
  private final ErrorCode undefined;
  private final ErrorCode duplicate;
  private final Consumer<T> release;
  private final Map<String, T> byName = new HashMap<>();

  Names(String kind, ErrorCode undefined, ErrorCode duplicate, Consumer<T> release) {
    this.kind = kind;
    this.undefined = undefined;
    this.duplicate = duplicate;
    this.release = release;
  }

  T get(String name) {
    T found = byName.get(name);
    if (found == null) {
      throw missing(name);
    }
    return found;
  }

  /** Makes the value only once its name is known to be free. */
  void add(String name, Supplier<T> value) {
    if (name.isEmpty()) {
      remove(name);
    } else if (byName.containsKey(name)) {
      throw new TarnException(duplicate, "%s \"%s\" already exists", kind, name);
    } else if (byName.size() >= MAX_COUNT) {
      throw new TarnException(
              ErrorCode.LIMIT_EXCEEDED, "a connection can hold at most %d %ss", MAX_COUNT, kind)
          .withHint("Close those that are no longer needed.");
    }
    byName.put(name, value.get());
  }

  void remove(String name) {
    Optional.ofNullable(byName.remove(name)).ifPresent(release);
  }

  void removeExisting(String name) {
    if (!byName.containsKey(name)) {
      throw missing(name);
    }
    remove(name);
  }

  void clear() {
    List.copyOf(byName.keySet()).forEach(this::remove);
  }

  private TarnException missing(String name) {
    return new TarnException(undefined, "%s \"%s\" does not exist", kind, name);
  }
}
