package dev.tarn.engine.context;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Ref;
import dev.tarn.catalog.pipeline.Keepers;
import dev.tarn.catalog.pipeline.Pipeline;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.access.Rights;
import java.util.Optional;

/**
 * Leaves the rows and columns of a mirrored or dynamic table to its pipeline. Its name, layout,
 * options, comments and rules stay its owner's to change.
 */
public final class KeptTables {

  private KeptTables() {}

  /** The pipeline that keeps a table, unless the statement is that pipeline's own. */
  public static Optional<Pipeline> otherKeeper(Context context, ObjectId table) {
    return Keepers.of(context.rules(), table).filter(keeper -> !context.actsFor(keeper.id()));
  }

  /** Throws 55000 if the table is another's to change. */
  public static void requireFree(Context context, Entry table) {
    otherKeeper(context, table.id())
        .ifPresent(
            keeper -> {
              throw refusal(context.rights(), table, keeper);
            });
  }

  /** As {@link #requireFree(Context, Entry)}, for another engine. */
  public static void requireFree(Rights rights, Entry table) {
    Keepers.of(rights.rules(), table.id())
        .ifPresent(
            keeper -> {
              throw refusal(rights, table, keeper);
            });
  }

  /** A dynamic table's definition goes with its table on main. Any other kept table must stay. */
  public static void dropping(Context context, Entry table) {
    Optional<Pipeline> keeper = otherKeeper(context, table.id());
    if (keeper.filter(pipeline -> pipeline.kind() == Pipeline.Kind.DYNAMIC_TABLE).isPresent()
        && context.transaction().ref().name().equals(Ref.MAIN)) {
      context.change(keeper.get().removedFrom(context.rules()));
      StateTables.dropFrom(context.transaction(), table.id(), 1);
    } else {
      requireFree(context, table);
    }
  }

  /** Such as {@code table "t" is kept by mirror "m"}. */
  public static String describe(Entry table, Pipeline keeper) {
    return "table \""
        + table.name()
        + "\" is "
        + (keeper.kind() == Pipeline.Kind.DYNAMIC_TABLE
            ? "a dynamic table"
            : "kept by " + keeper.title());
  }

  private static TarnException refusal(Rights rights, Entry table, Pipeline keeper) {
    if (!rights.mayKnow(table)) {
      return Rights.denied("table", table.name());
    }
    return new TarnException(
            ErrorCode.WRONG_STATE, "%s, and cannot be changed directly", describe(table, keeper))
        .withHint(
            keeper.kind() == Pipeline.Kind.DYNAMIC_TABLE
                ? "Change the tables that it reads, or its query with CREATE OR REPLACE DYNAMIC TABLE."
                : "Change its source. DROP MIRROR leaves it an ordinary table.");
  }
}
