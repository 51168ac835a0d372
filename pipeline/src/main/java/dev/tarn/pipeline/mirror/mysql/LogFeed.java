package dev.tarn.pipeline.mirror.mysql;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.pipeline.mirror.source.Changes;
import dev.tarn.pipeline.mirror.source.Feed;
import dev.tarn.pipeline.mirror.source.Followed;
import dev.tarn.pipeline.mirror.source.MirrorName;
import dev.tarn.pipeline.mirror.source.Position;
import dev.tarn.pipeline.run.Halt;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Follows the binary log, and finds where its transactions begin and end. */
final class LogFeed implements Feed {
  private static final int MOST_CHANGES = 5_000;
  private static final Duration IDLE_EVERY = Duration.ofSeconds(1);
  private static final int MARIADB_STANDALONE = 1;
  private static final int MARIADB_PREPARED_XA = 64;

  private final Server server;
  private final MirrorName mirror;
  private final Place from;
  private final boolean mariaDb;
  private final Tables tables;
  private final Charsets charsets;
  private final Delivery delivery;
  private final PreparedTransactions prepared = new PreparedTransactions();
  private final LogReader reader;

  /** After the last event. */
  private Place place;

  /** After the last transaction. */
  private Place settled;

  private String nextFile;
  private Group group = Group.NONE;
  private long toldOrder = -1;
  private long toldAt = System.nanoTime() - IDLE_EVERY.toNanos();

  /** The events that the server has written as one. */
  private enum Group {
    NONE,
    /** It ends with its next statement, unless that begins a transaction. */
    STATEMENT,
    TRANSACTION
  }

  /** It takes the server's connection for its own. */
  LogFeed(Server server, MirrorName mirror, Place from, List<Followed> followed) {
    this.server = server;
    this.mirror = mirror;
    this.from = from;
    mariaDb = server.isMariaDb();
    tables = new Tables(followed, server.foldsNames());
    charsets = new Charsets(server);
    delivery = new Delivery(server, tables, charsets);
    place = from.readableFrom();
    settled = from;
    nextFile = from.file();
    reader = new LogReader(server, place.file(), place.offset());
  }

  @Override
  public void poll(Changes changes, Duration patience) {
    int work = 0;
    Optional<LogEvent> event = reader.next(patience);
    while (event.isPresent()) {
      work += 1 + take(event.get(), changes);
      event = work < MOST_CHANGES ? reader.next(Duration.ZERO) : Optional.empty();
    }
    if (!delivery.hasTold()
        && settled.order() > toldOrder
        && System.nanoTime() - toldAt >= IDLE_EVERY.toNanos()) {
      changes.idle(tell());
    }
  }

  private Position tell() {
    toldOrder = settled.order();
    toldAt = System.nanoTime();
    return settled.position();
  }

  /** Returns how many changes it delivered. */
  private int take(LogEvent event, Changes changes) {
    if (event.kind() == LogEvent.Kind.FORMAT) {
      enterFile(event, changes);
    }
    if (event.hasPlace() && event.kind() != LogEvent.Kind.FORMAT) {
      place = place.after(event);
      tables.moveTo(place);
    }
    switch (event.kind()) {
      case TABLE_MAP, INSERT, UPDATE, DELETE -> {
        if (!prepared.isOpen()) {
          return delivery.take(event, changes);
        }
        prepared.add(event, tables::has);
      }
      case ROTATE -> nextFile = event.nextFile();
      case MYSQL_GTID -> begin(Group.STATEMENT, changes);
      case MARIADB_GTID -> beginMariaDb(event.body().ahead(12).count(1), changes);
      case QUERY, LOAD_QUERY -> statement(event, changes);
      case XID -> end(event, changes);
      case XA_PREPARE -> {
        prepared.prepare(event).ifPresent(transaction -> commit(transaction, changes));
        end(event, changes);
      }
      case INCIDENT ->
          haltIfDue("the source has noted in its binary log that changes are missing from it", "");
      case UNKNOWN ->
          haltIfDue(
              "the binary log has an event of type "
                  + event.code()
                  + ", which is compressed or partial",
              "Turn off log_bin_compress, binlog_transaction_compression and binlog_row_value_options on the source. ");
      case FORMAT, HEARTBEAT, OTHER -> {}
    }
    if (group == Group.NONE && place.order() > settled.order()) {
      settled = place;
    }
    return 0;
  }

  /** The server sends a file's first event also to a reader that begins further on. */
  private void enterFile(LogEvent format, Changes changes) {
    if (!nextFile.equals(place.file())) {
      if (Place.order(nextFile, 0) < place.order()) {
        throw lost(mirror, "the source's binary log has been reset", "");
      }
      abandon(changes);
      place = new Place(nextFile, LogFiles.FIRST_OFFSET, format.stamp());
      end(format, changes);
    } else if (!format.stamp().equals(from.stamp()) && place.file().equals(from.file())) {
      throw anotherLog(mirror, from);
    }
    if (format.hasPlace() && place.offset() == LogFiles.FIRST_OFFSET) {
      place = place.after(format);
    }
  }

  private void beginMariaDb(int flags, Changes changes) {
    begin((flags & MARIADB_STANDALONE) != 0 ? Group.STATEMENT : Group.TRANSACTION, changes);
    if ((flags & MARIADB_PREPARED_XA) != 0) {
      prepared.begin();
    }
  }

  private void begin(Group kind, Changes changes) {
    abandon(changes);
    group = kind;
  }

  /** A server that crashed may have left half of a transaction, which it then rolled back. */
  private void abandon(Changes changes) {
    delivery.undo(changes);
    prepared.abandon();
    group = Group.NONE;
  }

  private void statement(LogEvent event, Changes changes) {
    LoggedStatement statement = LoggedStatement.of(event, charsets, mariaDb);
    Words words = statement.words();
    if (words.sees("begin")) {
      group = Group.TRANSACTION;
    } else if (words.sees("xa", "start")) {
      group = Group.TRANSACTION;
      prepared.begin();
    } else if (words.accept("xa", "commit")) {
      prepared
          .remove(words)
          .ifPresentOrElse(
              transaction -> commit(transaction, changes),
              () ->
                  tables
                      .all()
                      .forEach(
                          table ->
                              delivery.recopy(
                                  table,
                                  "the source committed an XA transaction that it had prepared before the mirror's position",
                                  changes)));
    } else if (words.accept("xa", "rollback")) {
      prepared.remove(words);
    } else if (words.sees("rollback")) {
      delivery.undo(changes);
      prepared.spoil();
      group = words.holds("to") ? group : Group.STATEMENT;
    } else if (words.sees("commit")) {
      group = Group.STATEMENT;
    } else {
      new StatementEffects(statement, tables, delivery, changes).deliver();
    }
    if (group != Group.TRANSACTION) {
      end(event, changes);
    }
  }

  private void commit(PreparedTransactions.Prepared transaction, Changes changes) {
    transaction
        .events()
        .ifPresentOrElse(
            events -> events.forEach(event -> delivery.take(event, changes)),
            () ->
                transaction.tables().stream()
                    .flatMap(name -> tables.find(name).stream())
                    .toList()
                    .forEach(
                        table ->
                            delivery.recopy(
                                table,
                                "an XA transaction was too large to wait for its commit, or was partly rolled back",
                                changes)));
  }

  private void end(LogEvent event, Changes changes) {
    group = Group.NONE;
    if (delivery.hasTold()) {
      settled = place;
      changes.commit(tell(), Instant.ofEpochSecond(event.seconds()));
    }
    delivery.finish();
  }

  private void haltIfDue(String cause, String advice) {
    if (!tables.all().isEmpty()) {
      throw lost(mirror, cause, advice);
    }
  }

  static Halt anotherLog(MirrorName mirror, Place position) {
    return lost(
        mirror,
        "the source's binary log " + position.file() + " is not the one that was read before",
        "The log was reset or cut short, or this is another server. ");
  }

  static Halt lost(MirrorName mirror, String cause, String advice) {
    return new Halt(
        new TarnException(ErrorCode.WRONG_STATE, "%s", cause)
            .withHint("%s%s copies the tables again.", advice, mirror.resync()));
  }

  /** A server keeps its log for a set time, whoever has read it. */
  @Override
  public void confirm(Position position) {}

  @Override
  public void close() {
    reader.close();
    server.close();
  }
}
