package dev.tarn.pipeline.mirror.mysql;

import dev.tarn.pipeline.mirror.source.Followed;
import dev.tarn.pipeline.mirror.source.SourceTable;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiConsumer;

/** The ALTER TABLE statements in a stretch of the binary log. */
record AlterLog(Server server) {
  /** Hands over the clauses of each that is after its table's position, up to {@code end}. */
  void read(List<Followed> followed, Place end, BiConsumer<SourceTable, Words> alterations) {
    followed.stream()
        .map(table -> Place.of(table.held()))
        .filter(start -> start.order() < end.order())
        .min(Comparator.comparingLong(Place::order))
        .ifPresent(
            start -> read(new Tables(followed, server.foldsNames()), start, end, alterations));
  }

  private void read(
      Tables tables, Place start, Place end, BiConsumer<SourceTable, Words> alterations) {
    Charsets charsets = new Charsets(server);
    boolean mariaDb = server.isMariaDb();
    Place place = start.readableFrom();
    String nextFile = place.file();
    try (LogReader reader = new LogReader(server, place.file(), place.offset())) {
      while (place.order() < end.order()) {
        server.cancellation().check();
        LogEvent event = reader.await();
        boolean format = event.kind() == LogEvent.Kind.FORMAT;
        if (format && !nextFile.equals(place.file())) {
          place = new Place(nextFile, LogFiles.FIRST_OFFSET, event.stamp());
        }
        if (event.hasPlace() && (!format || place.offset() == LogFiles.FIRST_OFFSET)) {
          place = place.after(event);
        }
        if (event.kind() == LogEvent.Kind.ROTATE) {
          nextFile = event.nextFile();
        } else if (event.kind() == LogEvent.Kind.QUERY) {
          tables.moveTo(place);
          LoggedStatement statement = LoggedStatement.of(event, charsets, mariaDb);
          statement
              .alteredTable()
              .flatMap(tables::find)
              .ifPresent(table -> alterations.accept(table, statement.words()));
        }
      }
    }
  }
}
