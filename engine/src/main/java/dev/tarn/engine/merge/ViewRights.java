package dev.tarn.engine.merge;

import static java.util.stream.Collectors.toMap;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Ref;
import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.access.Rights;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.query.Pipeline;
import dev.tarn.table.View;
import java.util.List;
import java.util.Map;

/**
 * Requires for the views of a merge that has been applied what it would take to define them. That
 * depends on their merged definitions, and on the tables as they now are.
 */
final class ViewRights {
  private final Context context;
  private final Rights rights;

  ViewRights(Context context) {
    this.context = context;
    this.rights = context.rights();
  }

  /** Another's view may follow the new columns of a table that the user owns and has replaced. */
  void requireChange(Entry view, View before, View after) {
    List<View.Binding> rebound =
        after.relations().entrySet().stream()
            .filter(name -> !name.getValue().equals(before.relations().get(name.getKey())))
            .map(Map.Entry::getValue)
            .toList();
    boolean follows =
        !rebound.isEmpty()
            && writing(before).equals(writing(after))
            && rebound.stream().allMatch(binding -> ownsTable(binding.object()));
    if (!follows) {
      rights.requireOwner(ObjectRights.known(rights, view));
    }
  }

  /** What its author has decided. */
  private static List<Object> writing(View view) {
    return List.of(
        view.sql(),
        view.columns().stream().map(Column::name).toList(),
        view.comment(),
        view.foreign(),
        view.relations().entrySet().stream()
            .collect(toMap(Map.Entry::getKey, name -> name.getValue().object())));
  }

  private boolean ownsTable(ObjectId id) {
    return context
        .transaction()
        .namespace()
        .live(id)
        .filter(entry -> entry.kind() == Entry.Kind.TABLE && rights.owns(entry))
        .isPresent();
  }

  /** On main a view begins to lend its owner's grants, which the user may not have. */
  void requireArrival(Entry view) {
    if (rights.owns(view) || !context.transaction().ref().name().equals(Ref.MAIN)) {
      return;
    }
    try (Pipeline pipeline = new Pipeline(context)) {
      pipeline.bindViewAsUser(view);
    } catch (TarnException failure) {
      // Its message may name a table that the user does not know.
      if (failure.code() == ErrorCode.INSUFFICIENT_PRIVILEGE) {
        throw new TarnException(
                ErrorCode.INSUFFICIENT_PRIVILEGE,
                "permission denied: to bring %s to main takes SELECT on what it reads",
                rights.mayKnow(view) ? "view " + view.name() : "another user's view")
            .withHint("Its owner can do so.");
      } else if (!isUnreadableHere(view, failure)) {
        throw failure;
      }
    }
  }

  /** Another engine's view that Tarn cannot read lends nothing. */
  private boolean isUnreadableHere(Entry view, TarnException failure) {
    return context.transaction().view(view).foreign().isPresent()
        && (failure.code() == ErrorCode.NOT_SUPPORTED
            || failure.code().sqlState().startsWith("42"));
  }
}
