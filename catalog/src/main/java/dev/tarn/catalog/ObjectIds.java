package dev.tarn.catalog;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;

/** Gives out ids that no object has had, from blocks that it reserves in the database. */
final class ObjectIds {
  private static final int LARGEST_BLOCK = 1024;

  private final Database database;
  private final Queue<Reserved> spare = new ConcurrentLinkedQueue<>();

  // A short-lived process wastes few ids, and a busy one seldom writes for more.
  private final AtomicInteger blockSize = new AtomicInteger(16);

  /** A database that was put back from a copy has forgotten the reservation. */
  private record Reserved(long id, long epoch) {}

  ObjectIds(Database database) {
    this.database = database;
  }

  ObjectId next() {
    for (Reserved next = spare.poll(); next != null; next = spare.poll()) {
      if (next.epoch() == database.epoch()) {
        return new ObjectId(next.id());
      }
    }
    int size = blockSize.getAndUpdate(old -> Math.min(2 * old, LARGEST_BLOCK));
    long epoch = database.epoch();
    long last =
        database.write(
            sql ->
                sql.number(
                    "UPDATE counter SET last_object = last_object + ? RETURNING last_object",
                    size));
    long first = last - size + 1;
    LongStream.rangeClosed(first + 1, last).forEach(id -> spare.add(new Reserved(id, epoch)));
    return new ObjectId(first);
  }
}
