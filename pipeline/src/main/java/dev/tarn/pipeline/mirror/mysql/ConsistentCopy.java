package dev.tarn.pipeline.mirror.mysql;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.pipeline.mirror.source.Followed;
import dev.tarn.pipeline.mirror.source.Position;
import dev.tarn.pipeline.mirror.source.Snapshot;
import dev.tarn.pipeline.mirror.source.SourceColumn;
import dev.tarn.pipeline.mirror.source.SourceTable;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;

/** Transactions that all see the tables as of one place in the log. */
final class ConsistentCopy implements Snapshot {
  private static final int MOST_READERS = 4;
  private static final int MOST_TRIES = 20;

  private final Server server;
  private final List<Server> readers;
  private final BlockingQueue<Server> idle = new LinkedBlockingQueue<>();
  private final Position position;
  private final List<SourceTable> tables;

  /** The ids of the tables that were altered between the snapshot and {@link #checked}. */
  private final Set<String> altered = new HashSet<>();

  private Position checked;

  private ConsistentCopy(
      Server server, List<Server> readers, Position position, List<SourceTable> tables) {
    this.server = server;
    this.readers = List.copyOf(readers);
    this.position = position;
    this.tables = tables;
    checked = position;
    idle.addAll(readers);
  }

  /** The tables exist. */
  static ConsistentCopy begin(Server server, List<SourceTable> tables, Lineage lineage) {
    List<Server> readers =
        Stream.generate(server::another)
            .limit(Math.max(1, Math.min(MOST_READERS, tables.size())))
            .toList();
    try {
      readers.forEach(
          reader -> reader.run("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ"));
      readers.forEach(
          reader ->
              reader.run(
                  server.isMariaDb()
                      ? "SET SESSION max_statement_time = 0"
                      : "SET SESSION max_execution_time = 0"));
      List<Server> agreeing = new ArrayList<>();
      LogFiles.Spot spot;
      List<SourceTable> shapes;
      try (Server guard = server.another()) {
        spot =
            server.isMariaDb()
                ? beginUnlocked(guard, tables, readers, agreeing)
                : beginLocked(guard, tables, readers, agreeing);
        shapes = new Shapes(server).now(tables);
      }
      readers.stream().filter(reader -> !agreeing.contains(reader)).forEach(Server::close);
      Place place = new LogFiles(server).placeOf(spot);
      return new ConsistentCopy(
          server, agreeing, place.position(), lineage.identify(shapes, place));
    } catch (RuntimeException failure) {
      readers.forEach(Server::close);
      throw failure;
    }
  }

  /**
   * MariaDB tells each snapshot's place, so writers need not wait. Under a flood of commits, fewer
   * readers may get the same one. The guard only keeps the shapes from changing.
   */
  private static LogFiles.Spot beginUnlocked(
      Server guard, List<SourceTable> tables, List<Server> readers, List<Server> agreeing) {
    guard.run("START TRANSACTION READ ONLY");
    tables.forEach(table -> holdShape(guard, table));
    for (int tries = 1; ; tries++) {
      readers.forEach(ConsistentCopy::beginSnapshot);
      Map.Entry<LogFiles.Spot, List<Server>> most =
          readers.stream()
              .collect(groupingBy(reader -> new LogFiles(reader).end()))
              .entrySet()
              .stream()
              .max(Comparator.comparingInt(same -> same.getValue().size()))
              .orElseThrow();
      if (most.getValue().size() == readers.size() || tries == MOST_TRIES) {
        agreeing.addAll(most.getValue());
        return most.getKey();
      }
    }
  }

  /** MySQL does not, so no one may commit while the readers begin. */
  private static LogFiles.Spot beginLocked(
      Server guard, List<SourceTable> tables, List<Server> readers, List<Server> agreeing) {
    // Hosted servers refuse the global lock to everyone.
    if (!tables.isEmpty() && guard.denies("FLUSH TABLES WITH READ LOCK")) {
      guard.run(
          "LOCK TABLES "
              + tables.stream()
                  .map(table -> TableName.of(table).quoted() + " READ")
                  .collect(joining(", ")));
    }
    readers.forEach(ConsistentCopy::beginSnapshot);
    agreeing.addAll(readers);
    return new LogFiles(guard).end();
  }

  private static void beginSnapshot(Server reader) {
    reader.run("START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY");
  }

  private static void holdShape(Server session, SourceTable table) {
    session.run("SELECT 1 FROM " + TableName.of(table).quoted() + " LIMIT 0");
  }

  @Override
  public Position position() {
    return position;
  }

  @Override
  public List<SourceTable> tables() {
    return tables;
  }

  @Override
  public void copy(SourceTable table, List<SourceColumn> columns, OutputStream out)
      throws IOException {
    Server reader = nextReader();
    try {
      reader.run("SAVEPOINT before_table");
      holdShape(reader, table);
      if (wasAltered(table)
          || !new Shapes(reader)
              .now(table)
              .map(SourceTable::columns)
              .equals(Optional.of(table.columns()))) {
        throw new TarnException(
            ErrorCode.SERIALIZATION_FAILURE,
            "table %s was altered before it could be copied",
            table.title());
      }
      reader.call(
          connection -> {
            try {
              new TableCopy(table, columns).write(connection, out);
              return true;
            } catch (IOException failure) {
              throw new UncheckedIOException(failure);
            }
          });
      // An ALTER that waits for this table's lock would hold up everyone behind it.
      reader.run("ROLLBACK TO SAVEPOINT before_table");
    } catch (UncheckedIOException failure) {
      reader.close();
      throw failure.getCause();
    } catch (RuntimeException failure) {
      reader.close();
      throw failure;
    } finally {
      idle.add(reader);
    }
  }

  /** Columns may have swapped both names and places, which only the log shows. */
  private synchronized boolean wasAltered(SourceTable table) {
    try (Server own = server.another()) {
      LogFiles log = new LogFiles(own);
      LogFiles.Spot spot = log.end();
      if (Place.order(spot.file(), spot.offset()) > checked.order()) {
        Place end = log.placeOf(spot);
        new AlterLog(own)
            .read(
                tables.stream().map(each -> new Followed(each, checked)).toList(),
                end,
                (each, clauses) -> altered.add(each.id()));
        checked = end.position();
      }
    }
    return altered.contains(table.id());
  }

  private Server nextReader() {
    try {
      return idle.take();
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      throw new TarnException(
          ErrorCode.CANCELED,
          "the copy from catalog \"%s\" was interrupted",
          server.source().name());
    }
  }

  @Override
  public void close() {
    readers.forEach(Server::close);
  }
}
