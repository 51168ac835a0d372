package dev.tarn.engine.govern;

import dev.tarn.catalog.access.RoleId;
import dev.tarn.catalog.guard.Policy;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The row policies that hold for one user on one version of a table. The table's own and those of
 * each label combine among themselves as in PostgreSQL, and a row must pass them all. So a label
 * can only hide, which matters since any writer can bring one along.
 */
public final class RowSecurity {
  static final RowSecurity OFF = new RowSecurity(List.of(), List.of());

  /**
   * The policies of the table or of one label.
   *
   * @param columns those with the label; one is absent where this version lacks it
   * @param followed whether the label only came with data
   */
  record Source(
      Optional<String> label,
      List<Policy> policies,
      List<Optional<List<String>>> columns,
      boolean followed) {
    boolean hasPermissive() {
      return policies.stream().anyMatch(policy -> !policy.restrictive());
    }

    /** Whether it leaves admitting rows to another. A label whose last policy went admits none. */
    boolean onlyNarrows() {
      return !hasPermissive() && (label.isEmpty() || !policies.isEmpty());
    }
  }

  private final List<Source> sources;
  private final List<RoleId> roles;
  private final Optional<RowCondition> ofShare;

  RowSecurity(List<Source> sources, List<RoleId> roles) {
    this(sources, roles, Optional.empty());
  }

  private RowSecurity(List<Source> sources, List<RoleId> roles, Optional<RowCondition> ofShare) {
    this.sources = sources;
    this.roles = roles;
    this.ofShare = ofShare;
  }

  /** For a reader through a share, whose predicate a row must meet too. */
  RowSecurity and(RowCondition predicate) {
    return predicate.equals(RowCondition.always())
        ? this
        : new RowSecurity(sources, roles, Optional.of(predicate));
  }

  public boolean isOn() {
    return !sources.isEmpty() || ofShare.isPresent();
  }

  List<Source> sources() {
    return sources;
  }

  /** Which existing rows the action reaches. */
  public RowCondition using(Policy.Action action) {
    return condition(action, Policy::using);
  }

  /** Which rows the action may leave behind. */
  public RowCondition check(Policy.Action action) {
    return condition(action, policy -> policy.check().or(policy::using));
  }

  private RowCondition condition(
      Policy.Action action, Function<Policy, Optional<String>> expression) {
    if (!isOn()) {
      return RowCondition.always();
    }
    boolean admitted =
        sources.stream().anyMatch(source -> source.hasPermissive() && !source.followed());
    List<RowCondition> all = new ArrayList<>(ofShare.stream().toList());
    for (Source source : sources) {
      List<RowCondition> permissive = new ArrayList<>();
      for (Policy policy : source.policies()) {
        if (policy.isFor(action) && isTo(policy)) {
          expression
              .apply(policy)
              .map(text -> of(source, policy, text))
              .ifPresent((policy.restrictive() ? all : permissive)::add);
        }
      }
      if (!admitted || !source.onlyNarrows()) {
        if (permissive.isEmpty()) {
          return RowCondition.never();
        }
        all.add(new RowCondition.Any(permissive));
      }
    }
    return new RowCondition.All(all);
  }

  boolean isTo(Policy policy) {
    for (RoleId role : roles) {
      if (policy.roles().contains(role)) {
        return true;
      }
    }
    return false;
  }

  private static RowCondition of(Source source, Policy policy, String text) {
    Function<Optional<List<String>>, RowCondition> holds =
        value ->
            new RowCondition.Holds(new Rule("policy", policy.name(), source.label(), text, value));
    return source.label().isEmpty()
        ? holds.apply(Optional.empty())
        : new RowCondition.All(
            source.columns().stream()
                .map(column -> column.isEmpty() ? RowCondition.never() : holds.apply(column))
                .toList());
  }

  /** The paths of this version's fields that a label's policies read. */
  Stream<List<String>> labelledColumns() {
    return sources.stream().flatMap(source -> source.columns().stream()).flatMap(Optional::stream);
  }
}
