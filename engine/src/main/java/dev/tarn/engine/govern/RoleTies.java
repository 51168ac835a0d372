package dev.tarn.engine.govern;

import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.access.Role;
import dev.tarn.catalog.access.RoleId;
import dev.tarn.catalog.access.Rules;
import dev.tarn.catalog.access.Securable;
import dev.tarn.catalog.guard.Guards;
import dev.tarn.catalog.guard.Policy;
import dev.tarn.catalog.guard.Subject;
import dev.tarn.catalog.pipeline.Pipeline;
import dev.tarn.catalog.pipeline.PipelineId;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.TarnException;
import dev.tarn.engine.context.Context;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The policies and masks that name a role. */
public final class RoleTies {
  private RoleTies() {}

  /** As in PostgreSQL, a policy on a table that is there keeps its roles from being dropped. */
  public static void requireNoPolicy(Context context, Role role) {
    Guards.all(context.rules())
        .forEach(
            (subject, guards) -> {
              for (Policy policy : guards.policies()) {
                if (policy.roles().contains(role.id())) {
                  title(context, subject)
                      .ifPresent(
                          title -> {
                            throw new TarnException(
                                    ErrorCode.DEPENDENT_OBJECTS,
                                    "role \"%s\" cannot be dropped because some objects depend on it",
                                    role.name())
                                .withDetail("target of policy %s on %s", policy.name(), title)
                                .withHint("DROP OWNED BY takes it out of policies.");
                          });
                }
              }
            });
  }

  private static Optional<String> title(Context context, Subject subject) {
    return subject instanceof Subject.OfTable table
        ? MainObjects.of(context).live(table.table()).map(entry -> "table " + entry.name())
        : Optional.of("label " + Quoting.literal(((Subject.OfLabel) subject).label()));
  }

  /** The rules in which no policy or mask names the role. A policy for it alone goes. */
  public static Rules without(Rules rules, RoleId role) {
    UnaryOperator<Set<RoleId>> others =
        roles -> roles.stream().filter(id -> !id.equals(role)).collect(toSet());
    Rules left = rules;
    for (Map.Entry<Subject, Guards> each : Guards.all(rules).entrySet()) {
      Guards guards = each.getValue();
      Guards kept =
          new Guards(
              guards.rowSecurity(),
              guards.policies().stream()
                  .map(policy -> policy.to(others.apply(policy.roles())))
                  .filter(policy -> !policy.roles().isEmpty())
                  .toList(),
              guards.masks().stream()
                  .map(mask -> mask.excepting(others.apply(mask.except())))
                  .toList(),
              guards.labels());
      left = kept.equals(guards) ? left : kept.putOn(each.getKey(), left);
    }
    return left;
  }

  public static List<String> namesOf(Rules rules, Stream<RoleId> roles) {
    return roles
        .flatMap(
            id ->
                id.equals(RoleId.PUBLIC)
                    ? Stream.of("public")
                    : rules.role(id).map(Role::name).stream())
        .sorted()
        .toList();
  }

  /** The mirror, pipe, stream or task that a securable is, unless that has been dropped. */
  public static Optional<Pipeline> pipeline(Rules rules, Securable on) {
    return on.kind() == Securable.Kind.PIPELINE
        ? rules.find(Pipeline.BOOK, new PipelineId(Long.parseLong(on.identity())))
        : Optional.empty();
  }
}
