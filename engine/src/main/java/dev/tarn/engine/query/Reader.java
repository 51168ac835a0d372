package dev.tarn.engine.query;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.access.Privilege;
import dev.tarn.engine.access.Rights;
import dev.tarn.engine.context.Context;
import java.util.function.BooleanSupplier;

/** Whose privileges admit a query to the relations that it names. */
sealed interface Reader {
  /** Throws unless the relation's rows may be read. */
  void admit(Context context, Entry relation);

  /**
   * The reader within a view. Only the definition at the head of main lends its owner's grants. A
   * branch or the past may hold one that the owner has withdrawn, or that an earlier owner wrote.
   */
  default Reader within(Context context, Entry entry, BooleanSupplier asOnMain) {
    Rights owner = context.rights().asOwnerOf(entry);
    boolean moot =
        owner.role().id().equals(context.rights().role().id())
            || (owner.isSuperuser() && context.rights().isSuperuser());
    return !moot && asOnMain.getAsBoolean() ? new Owner(entry, owner) : new User();
  }

  /** The user who sent the statement. */
  record User() implements Reader {
    @Override
    public void admit(Context context, Entry relation) {
      context.rights().require(Privilege.SELECT, relation);
    }
  }

  /** The owner of the view within which the query stands. */
  record Owner(Entry view, Rights rights) implements Reader {
    @Override
    public void admit(Context context, Entry relation) {
      if (!rights.holds(Privilege.SELECT, relation)) {
        throw Rights.denied("view", view.name())
            .withDetail("Its owner lacks SELECT on something that it reads.");
      }
    }
  }

  /** For a query that is bound only to see whether it still can be, and never runs. */
  record Nobody() implements Reader {
    @Override
    public void admit(Context context, Entry relation) {}

    @Override
    public Reader within(Context context, Entry entry, BooleanSupplier asOnMain) {
      return this;
    }
  }
}
