package dev.tarn.engine.projection;

import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.Effect;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.History;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.retention.Reading;
import dev.tarn.catalog.sharing.Projection;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.query.Ingredients;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;

/**
 * An input that users have changed since a projection was made of it.
 *
 * @param after where its changes can be read from; absent if they have expired, or are not only of
 *     rows
 */
record Backlog(Ingredients.Input input, Optional<CatalogSnapshot> after) {
  /** Absent if there are no such changes. */
  static Optional<Backlog> of(
      Context context, Ingredients.Input input, Projection.Position position) {
    CommitId from = input.byRule() ? position.rules() : position.rows();
    if (from.value() >= input.snapshot().commit().value()
        || input.entry().kind() == Entry.Kind.VIEW) {
      return Optional.empty();
    }
    History history = context.lake().catalog().history();
    Reading reading = context.session().reading();
    ObjectId table = input.entry().id();
    CatalogSnapshot after;
    try {
      after = history.since(reading, history.at(reading, from), input.snapshot(), table);
    } catch (TarnException failure) {
      if (failure.code() != ErrorCode.VERSION_EXPIRED) {
        throw failure;
      }
      return Optional.of(new Backlog(input, Optional.empty()));
    }
    Set<Effect> effects = EnumSet.noneOf(Effect.class);
    input
        .snapshot()
        .revisions(table)
        .forEachAfter(
            after.commit(),
            revision -> effects.add(revision.entry().live() ? revision.effect() : Effect.REPLACED));
    effects.remove(Effect.MOVED);
    return effects.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new Backlog(
                input, Optional.of(after).filter(unused -> !effects.contains(Effect.REPLACED))));
  }
}
