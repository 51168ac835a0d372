package dev.tarn.pipeline.mirror.changes;

import static java.util.Objects.requireNonNull;

import dev.tarn.pipeline.mirror.source.Row;
import dev.tarn.pipeline.mirror.state.Mapping;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Consecutive changes of rows, under one shape. Excluded columns are left out before they are
 * written.
 *
 * <p>Each line has {@code seq}, which rises with every line of the mirror; {@code txn}; {@code op};
 * {@code kept}, which has a 1 for each value that was not sent; and the values.
 */
final class Segment implements Step {
  static final char INSERT = 'i';
  static final char UPDATE = 'u';
  static final char DELETE = 'd';

  /** The whole old row of the update that follows. */
  static final char OLD = 'o';

  /** The row of the preceding delete, under its new key. */
  static final char MOVE = 'm';

  private static final List<String> LEADING =
      List.of("seq: 'BIGINT'", "txn: 'BIGINT'", "op: 'VARCHAR'", "kept: 'VARCHAR'");

  private final Spill spill;
  private final boolean whole;
  private final int[] sent;
  private final BitSet key = new BitSet();
  private final BitSet everKept = new BitSet();
  private boolean removes;
  private long recorded;
  private long recordedAtMark;

  Segment(Path folder, Mapping mapping) {
    spill = new Spill(folder);
    whole = mapping.shape().wholeOldRows();
    sent = mapping.columns().stream().mapToInt(mapping.shape().columns()::indexOf).toArray();
    mapping.key().forEach(key::set);
  }

  void insert(Numbers numbers, Row row) {
    write(numbers, INSERT, row, null);
  }

  /** A changed key makes a delete and an insert, so that a history tells that the old one went. */
  void update(Numbers numbers, @Nullable Row before, Row after) {
    removes = true;
    if (before == null || keepsKey(before, after)) {
      if (whole) {
        write(numbers, OLD, requireNonNull(before, "the source sent no old row"), null);
      }
      write(numbers, UPDATE, after, before);
    } else {
      write(numbers, DELETE, before, null);
      write(numbers, MOVE, after, before);
    }
  }

  void delete(Numbers numbers, Row before) {
    removes = true;
    write(numbers, DELETE, before, null);
  }

  private boolean keepsKey(Row before, Row after) {
    return !key.isEmpty()
        && key.stream()
            .map(place -> sent[place])
            .allMatch(
                column ->
                    after.isUnchanged(column)
                        || Objects.equals(before.value(column), after.value(column)));
  }

  private void write(Numbers numbers, char op, Row row, @Nullable Row before) {
    StringBuilder values = new StringBuilder();
    char[] kept = null;
    for (int place = 0; place < sent.length; place++) {
      boolean hasOld = whole || key.get(place);
      Row holder = row.isUnchanged(sent[place]) && before != null && hasOld ? before : row;
      values.append(',');
      if (op == DELETE && !hasOld) {
        continue;
      }
      if (!holder.isUnchanged(sent[place])) {
        quote(holder.value(sent[place]), values);
      } else if (hasOld || op == INSERT) {
        throw new IllegalStateException("the source left out a value that only it can know");
      } else {
        kept = kept == null ? "0".repeat(sent.length).toCharArray() : kept;
        kept[place] = '1';
        everKept.set(place);
      }
    }
    spill.add(
        numbers.next()
            + ","
            + numbers.txn()
            + ","
            + op
            + ","
            + (kept == null ? "" : new String(kept))
            + values
            + "\n");
    recorded += op == OLD ? 0 : 1;
  }

  private static void quote(@Nullable String value, StringBuilder line) {
    if (value != null) {
      line.append('"').append(value.replace("\"", "\"\"")).append('"');
    }
  }

  void mark() {
    spill.mark();
    recordedAtMark = recorded;
  }

  void backToMark() {
    spill.backToMark();
    recorded = recordedAtMark;
  }

  Spill spill() {
    return spill;
  }

  String sql() {
    return spill.sql(LEADING, sent.length);
  }

  /** How many rows it adds to a history. */
  long recorded() {
    return recorded;
  }

  boolean onlyInserts() {
    return !removes;
  }

  /** The places of the columns of which some value may not have been sent. */
  List<Integer> everKept() {
    return everKept.stream().boxed().toList();
  }
}
