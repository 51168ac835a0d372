package dev.tarn.pipeline.mirror.tables;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.govern.Succession;
import dev.tarn.pipeline.mirror.state.MirroredTable;
import dev.tarn.table.Transaction;
import java.util.LinkedHashMap;
import java.util.Map;

/** Gives the tables of a mirrored schema the names that their sources have taken. */
public final class Renames {
  private final Context context;
  private final Map<ObjectId, Entry> renamed = new LinkedHashMap<>();

  public Renames(Context context) {
    this.context = context;
  }

  /** A table that was listed by name, or that its owner has renamed, keeps its name. */
  public void note(MirroredTable before, MirroredTable after) {
    String old = before.mapping().shape().name();
    String now = after.mapping().shape().name();
    if (before.listedAs().isEmpty() && !old.equals(now)) {
      before
          .ids()
          .flatMap(id -> context.transaction().namespace().live(id).stream())
          .filter(entry -> entry.name().equals(old) && context.rights().owns(entry))
          .forEach(entry -> renamed.put(entry.id(), entry.named(entry.parent(), now)));
    }
  }

  /** Renames all at once, as they may have swapped names. One whose new name is taken stays. */
  public void apply() {
    Transaction transaction = context.transaction();
    for (boolean blocked = true; blocked; ) {
      blocked =
          renamed
              .values()
              .removeIf(
                  entry ->
                      transaction
                          .namespace()
                          .find(entry.parent(), entry.name())
                          .filter(holder -> !renamed.containsKey(holder.id()))
                          .isPresent());
    }
    renamed.values().forEach(transaction::update);
    renamed.values().forEach(entry -> Succession.renamed(context, entry));
  }
}
