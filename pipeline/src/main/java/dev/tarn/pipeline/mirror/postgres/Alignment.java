package dev.tarn.pipeline.mirror.postgres;

import dev.tarn.pipeline.mirror.source.SourceColumn;
import dev.tarn.pipeline.mirror.source.SourceTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Tells which columns a layout has. The log gives only names and types, and the catalog is of a
 * later time. But columns keep their order, new ones come last, and a number is never used again.
 */
final class Alignment {
  /**
   * A column that the table may have had.
   *
   * @param old as it was before the layout, unless it is new
   * @param now as it is after it, unless it was dropped
   */
  private record Candidate(Optional<SourceColumn> old, Optional<Attribute> now) {
    /**
     * False only if it cannot have been the field. A column that was altered, added or dropped may
     * have had any name meanwhile, and any type if the table was rewritten.
     */
    boolean mayBe(Layout.Field field, boolean rewritten) {
      Optional<Attribute.Notes> then = old.map(Attribute.Notes::of);
      if (now.isEmpty()) {
        return rewritten
            || then.map(notes -> SilentChanges.printAlike(notes.type(), field.type())).orElse(true);
      }
      boolean untouched = then.filter(notes -> notes.version() == now.get().version()).isPresent();
      return untouched
          ? now.get().name().equals(field.name())
          : SilentChanges.printAlike(now.get().type(), field.type());
    }

    /** None if its type at the time is not known. */
    Optional<SourceColumn> as(Layout.Field field) {
      return now.filter(
              attribute ->
                  attribute.type() == field.type() && attribute.modifier() == field.modifier())
          .map(attribute -> attribute.column(field.name()))
          .or(
              () ->
                  old.filter(column -> hasType(column, field))
                      .map(
                          column ->
                              new SourceColumn(
                                  column.id(),
                                  field.name(),
                                  column.type(),
                                  column.fill(),
                                  column.notes())));
    }

    private static boolean hasType(SourceColumn column, Layout.Field field) {
      Attribute.Notes notes = Attribute.Notes.of(column);
      return notes.type() == field.type() && notes.modifier() == field.modifier();
    }
  }

  private final List<Candidate> candidates = new ArrayList<>();
  private final List<Layout.Field> fields;
  private final boolean rewritten;

  private Alignment(SourceTable old, Layout layout, Relation now) {
    fields = layout.fields();
    rewritten = !now.storage().equals(Relation.Notes.of(old).parts());
    for (SourceColumn column : old.columns()) {
      candidates.add(
          new Candidate(Optional.of(column), now.attribute(Integer.parseInt(column.id()))));
    }
    for (int number = Relation.Notes.of(old).lastNumber() + 1;
        number <= now.lastNumber();
        number++) {
      Optional<Attribute> added = now.attribute(number);
      if (added.filter(Attribute::generated).isEmpty()) {
        candidates.add(new Candidate(Optional.empty(), added));
      }
    }
  }

  /** The table's shape at a layout between two known ones, unless that is in doubt. */
  static Optional<SourceTable> between(SourceTable old, Layout layout, Relation now) {
    Alignment alignment = new Alignment(old, layout, now);
    // Unless a column was dropped, counting them is enough.
    return alignment
        .only(false)
        .or(() -> alignment.only(true))
        .map(
            columns -> {
              int lastNumber =
                  columns.stream()
                      .mapToInt(column -> Integer.parseInt(column.id()))
                      .reduce(Relation.Notes.of(old).lastNumber(), Math::max);
              return now.table(layout.schema(), layout.name(), columns, lastNumber);
            });
  }

  private Optional<List<SourceColumn>> only(boolean closely) {
    int[][] ways = ways(closely);
    if (ways[0][0] != 1) {
      return Optional.empty();
    }
    List<SourceColumn> columns = new ArrayList<>();
    for (int c = 0; columns.size() < fields.size(); c++) {
      int f = columns.size();
      if (fits(c, f, closely) && ways[c + 1][f + 1] == 1) {
        Optional<SourceColumn> column = candidates.get(c).as(fields.get(f));
        if (column.isEmpty()) {
          return Optional.empty();
        }
        columns.add(column.get());
      }
    }
    return Optional.of(columns);
  }

  /** In how many ways, counted up to 2, the candidates from c on can be the fields from f on. */
  private int[][] ways(boolean closely) {
    int[][] ways = new int[candidates.size() + 1][fields.size() + 1];
    ways[candidates.size()][fields.size()] = 1;
    for (int c = candidates.size() - 1; c >= 0; c--) {
      boolean dropped = candidates.get(c).now().isEmpty();
      // Once the fields are used up, a column may also be yet to come.
      ways[c][fields.size()] =
          dropped || candidates.get(c).old().isEmpty() ? ways[c + 1][fields.size()] : 0;
      for (int f = 0; f < fields.size(); f++) {
        ways[c][f] =
            Math.min(
                2, (fits(c, f, closely) ? ways[c + 1][f + 1] : 0) + (dropped ? ways[c + 1][f] : 0));
      }
    }
    return ways;
  }

  private boolean fits(int candidate, int field, boolean closely) {
    return !closely || candidates.get(candidate).mayBe(fields.get(field), rewritten);
  }
}
