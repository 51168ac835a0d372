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

  /** A row of a tail. */
  record Loose(Sign sign, Cells cells) {}

  /** Some rows of a data file, and a version of the table that has the file. */
  record InFile(Sign sign, TableMetadata version, DataFile file, RoaringBitmap positions) {
    boolean isWhole() {
      return positions.getLongCardinality() == file.recordCount();
    }
  }

  /** Whether it both adds and removes, so that its rows have to be compared. */
  boolean isMixed() {
    return Stream.concat(loose.stream().map(Loose::sign), inFiles.stream().map(InFile::sign))
            .distinct()
            .count()
        > 1;
  }
}
