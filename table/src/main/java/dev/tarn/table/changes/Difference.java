package dev.tarn.table.changes;

import dev.tarn.table.tail.Cells;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.TableMetadata;
import org.roaringbitmap.RoaringBitmap;

/** The rows that one commit added and removed, by where they lie. Equal ones are yet to cancel. */
record Difference(long commit, List<Loose> loose, List<InFile> inFiles) {
  /** Which way rows changed. */
  enum Sign {
    ADDED(1),
    REMOVED(-1);

    final int weight;

    Sign(int weight) {
      this.weight = weight;
    }
  }

  /** A row of a tail, and the version of the table that has it. */
  record Loose(Sign sign, TableMetadata version, Cells cells) {}

  /** Some rows of a data file, and the version of the table that has them. */
  record InFile(Sign sign, TableMetadata version, DataFile file, RoaringBitmap positions) {
    boolean isWhole() {
      return positions.getLongCardinality() == file.recordCount();
    }
  }

  Difference and(Difference more) {
    return new Difference(
        commit,
        Stream.concat(loose.stream(), more.loose.stream()).toList(),
        Stream.concat(inFiles.stream(), more.inFiles.stream()).toList());
  }

  /** Whether it both adds and removes, so that its rows have to be compared. */
  boolean isMixed() {
    return Stream.concat(loose.stream().map(Loose::sign), inFiles.stream().map(InFile::sign))
            .distinct()
            .count()
        > 1;
  }
}
