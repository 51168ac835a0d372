package dev.tarn.catalog;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** A namespace as it would be after some changes. */
public record Overlay(
    Namespace base, Map<ObjectId, Entry> changed, Map<ObjectId, Set<ObjectId>> reads)
    implements Namespace {
  @Override
  public Optional<Entry> entry(ObjectId id) {
    return Optional.ofNullable(changed.get(id)).or(() -> base.entry(id));
  }

  @Override
  public Optional<Entry> find(ObjectId parent, String name) {
    return changed.values().stream()
        .filter(entry -> entry.live() && entry.isNamed(parent, name))
        .findAny()
        .or(() -> base.find(parent, name).filter(this::unchanged));
  }

  @Override
  public List<Entry> all() {
    return Stream.concat(
            base.all().stream().filter(this::unchanged),
            changed.values().stream().filter(entry -> entry.live() && !entry.isInternal()))
        .toList();
  }

  @Override
  public List<Entry> children(ObjectId parent) {
    return Stream.concat(
            base.children(parent).stream().filter(this::unchanged),
            changed.values().stream()
                .filter(entry -> entry.live() && entry.parent().equals(parent)))
        .toList();
  }

  @Override
  public List<Entry> dependents(ObjectId id) {
    return Stream.concat(
            base.dependents(id).stream().filter(this::unchanged),
            changed.values().stream()
                .filter(
                    entry -> entry.live() && reads.getOrDefault(entry.id(), Set.of()).contains(id)))
        .toList();
  }

  private boolean unchanged(Entry entry) {
    return !changed.containsKey(entry.id());
  }
}
