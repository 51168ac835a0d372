package dev.tarn.engine.context;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Namespace;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Ref;
import dev.tarn.catalog.access.Rules;
import java.util.List;
import java.util.Optional;

/**
 * The feeds that an {@link dev.tarn.engine.Extension} keeps in schemas, beside tables and views.
 */
public interface Feeds {
  Feeds NONE =
      new Feeds() {
        @Override
        public Optional<Feed> find(Rules rules, ObjectId schema, String name) {
          return Optional.empty();
        }

        @Override
        public void requireRoom(Rules rules, Ref branch, Namespace before, List<Entry> changed) {}

        @Override
        public void dropWith(Context context, Entry schema) {}
      };

  Optional<Feed> find(Rules rules, ObjectId schema, String name);

  /** Throws if a change of objects takes a feed's name, or its schema. */
  void requireRoom(Rules rules, Ref branch, Namespace before, List<Entry> changed);

  /** Drops the feeds of a schema that goes with all that it holds. */
  void dropWith(Context context, Entry schema);
}
