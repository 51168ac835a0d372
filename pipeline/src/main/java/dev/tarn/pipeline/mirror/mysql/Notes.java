package dev.tarn.pipeline.mirror.mysql;

import dev.tarn.pipeline.mirror.source.Position;
import dev.tarn.pipeline.mirror.source.SourceTable;
import java.util.Optional;

/**
 * What a mirror stores with a table's shape.
 *
 * @param lastColumnId the last id that a column of it has had
 * @param listedAt where the log was when the shape was read, until the table has been copied
 */
record Notes(int lastColumnId, Optional<Place> listedAt) {
  static Notes of(SourceTable table) {
    String[] parts = table.notes().split(" ", 3);
    return new Notes(
        Integer.parseInt(parts[0]),
        parts.length == 1
            ? Optional.empty()
            : Optional.of(Place.of(new Position(Long.parseLong(parts[1]), parts[2]))));
  }

  static SourceTable listed(SourceTable table, Place place) {
    return new SourceTable(
        table.id(),
        table.schema(),
        table.name(),
        table.columns(),
        table.key(),
        table.wholeOldRows(),
        new Notes(of(table).lastColumnId, Optional.of(place)).text());
  }

  String text() {
    return lastColumnId
        + listedAt.map(place -> " " + place.order() + " " + place.position().token()).orElse("");
  }
}
