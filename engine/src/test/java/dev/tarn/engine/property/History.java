package dev.tarn.engine.property;

import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** One connection's random statements, transactions and savepoints over a few changing tables. */
final class History {
  private final Twins twins;
  private final Dice dice;
  private final Statements statements;
  private final Deque<String> savepoints = new ArrayDeque<>();
  private boolean inTransaction;

  History(Twins twins, Dice dice) {
    this.twins = twins;
    this.dice = dice;
    this.statements = new Statements(dice);
  }

  void play(int steps) throws SQLException {
    for (int i = 0; i < steps; i++) {
      if (step(Shape.all(twins)).failed() && inTransaction) {
        recover();
      }
    }
    end("COMMIT");
  }

  private Twins.Outcome step(List<Shape> tables) throws SQLException {
    if (tables.isEmpty() || (tables.size() < 3 && dice.oneIn(12))) {
      Shape table = statements.newShape();
      twins.both("", statements.create(table), statements.layout(table));
      return twins.both("", statements.insert(table));
    }
    Shape table = dice.pick(tables);
    int roll = dice.below(100);
    if (roll < 18) {
      return twins.both("", statements.insert(table));
    } else if (roll < 53) {
      Twins.Outcome outcome = twins.both("", statements.change(table, dice.pick(tables)));
      return outcome.failed() ? outcome : twins.both("", "SELECT * FROM " + table.name());
    } else if (roll < 68) {
      return twins.both("", statements.query(table, dice.pick(tables)));
    } else if (roll < 81) {
      return alter(table);
    } else if (roll < 86) {
      twins.succeed("", statements.newLayout(table));
      return twins.both("", "SELECT * FROM " + table.name());
    } else if (roll < 88) {
      return twins.both("", dice.pick("TRUNCATE ", "DROP TABLE ") + table.name());
    }
    return control();
  }

  private Twins.Outcome alter(Shape table) throws SQLException {
    String sql = statements.alter(table);
    if (sql.contains("DROP COLUMN")) {
      twins.succeed(
          "",
          "ALTER TABLE %1$s SET PARTITIONED BY (); ALTER TABLE %1$s SET SORTED BY ()"
              .formatted(table.name()));
    }
    return twins.both("", sql);
  }

  private Twins.Outcome control() throws SQLException {
    if (!inTransaction) {
      inTransaction = true;
      return twins.both("", "BEGIN");
    } else if (dice.oneIn(2)) {
      return end(dice.pick("COMMIT", "COMMIT", "ROLLBACK"));
    } else if (savepoints.isEmpty() || dice.oneIn(3)) {
      savepoints.push("s" + dice.below(2));
      return twins.both("", "SAVEPOINT " + savepoints.peek());
    }
    return twins.both(
        "", dice.oneIn(3) ? "RELEASE " + savepoints.pop() : "ROLLBACK TO " + savepoints.peek());
  }

  private void recover() throws SQLException {
    twins.both("", "SELECT 1");
    if (savepoints.isEmpty()) {
      end(dice.pick("COMMIT", "ROLLBACK"));
    } else {
      twins.both("", "ROLLBACK TO " + savepoints.peek());
    }
  }

  private Twins.Outcome end(String sql) throws SQLException {
    inTransaction = false;
    savepoints.clear();
    Twins.Outcome outcome = twins.both("", sql);
    for (Shape table : Shape.all(twins)) {
      twins.both("", "SELECT * FROM " + table.name());
    }
    return outcome;
  }
}
