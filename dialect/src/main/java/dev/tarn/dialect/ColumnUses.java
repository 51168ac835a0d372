package dev.tarn.dialect;

import static java.util.stream.Collectors.toSet;

import dev.tarn.duck.tree.TableReference;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Finds which columns of its tables a query uses, from the translation, which names each in full.
 */
final class ColumnUses {
  private final List<Candidate> candidates = new ArrayList<>();
  private final Set<String> implied = new HashSet<>();

  private boolean leftToDuck;

  private record Candidate(TableReference table, String column, String sql) {}

  /** {@code fields} are the table's columns as the translation would name them. */
  void add(TableReference table, List<Field> fields) {
    for (int i = 0; i < fields.size(); i++) {
      candidates.add(
          new Candidate(
              table, table.binding().columns().get(i).name(), fields.get(i).value().sql()));
    }
    // An alias renames columns by their places.
    fields.stream().limit(table.alias().columns().size()).forEach(field -> implied(field.value()));
  }

  /** Notes a column that counts though the translation may not name it, as in USING. */
  void implied(Term column) {
    implied.add(column.sql());
  }

  /** Notes a name or a star whose meaning only DuckDB will find, among any of the columns. */
  void leaveToDuck() {
    leftToDuck = true;
  }

  boolean isLeftToDuck() {
    return leftToDuck;
  }

  /** Translates something that uses every column of the tables within it, as PIVOT does. */
  <T> T allWithin(Supplier<T> translation) {
    int first = candidates.size();
    T result = translation.get();
    candidates.subList(first, candidates.size()).forEach(candidate -> implied.add(candidate.sql()));
    return result;
  }

  Set<String> of(TableReference table, String translation) {
    return candidates.stream()
        .filter(
            candidate ->
                candidate.table().equals(table)
                    && (implied.contains(candidate.sql()) || translation.contains(candidate.sql())))
        .map(Candidate::column)
        .collect(toSet());
  }
}
