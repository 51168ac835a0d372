package dev.tarn.catalog.access;

import static java.util.Objects.requireNonNull;

import dev.tarn.catalog.ObjectId;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;

/**
 * What one statement has done to its transaction's edits, whatever the kind of rule.
 *
 * @param created the objects that have got their first owner, which is no change of a rule
 * @param objects the others whose rules have changed
 * @param roles the names of the roles that have changed
 * @param configured the roles whose properties or settings have
 */
public record RuleChanges(
    boolean any,
    Set<ObjectId> created,
    Set<ObjectId> objects,
    Set<String> roles,
    Set<RoleId> configured) {
  private static final RuleChanges NONE =
      new RuleChanges(false, Set.of(), Set.of(), Set.of(), Set.of());

  public static RuleChanges between(RuleEdits earlier, RuleEdits later) {
    return between(earlier, later, object -> false);
  }

  /** Only an object that the statement {@code wrote} can be new. */
  public static RuleChanges between(RuleEdits earlier, RuleEdits later, Predicate<ObjectId> wrote) {
    if (earlier.equals(later)) {
      return NONE;
    }
    Set<ObjectId> created = new LinkedHashSet<>();
    Set<ObjectId> objects = new LinkedHashSet<>();
    boolean any = !SharedMap.differences(earlier.tokens(), later.tokens()).isEmpty();
    for (Securable on : SharedMap.differences(earlier.acls(), later.acls())) {
      boolean isNew =
          !earlier.acls().containsKey(on)
              && requireNonNull(later.acls().get(on)).before().isEmpty()
              && on.object().filter(wrote).isPresent();
      on.object().ifPresent((isNew ? created : objects)::add);
      any |= !isNew;
    }
    Set<RoleId> configured = new LinkedHashSet<>();
    for (Page<?, ?> page : SharedMap.differences(earlier.pages(), later.pages())) {
      page.object().ifPresent(objects::add);
      if (page.key() instanceof RoleId role) {
        configured.add(role);
      }
      any = true;
    }
    Set<String> roles = new TreeSet<>();
    for (RoleId id : SharedMap.differences(earlier.roles(), later.roles())) {
      RuleEdits.Edit<Role> edit =
          requireNonNull(later.roles().getOrDefault(id, earlier.roles().get(id)));
      edit.after().or(edit::before).map(Role::name).ifPresent(roles::add);
    }
    return new RuleChanges(any || !roles.isEmpty(), created, objects, roles, configured);
  }
}
