package dev.tarn.pipeline.mirror.mysql;

import dev.tarn.pipeline.mirror.source.SourceColumn;
import dev.tarn.pipeline.mirror.source.SourceTable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Works out a table's shape after an ALTER TABLE, if that is known to keep the rows as they are.
 */
final class Alteration {
  /** Words that are not reserved, and so could be taken for the name of a column. */
  private static final List<String> OTHER_PARTS =
      List.of("primary", "partition", "system", "period", "vector");

  private static final List<String> OPTIONS =
      List.of(
          "algorithm",
          "lock",
          "comment",
          "auto_increment",
          "row_format",
          "key_block_size",
          "stats_persistent",
          "stats_auto_recalc",
          "stats_sample_pages");

  private final SourceTable table;
  private final Words.Mode mode;

  /** Each clause names a column by the name that it had before the statement. */
  private final Map<String, SourceColumn> kept = new LinkedHashMap<>();

  private final List<Definition> added = new ArrayList<>();

  private Alteration(SourceTable table, Words.Mode mode) {
    this.table = table;
    this.mode = mode;
    table.columns().forEach(column -> kept.put(Shapes.folded(column.name()), column));
  }

  /** Absent if rows may have changed, or the table may no longer be fit. */
  static Optional<SourceTable> of(SourceTable table, Words clauses, Words.Mode mode) {
    Alteration alteration = new Alteration(table, mode);
    Lineup lineup = new Lineup(table);
    lineup.alter(clauses.fromHere());
    try {
      for (Words clause : clauses.parts()) {
        alteration.apply(clause);
        require(clause.atEnd());
      }
      return Optional.of(alteration.result(lineup));
    } catch (Words.Unexpected unknown) {
      return Optional.empty();
    }
  }

  private void apply(Words clause) {
    if (clause.accept("add")) {
      add(clause);
    } else if (clause.accept("drop")) {
      drop(clause);
    } else if (clause.accept("rename", "column")) {
      String old = clause.name();
      clause.expect("to");
      String name = clause.name();
      replace(old, name, Declared.of(column(old)));
    } else if (clause.accept("change")) {
      clause.accept("column");
      redefine(clause.name(), Definition.parse(clause, mode));
    } else if (clause.accept("modify")) {
      clause.accept("column");
      Definition definition = Definition.parse(clause, mode);
      redefine(definition.name(), definition);
    } else if (clause.sees("alter")
        || clause.sees("rename", "index")
        || clause.sees("rename", "key")) {
      // A column's default, or the visibility of a column or an index.
      require(!clause.holds("partition"));
      clause.rest();
    } else {
      skipOptions(clause);
    }
  }

  private static void skipOptions(Words clause) {
    while (!clause.atEnd()) {
      if (clause.accept("engine")) {
        clause.accept("=");
        require(clause.next().text().equalsIgnoreCase("innodb"));
      } else if (!(clause.accept("force")
          || clause.accept("disable", "keys")
          || clause.accept("enable", "keys"))) {
        require(clause.seesAny(OPTIONS));
        clause.next();
        clause.accept("=");
        clause.next();
      }
    }
  }

  private void add(Words clause) {
    if (clause.seesAny(Lineup.INDEXES)) {
      require(!clause.holds("primary") && !clause.holds("partition") && !Fitness.cascades(clause));
      clause.rest();
      return;
    }
    require(clause.accept("column") || !clause.seesAny(OTHER_PARTS));
    boolean ifNotExists = clause.accept("if", "not", "exists");
    Definition definition = Definition.parse(clause, mode);
    require(mode.usualMeanings());
    if (!ifNotExists || !kept.containsKey(Shapes.folded(definition.name()))) {
      added.add(definition);
    }
  }

  private void drop(Words clause) {
    if (clause.seesAny(Lineup.INDEXES)) {
      require(
          clause.rest().stream()
              .noneMatch(word -> word.text().equalsIgnoreCase("primary") || word.is("partition")));
      return;
    }
    require(clause.accept("column") || !clause.seesAny(OTHER_PARTS));
    boolean ifExists = clause.accept("if", "exists");
    SourceColumn dropped = kept.remove(Shapes.folded(clause.name()));
    require(dropped == null ? ifExists : !table.key().contains(dropped.id()));
  }

  private void redefine(String old, Definition definition) {
    require(
        mode.strict()
            && mode.usualMeanings()
            && Declared.of(column(old)).keepsValuesAs(definition.type()));
    replace(old, definition.name(), definition.type());
  }

  private void replace(String old, String name, Declared type) {
    SourceColumn column = column(old);
    kept.put(
        Shapes.folded(old),
        new SourceColumn(column.id(), name, type.lakeType(), column.fill(), type.notes()));
  }

  private SourceColumn column(String name) {
    SourceColumn column = kept.get(Shapes.folded(name));
    if (column == null) {
      throw new Words.Unexpected();
    }
    return column;
  }

  private SourceTable result(Lineup lineup) {
    List<SourceColumn> columns = new ArrayList<>(kept.values());
    for (Definition definition : added) {
      Declared type = definition.type();
      columns.add(
          new SourceColumn(
              "new " + definition.name(),
              definition.name(),
              type.lakeType(),
              definition.fill(),
              type.notes()));
    }
    List<String> names = lineup.names();
    columns.sort(Comparator.comparingInt(column -> names.indexOf(Shapes.folded(column.name()))));
    require(columns.stream().map(column -> Shapes.folded(column.name())).toList().equals(names));
    return lineup.identify(
        new SourceTable(
            table.id(), table.schema(), table.name(), columns, table.key(), true, table.notes()));
  }

  private static void require(boolean known) {
    if (!known) {
      throw new Words.Unexpected();
    }
  }
}
