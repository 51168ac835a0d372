package dev.tarn.engine.dml;

import dev.tarn.dialect.token.Fragment;
import dev.tarn.dialect.token.Token;
import dev.tarn.table.Table;
import dev.tarn.table.scan.Scan;
import java.util.List;
import java.util.Optional;

/**
 * A row of the table that a statement changes, as the statement's query names it.
 *
 * @param qualifier the alias, or else the schema and the table, which no other table answers to
 */
record TargetRow(Table table, Optional<String> alias, List<String> qualifier) {
  /** The shortest name that qualifies its columns. */
  String label() {
    return qualifier.get(qualifier.size() - 1);
  }

  List<Token> column(String name) {
    return ColumnWords.qualified(qualifier, name);
  }

  /** The select items that identify it. */
  List<Token> identity() {
    return new Fragment().add(column(Scan.ROW)).sql(",").add(column(Scan.ROW_ID)).tokens();
  }

  /** The FROM item for a relation that stands for the table. */
  List<Token> from(String relation) {
    Fragment item = new Fragment().name(relation);
    return alias.map(name -> item.sql("AS").name(name)).orElse(item).tokens();
  }
}
