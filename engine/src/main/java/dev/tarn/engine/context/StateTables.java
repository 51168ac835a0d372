package dev.tarn.engine.context;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.table.Transaction;
import java.util.Optional;
import java.util.stream.Stream;

/** The internal tables that go with a dynamic table. They are numbered from 1, without gaps. */
public final class StateTables {

  private StateTables() {}

  public static String name(ObjectId table, int number) {
    return "state " + number + ending(table);
  }

  /** How all their names end. */
  public static String ending(ObjectId table) {
    return " of " + table.value();
  }

  public static Optional<Entry> find(Transaction transaction, ObjectId table, int number) {
    return transaction.namespace().find(ObjectId.INTERNAL, name(table, number));
  }

  /** Drops the one of this number, and all after it. */
  public static void dropFrom(Transaction transaction, ObjectId table, int first) {
    Stream.iterate(first, number -> number + 1)
        .map(number -> find(transaction, table, number))
        .takeWhile(Optional::isPresent)
        .forEach(state -> transaction.update(state.orElseThrow().withDropped(true)));
  }
}
