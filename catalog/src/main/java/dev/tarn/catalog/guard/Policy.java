package dev.tarn.catalog.guard;

import dev.tarn.catalog.access.RoleId;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A row policy, with PostgreSQL's meaning.
 *
 * @param using which existing rows it admits, as the engine encodes an expression
 * @param check which new rows it admits; if absent, those that {@code using} would
 */
public record Policy(
    String name,
    boolean restrictive,
    Action action,
    Set<RoleId> roles,
    Optional<String> using,
    Optional<String> check) {
  /** What a statement does with rows. */
  public enum Action {
    ALL,
    SELECT,
    INSERT,
    UPDATE,
    DELETE
  }

  public Policy {
    roles = Set.copyOf(roles);
  }

  public boolean isFor(Action wanted) {
    return action == Action.ALL || action == wanted;
  }

  public Stream<String> expressions() {
    return Stream.concat(using.stream(), check.stream());
  }

  public Policy named(String newName) {
    return new Policy(newName, restrictive, action, roles, using, check);
  }

  public Policy to(Set<RoleId> others) {
    return new Policy(name, restrictive, action, others, using, check);
  }
}
