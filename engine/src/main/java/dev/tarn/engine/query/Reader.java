package dev.tarn.engine.query;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.access.Privilege;
import dev.tarn.common.TarnException;
import dev.tarn.engine.access.Rights;
import dev.tarn.engine.context.Context;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.IntPredicate;

/** Whose privileges admit a query to the relations that it names. */
sealed interface Reader {
  /** Throws unless the relation's rows may be read. */
  default void admit(Context context, Entry relation) {
    if (!rights(context)
        .map(rights -> rights.holdsOnAnyColumn(Privilege.SELECT, relation))
        .orElse(true)) {
      throw refusal(context, relation, Optional.empty());
    }
  }

  /** Which columns may be read: a table's by field id, or a view's by place. Absent for all. */
  default Optional<IntPredicate> onlyColumns(Context context, Entry relation) {
    return rights(context)
        .filter(rights -> !rights.holds(Privilege.SELECT, relation))
        .map(rights -> column -> rights.holds(Privilege.SELECT, relation, column));
  }

  /** Absent if none are needed. */
  Optional<Rights> rights(Context context);

  TarnException refusal(Context context, Entry relation, Optional<String> column);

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
    public Optional<Rights> rights(Context context) {
      return Optional.of(context.rights());
    }

    @Override
    public TarnException refusal(Context context, Entry relation, Optional<String> column) {
      if (column.isEmpty()) {
        context.rights().require(Privilege.SELECT, relation);
      }
      return Rights.denied(relation.kind().noun(), relation.name())
          .withDetail("This needs SELECT on column \"%s\".", column.orElseThrow());
    }
  }

  /** The owner of the view within which the query stands. */
  record Owner(Entry view, Rights rights) implements Reader {
    @Override
    public Optional<Rights> rights(Context context) {
      return Optional.of(rights);
    }

    @Override
    public TarnException refusal(Context context, Entry relation, Optional<String> column) {
      return Rights.denied("view", view.name())
          .withDetail("Its owner lacks SELECT on something that it reads.");
    }
  }

  /** A share, which a superuser has given the relation. */
  record OfShare() implements Reader {
    @Override
    public Optional<Rights> rights(Context context) {
      return Optional.empty();
    }

    @Override
    public TarnException refusal(Context context, Entry relation, Optional<String> column) {
      throw new IllegalStateException("a share is never refused");
    }
  }

  /** For a query that is bound only to see whether it still can be, and never runs. */
  record Nobody() implements Reader {
    @Override
    public Optional<Rights> rights(Context context) {
      return Optional.empty();
    }

    @Override
    public TarnException refusal(Context context, Entry relation, Optional<String> column) {
      throw new IllegalStateException("nobody is refused");
    }

    @Override
    public Reader within(Context context, Entry entry, BooleanSupplier asOnMain) {
      return this;
    }
  }
}
