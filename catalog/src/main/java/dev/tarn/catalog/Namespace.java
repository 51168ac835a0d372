package dev.tarn.catalog;

import java.util.List;
import java.util.Optional;

/** The objects of a lake at one moment. */
public interface Namespace {
  Namespace EMPTY =
      new Namespace() {
        @Override
        public Optional<Entry> entry(ObjectId id) {
          return Optional.empty();
        }

        @Override
        public Optional<Entry> find(ObjectId parent, String name) {
          return Optional.empty();
        }

        @Override
        public List<Entry> all() {
          return List.of();
        }

        @Override
        public List<Entry> dependents(ObjectId id) {
          return List.of();
        }
      };

  /** The object's entry, which may be a tombstone. */
  Optional<Entry> entry(ObjectId id);

  /** The live object that has this name. */
  Optional<Entry> find(ObjectId parent, String name);

  /** Every live object. This costs as much as the lake has objects. */
  List<Entry> all();

  /** The live objects that read this one. */
  List<Entry> dependents(ObjectId id);

  default Optional<Entry> live(ObjectId id) {
    return entry(id).filter(Entry::live);
  }

  default List<Entry> children(ObjectId parent) {
    return all().stream().filter(entry -> entry.parent().equals(parent)).toList();
  }
}
