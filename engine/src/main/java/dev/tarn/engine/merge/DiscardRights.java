package dev.tarn.engine.merge;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.access.Privilege;
import dev.tarn.catalog.guard.Policy;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.access.Rights;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.govern.Restriction;
import dev.tarn.engine.govern.RowCondition;
import dev.tarn.engine.govern.RowSecurity;
import dev.tarn.engine.query.Pipeline;
import dev.tarn.table.Table;
import dev.tarn.table.merge.Merge;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/**
 * KEEP TARGET leaves out changes of the source, and no later merge brings them. It makes no step of
 * that, but takes the right to change those rows all the same.
 */
final class DiscardRights {
  private DiscardRights() {}

  /** {@code unsettled} plans the same merge without ON CONFLICT. */
  static void require(Context context, Merge merge, Supplier<Merge> unsettled) {
    Rights rights = context.rights();
    Set<ObjectId> guarded = new HashSet<>();
    for (Entry table : merge.settled()) {
      ObjectRights.known(rights, table);
      if (!rights.holds(Privilege.DELETE, table)
          && !rights.holdsOnAnyColumn(Privilege.UPDATE, table)
          && !RowRights.areUnlimited(context, table)) {
        throw Rights.denied("table", table.name())
            .withDetail("To leave out the source's changes needs UPDATE or DELETE.");
      } else if (Restriction.appliesTo(rights, table)) {
        guarded.add(table.id());
      }
    }
    if (!guarded.isEmpty()) {
      unsettled.get().conflicts().stream()
          .filter(conflict -> guarded.contains(conflict.object().id()))
          .flatMap(conflict -> conflict.rows().stream())
          .forEach(rows -> requireReach(context, rows));
    }
  }

  private static void requireReach(Context context, Table rows) {
    Restriction restriction = Restriction.of(context, rows);
    RowSecurity policies = restriction.rows();
    if (!policies.isOn()) {
      return;
    }
    RowCondition changeable =
        new RowCondition.Any(
            List.of(policies.using(Policy.Action.UPDATE), policies.using(Policy.Action.DELETE)));
    try (Pipeline pipeline = new Pipeline(context)) {
      if (!pipeline
          .allMeet(
              pipeline.target(rows).name(),
              restriction,
              new RowCondition.All(List.of(policies.using(Policy.Action.SELECT), changeable)))
          .getAsBoolean()) {
        throw new TarnException(
            ErrorCode.INSUFFICIENT_PRIVILEGE,
            "a row in conflict violates row-level security policy for table \"%s\"",
            rows.entry().name());
      }
    }
  }
}
