package dev.tarn.catalog.access;

import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Sql;
import java.util.Optional;

/** The place of one rule in a {@link RuleBook}. It keeps rules of all kinds typed in one map. */
record Page<K, T>(RuleBook<K, T> book, K key) {
  Optional<T> read(Sql sql) {
    return book.find(sql, key);
  }

  Optional<ObjectId> object() {
    return book.objectOf(key);
  }

  void write(Sql sql, RuleEdits.Edit<Object> edit) {
    book.write(sql, key, typed(edit.before()), typed(edit.after()));
  }

  // Only rules of its own book are ever kept under a page.
  @SuppressWarnings("unchecked")
  Optional<T> typed(Optional<?> rule) {
    return (Optional<T>) rule;
  }

  @SuppressWarnings("unchecked")
  <L, U> Optional<Page<L, U>> in(RuleBook<L, U> other) {
    return book.equals(other) ? Optional.of((Page<L, U>) this) : Optional.empty();
  }
}
