package dev.tarn.pipeline.mirror.mysql;

import dev.tarn.pipeline.mirror.source.Changes;
import dev.tarn.pipeline.mirror.source.SourceTable;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Tells the mirror what a logged statement has done to the followed tables. */
record StatementEffects(
    LoggedStatement statement, Tables tables, Delivery delivery, Changes changes) {
  private static final String AS_STATEMENT =
      "a session of the source logged a change without binlog_format = ROW";

  void deliver() {
    Words words = statement.words();
    try {
      if (words.accept("truncate")) {
        words.accept("table");
        followed().ifPresent(table -> delivery.truncate(table, changes));
      } else if (words.sees("alter")) {
        // IGNORE deletes the rows that do not fit.
        boolean ignore = words.sees("alter", "ignore") || words.sees("alter", "online", "ignore");
        statement.alteredTable().ifPresent(name -> alter(tables.find(name), words, ignore));
      } else if (words.accept("drop")) {
        drop(words);
      } else if (words.accept("rename", "table") || words.accept("rename", "tables")) {
        rename(words);
      } else if (words.accept("create")) {
        create(words);
      } else if (words.accept("insert") || words.accept("replace")) {
        words.skipAny("low_priority", "high_priority", "delayed", "ignore", "into");
        followed().ifPresent(table -> delivery.recopy(table, AS_STATEMENT, changes));
      } else if (words.seesAny(List.of("update", "delete", "load", "with"))) {
        recopyAllNamed(words, AS_STATEMENT);
      } else if (words.sees("select")) {
        // It is logged because it calls a function, which may have changed any table.
        tables.all().forEach(table -> delivery.recopy(table, AS_STATEMENT, changes));
      }
    } catch (Words.Unexpected unknown) {
      recopyAllNamed(words.fromStart(), "the source ran a statement on it that could not be read");
    }
  }

  private TableName name(Words words) {
    return words.table(statement.database());
  }

  private Optional<SourceTable> followed() {
    return tables.find(name(statement.words()));
  }

  private void alter(Optional<SourceTable> table, Words words, boolean ignore) {
    Set<TableName> others = new HashSet<>();
    boolean renamed = false;
    for (Words clause : words.fromHere().parts()) {
      if (clause.accept("rename") && !clause.seesAny(List.of("column", "index", "key"))) {
        clause.skipAny("to", "as", "=");
        others.add(name(clause));
        renamed = true;
      } else if (clause.holds("table")) {
        // A partition is exchanged with a table, or becomes one.
        clause.skipPast("table");
        others.add(name(clause));
      }
    }
    if (table.isPresent() && renamed) {
      delivery.vacate(table.get(), changes);
    } else if (table.isPresent()) {
      Optional<SourceTable> altered =
          ignore ? Optional.empty() : Alteration.of(table.get(), words, statement.mode());
      if (altered.isEmpty()) {
        delivery.recopy(
            table.get(), "the source altered it in a way that may have changed its rows", changes);
      } else if (!altered.equals(table)) {
        delivery.reshape(altered.get(), changes);
      }
    }
    others.forEach(this::vacate);
  }

  private void drop(Words words) {
    if (words.accept("database") || words.accept("schema")) {
      words.accept("if", "exists");
      tables.in(words.name()).forEach(table -> delivery.vacate(table, changes));
    } else if (words.accept("table") || words.accept("tables")) {
      words.accept("if", "exists");
      words.parts().forEach(part -> vacate(name(part)));
    } else if (words.accept("index")) {
      words.accept("if", "exists");
      if (words.name().equalsIgnoreCase("primary")) {
        recopyAllNamed(words, "the source dropped its primary key");
      }
    }
  }

  private void rename(Words words) {
    words.accept("if", "exists");
    for (Words pair : words.parts()) {
      vacate(name(pair));
      pair.skipPast("to");
      vacate(name(pair));
    }
  }

  /** Only OR REPLACE can touch a table that exists. */
  private void create(Words words) {
    if (words.accept("or", "replace", "table")) {
      vacate(name(words));
    } else if (words.accept("or", "replace", "database")
        || words.accept("or", "replace", "schema")) {
      tables.in(words.name()).forEach(table -> delivery.vacate(table, changes));
    }
  }

  private void vacate(TableName name) {
    tables.find(name).ifPresent(table -> delivery.vacate(table, changes));
  }

  private void recopyAllNamed(Words words, String reason) {
    while (!words.atEnd()) {
      String first = words.next().text();
      tables
          .find(
              words.accept(".") && words.peek().isName()
                  ? new TableName(first, words.peek().text())
                  : new TableName(statement.database(), first))
          .ifPresent(table -> delivery.recopy(table, reason, changes));
    }
  }
}
