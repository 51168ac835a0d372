package dev.tarn.table.external;

import java.util.List;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.FileContent;

/**
 * What a snapshot does to its parent's rows, going by its manifests and not by its summary. A file
 * that is rewritten counts in full on both sides.
 *
 * @param uncounted whether it adds equality deletes, which remove an unknown number of rows
 * @param emptied whether it leaves no data file
 */
public record RowChanges(
    long added, long removed, boolean adds, boolean removes, boolean uncounted, boolean emptied) {
  static final RowChanges NONE = new RowChanges(0, 0, false, false, false, false);

  static RowChanges of(List<ContentFile<?>> arrived, List<ContentFile<?>> gone, boolean emptied) {
    long rowsGone = records(gone, FileContent.DATA);
    long removed =
        rowsGone
            + records(arrived, FileContent.POSITION_DELETES)
            - records(gone, FileContent.POSITION_DELETES);
    boolean uncounted = has(arrived, FileContent.EQUALITY_DELETES);
    // A delete file that goes without its data file, and without a successor, brings rows back.
    boolean revives = removed < 0 || (has(gone, FileContent.EQUALITY_DELETES) && !emptied);
    return new RowChanges(
        records(arrived, FileContent.DATA) + Math.max(0, -removed),
        Math.max(0, removed),
        has(arrived, FileContent.DATA) || revives,
        has(gone, FileContent.DATA) || has(arrived, FileContent.POSITION_DELETES) || uncounted,
        uncounted,
        emptied);
  }

  private static long records(List<ContentFile<?>> files, FileContent content) {
    return files.stream()
        .filter(file -> file.content() == content)
        .mapToLong(ContentFile::recordCount)
        .sum();
  }

  private static boolean has(List<ContentFile<?>> files, FileContent content) {
    return files.stream().anyMatch(file -> file.content() == content);
  }
}
