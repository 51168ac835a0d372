package dev.tarn.engine.query;

import dev.tarn.catalog.Entry;
import dev.tarn.engine.context.Context;
import java.util.Optional;
import java.util.Set;

/**
 * The columns of a table or view that a reader with only some of them may not read.
 *
 * @param names as the query knows them
 */
record ClosedColumns(Reader reader, Entry relation, Set<String> names) {
  /** Throws if the query uses one. */
  void check(Context context, Set<String> used) {
    Optional<String> closed = used.stream().filter(names::contains).sorted().findFirst();
    if (closed.isPresent()) {
      throw reader.refusal(context, relation, closed);
    }
  }
}
