package dev.tarn.pipeline.mirror.postgres;

import dev.tarn.pipeline.mirror.source.SourceTable;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.postgresql.core.Oid;

/** Finds DDL that changed a table's rows, or may have, without a word in the log. */
final class SilentChanges {
  private static final Set<Long> PRINTED_ALIKE = Set.of((long) Oid.TEXT, (long) Oid.VARCHAR);

  private SilentChanges() {}

  /** Why the table must be copied again, if it must. */
  static Optional<String> between(SourceTable old, Relation now) {
    Relation.Notes notes = Relation.Notes.of(old);
    if (now.membership() == 0 || now.membership() != notes.membership()) {
      return Optional.of("it was missing from the publication");
    }
    if (!now.key().equals(old.key()) || now.logsWholeRows() != old.wholeOldRows()) {
      return Optional.of("its key or replica identity changed");
    }
    if (now.isPartitioned() && !keepsPartitions(notes, now)) {
      return Optional.of("a partition was attached, detached, dropped, truncated or rewritten");
    }
    // TRUNCATE, VACUUM FULL and CLUSTER make a new file too, but touch no column.
    boolean newFile = !now.isPartitioned() && !now.storage().equals(notes.parts());
    for (Attribute attribute : now.logged()) {
      Optional<Attribute.Notes> then =
          old.column(String.valueOf(attribute.number())).map(Attribute.Notes::of);
      if (newFile && then.filter(column -> column.version() == attribute.version()).isEmpty()) {
        return Optional.of("the source rewrote it");
      }
      if (then.isEmpty()
          ? attribute.number() <= notes.lastNumber()
          : !keepsValues(then.get(), attribute)) {
        return Optional.of("the values of column \"" + attribute.name() + "\" were redefined");
      }
    }
    return Optional.empty();
  }

  private static boolean keepsPartitions(Relation.Notes old, Relation now) {
    return now.storage().entrySet().containsAll(old.parts().entrySet())
        && now.parts().stream()
            .allMatch(part -> part.bornAttached() || old.parts().containsKey(part.oid()));
  }

  private static boolean keepsValues(Attribute.Notes old, Attribute now) {
    return now.keepsLabelsOf(old) && printAlike(old.type(), now.type());
  }

  static boolean printAlike(long type, long other) {
    return type == other || PRINTED_ALIKE.containsAll(List.of(type, other));
  }
}
