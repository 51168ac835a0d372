package dev.tarn.pipeline.mirror.mysql;

import dev.tarn.pipeline.mirror.source.Changes;
import dev.tarn.pipeline.mirror.source.SourceTable;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;

/** Hands the events of a feed's present transaction to the mirror. */
final class Delivery {
  private final Server server;
  private final Tables tables;
  private final Charsets charsets;
  private final boolean mariaDb;
  private final Map<Long, RowReader> readers = new HashMap<>();

  /** Every statement describes its tables anew, and mostly with the same bytes. */
  private final Map<String, Described> described = new HashMap<>();

  /** The tables whose rows this transaction has changed, by id. */
  private final Map<String, SourceTable> changed = new HashMap<>();

  private boolean told;

  private record Described(LogEvent event, RowReader reader) {}

  Delivery(Server server, Tables tables, Charsets charsets) {
    this.server = server;
    this.tables = tables;
    this.charsets = charsets;
    this.mariaDb = server.isMariaDb();
  }

  /** Takes a table's description or its rows, and returns how many changes it delivered. */
  int take(LogEvent event, Changes changes) {
    long number = event.body().number(6);
    if (event.kind() == LogEvent.Kind.TABLE_MAP) {
      readers.remove(number);
      Bytes body = event.body().ahead(8);
      tables
          .find(TableMap.name(body))
          .flatMap(table -> describe(table, event, body, changes))
          .ifPresent(reader -> readers.put(number, reader));
      return 0;
    }
    RowReader reader = readers.get(number);
    if (reader == null) {
      return 0;
    }
    told = true;
    changed.put(reader.table().id(), reader.table());
    OptionalInt count = reader.deliver(event, changes);
    if (count.isEmpty()) {
      recopy(
          reader.table(),
          "a session of the source logged its rows without binlog_row_image = FULL",
          changes);
    }
    return count.orElse(0);
  }

  private Optional<RowReader> describe(
      SourceTable table, LogEvent event, Bytes body, Changes changes) {
    Described earlier = described.get(table.id());
    if (earlier != null && Arrays.equals(earlier.event().data(), event.data())) {
      return Optional.of(earlier.reader());
    }
    Optional<RowReader> reader =
        TableMap.read(body, mariaDb).flatMap(map -> RowReader.of(table, map, charsets));
    reader.ifPresentOrElse(
        found -> described.put(table.id(), new Described(event, found)),
        () ->
            recopy(
                table,
                "the binary log does not describe the columns that it was known to have",
                changes));
    return reader;
  }

  void truncate(SourceTable table, Changes changes) {
    told = true;
    changes.truncate(table.id());
  }

  void reshape(SourceTable table, Changes changes) {
    told = true;
    tables.reshape(table);
    described.remove(table.id());
    changes.reshape(table);
  }

  /** Its name no longer means this table. One that has taken the name since takes its place. */
  void vacate(SourceTable table, Changes changes) {
    if (new Shapes(server).now(table).isPresent()) {
      recopy(table, "another table has taken its name", changes);
    } else {
      forget(table);
      changes.dropped(table.id());
    }
  }

  void recopy(SourceTable table, String reason, Changes changes) {
    if (tables.find(TableName.of(table)).isPresent()) {
      forget(table);
      changes.recopy(table.id(), reason);
    }
  }

  /** Rows that were delivered did not stay. */
  void undo(Changes changes) {
    changed
        .values()
        .forEach(
            table -> recopy(table, "the source rolled back changes that it had logged", changes));
  }

  private void forget(SourceTable table) {
    told = true;
    tables.forget(table);
    readers.values().removeIf(reader -> reader.table().id().equals(table.id()));
  }

  /** Whether the mirror has heard of this transaction. */
  boolean hasTold() {
    return told;
  }

  void finish() {
    told = false;
    readers.clear();
    changed.clear();
  }
}
