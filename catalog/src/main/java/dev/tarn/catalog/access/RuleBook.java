package dev.tarn.catalog.access;

import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Sql;
import java.util.Map;
import java.util.Optional;

/**
 * A kind of rule, and how it is stored. {@link Rules} gives each kind a cache, transactions and the
 * detection of lost races. The rules must be immutable values, and the books constants.
 *
 * @param <K> what a rule is looked up by
 * @param <T> the rule, which is changed as a whole
 */
public interface RuleBook<K, T> {
  Optional<T> find(Sql sql, K key);

  Map<K, T> all(Sql sql);

  /** Either side is absent where there is no such rule. */
  void write(Sql sql, K key, Optional<T> before, Optional<T> after);

  /** The object without which a new rule is not worth keeping. */
  default Optional<ObjectId> objectOf(K key) {
    return Optional.empty();
  }

  /**
   * Whether a recipient must not find its rules, since their keys are names that they could try.
   */
  default boolean isHiddenFromRecipients() {
    return false;
  }
}
