package dev.tarn.catalog.access;

import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An immutable map whose changed copies share most of it, so that a transaction can make ten
 * thousand users without copying all the earlier ones for each.
 */
final class SharedMap<K, V> extends AbstractMap<K, V> {
  private static final int PARTS = 127;

  private final List<Map<K, V>> parts;
  private final boolean empty;

  SharedMap() {
    this(Collections.nCopies(PARTS, Map.of()));
  }

  private SharedMap(List<Map<K, V>> parts) {
    this.parts = parts;
    this.empty = parts.stream().allMatch(Map::isEmpty);
  }

  /** A copy in which the key has this value, or none. */
  SharedMap<K, V> with(K key, Optional<V> value) {
    Map<K, V> part = new HashMap<>(parts.get(partOf(key)));
    part.compute(key, (unused, old) -> value.orElse(null));
    List<Map<K, V>> changed = new ArrayList<>(parts);
    changed.set(partOf(key), part);
    return new SharedMap<>(changed);
  }

  /** The keys whose values differ. It skips the parts that the two share. */
  static <K, V> Set<K> differences(Map<K, V> one, Map<K, V> other) {
    Set<K> keys = new HashSet<>();
    if (one instanceof SharedMap<K, V> first && other instanceof SharedMap<K, V> second) {
      for (int i = 0; i < PARTS; i++) {
        if (!first.parts.get(i).equals(second.parts.get(i))) {
          keys.addAll(differences(first.parts.get(i), second.parts.get(i)));
        }
      }
    } else {
      keys.addAll(one.keySet());
      keys.addAll(other.keySet());
      keys.removeIf(key -> Objects.equals(one.get(key), other.get(key)));
    }
    return keys;
  }

  private static int partOf(Object key) {
    return Math.floorMod(key.hashCode(), PARTS);
  }

  @Override
  public @Nullable V get(Object key) {
    return parts.get(partOf(key)).get(key);
  }

  @Override
  public boolean containsKey(Object key) {
    return get(key) != null;
  }

  @Override
  public boolean isEmpty() {
    return empty;
  }

  @Override
  public Set<Map.Entry<K, V>> entrySet() {
    if (empty) {
      return Set.of();
    }
    Map<K, V> all = new HashMap<>();
    parts.forEach(all::putAll);
    return Collections.unmodifiableMap(all).entrySet();
  }
}
