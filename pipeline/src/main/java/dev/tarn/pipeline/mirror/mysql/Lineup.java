package dev.tarn.pipeline.mirror.mysql;

import dev.tarn.pipeline.mirror.source.SourceColumn;
import dev.tarn.pipeline.mirror.source.SourceTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Which column stands where in a table, and under what name. It follows any ALTER TABLE, whatever
 * that does to types and rows. A clause that it misreads leaves it at odds with the server's list.
 */
final class Lineup {
  /** What may follow ADD, DROP or RENAME, other than a column. */
  static final List<String> INDEXES =
      List.of("index", "key", "unique", "fulltext", "spatial", "foreign", "check", "constraint");

  private final List<Member> members = new ArrayList<>();
  private int lastId;

  /** The name is folded. */
  private record Member(String id, String name) {}

  Lineup(SourceTable table) {
    table
        .columns()
        .forEach(column -> members.add(new Member(column.id(), Shapes.folded(column.name()))));
    lastId = Notes.of(table).lastColumnId();
  }

  /** Folded, and in the server's order. */
  List<String> names() {
    return members.stream().map(Member::name).toList();
  }

  /** As the server does, it drops and renames all at once, and then adds and moves in turn. */
  void alter(Words clauses) {
    List<Member> before = List.copyOf(members);
    List<Runnable> placings = new ArrayList<>();
    for (Words clause : clauses.parts()) {
      try {
        read(clause, before, placings);
      } catch (Words.Unexpected other) {
        // Such as a later item of ORDER BY, which names no change.
      }
    }
    placings.forEach(Runnable::run);
  }

  private void read(Words clause, List<Member> before, List<Runnable> placings) {
    if (clause.accept("add")) {
      clause.accept("column");
      clause.accept("if", "not", "exists");
      for (Words part : clause.sees("(") ? clause.enclosed().parts() : List.of(clause)) {
        if (namesColumn(part)) {
          String name = Shapes.folded(part.name());
          placings.add(() -> add(name, part));
        }
      }
    } else if (clause.accept("drop")) {
      String name = subject(clause);
      if (namesColumn(clause)) {
        find(before, name)
            .ifPresent(old -> members.removeIf(member -> member.id().equals(old.id())));
      }
    } else if (clause.sees("rename", "column") || clause.sees("change") || clause.sees("modify")) {
      boolean keepsName = clause.next().is("modify");
      String old = subject(clause);
      clause.next();
      clause.accept("to");
      String name = keepsName ? old : Shapes.folded(clause.name());
      find(before, old)
          .ifPresent(
              found ->
                  members.replaceAll(
                      member ->
                          member.id().equals(found.id()) ? new Member(found.id(), name) : member));
      placings.add(() -> place(name, clause));
    }
  }

  /** Steps up to the name of the column that a clause is about. */
  private static String subject(Words clause) {
    clause.accept("column");
    clause.accept("if", "exists");
    return Shapes.folded(clause.peek().text());
  }

  private static boolean namesColumn(Words clause) {
    return !(clause.seesAny(INDEXES)
        || clause.sees("primary")
        || clause.sees("partition")
        || clause.sees("system", "versioning")
        || clause.sees("period", "for")
        || clause.sees("period", "if")
        || clause.sees("vector", "index")
        || clause.sees("vector", "key"));
  }

  private void add(String name, Words definition) {
    if (find(members, name).isEmpty()) {
      members.add(new Member(Integer.toString(++lastId), name));
      place(name, definition);
    }
  }

  /** Follows a FIRST or an AFTER in the definition. */
  private void place(String name, Words definition) {
    while (!definition.atEnd()) {
      if (definition.sees("(")) {
        definition.enclosed();
      } else if (definition.accept("first")) {
        move(name, Optional.empty());
      } else if (definition.next().is("after") && definition.peek().isName()) {
        move(name, Optional.of(Shapes.folded(definition.name())));
      }
    }
  }

  private void move(String name, Optional<String> after) {
    find(members, name)
        .ifPresent(
            member -> {
              members.remove(member);
              members.add(after.map(other -> names().indexOf(other) + 1).orElse(0), member);
            });
  }

  private static Optional<Member> find(List<Member> members, String name) {
    return members.stream().filter(member -> member.name().equals(name)).findFirst();
  }

  /** The table with the ids that its columns' names have here. Any other name gets a new one. */
  SourceTable identify(SourceTable table) {
    Map<String, String> ids = new HashMap<>();
    List<SourceColumn> columns = new ArrayList<>();
    for (SourceColumn column : table.columns()) {
      String id =
          find(members, Shapes.folded(column.name()))
              .map(Member::id)
              .orElseGet(() -> Integer.toString(++lastId));
      ids.put(column.id(), id);
      columns.add(
          new SourceColumn(id, column.name(), column.type(), column.fill(), column.notes()));
    }
    return new SourceTable(
        table.id(),
        table.schema(),
        table.name(),
        columns,
        table.key().stream().map(ids::get).toList(),
        true,
        new Notes(lastId, Optional.empty()).text());
  }
}
