package dev.tarn.table.merge;

import dev.tarn.catalog.Entry;
import dev.tarn.common.ErrorCode;
import dev.tarn.table.Table;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/**
 * One reason for which a merge cannot be made.
 *
 * @param what a clause that says what is wrong, and then the way out. If there is an {@code other}
 *     object, which the user may not know, {@link #OTHER} stands for it.
 * @param rows a version of the table with just the rows in question
 * @param key the ids of the columns with the primary key by which they were compared
 */
public record MergeConflict(
    Entry object,
    Kind kind,
    String what,
    Optional<Entry> other,
    Optional<Table> rows,
    Set<Integer> key) {
  public static final String OTHER = "{other}";

  /** What sort of conflict it is. */
  public enum Kind {
    ROW,
    KEY,
    DROPPED,
    REPLACED,
    NAME,
    DEFINITION,
    DEPENDENCY,
    NOT_NULL(ErrorCode.NOT_NULL_VIOLATION),
    DUPLICATE_KEY(ErrorCode.UNIQUE_VIOLATION);

    private final ErrorCode code;

    Kind() {
      this(ErrorCode.MERGE_CONFLICT);
    }

    Kind(ErrorCode code) {
      this.code = code;
    }

    /** How a merge fails that has only conflicts of this kind. */
    public ErrorCode code() {
      return code;
    }

    public String word() {
      return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
  }

  static MergeConflict of(Entry object, Kind kind, String what) {
    return new MergeConflict(object, kind, what, Optional.empty(), Optional.empty(), Set.of());
  }

  MergeConflict with(Entry otherObject) {
    return new MergeConflict(object, kind, what, Optional.of(otherObject), rows, key);
  }
}
