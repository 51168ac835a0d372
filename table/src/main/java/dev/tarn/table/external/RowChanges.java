package dev.tarn.table.external;

import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.util.ContentFileUtil;

/**
 * What a snapshot does to its parent's rows, going by its manifests and not by its summary. A file
 * that is rewritten counts in full on both sides.
 *
 * @param uncounted whether it adds equality deletes, which remove an unknown number of rows
 * @param emptied whether it leaves no data file
 * @param touched the data files that it removes, or whose position deletes it changes
 */
public record RowChanges(
    long added,
    long removed,
    boolean adds,
    boolean removes,
    boolean uncounted,
    boolean emptied,
    Touched touched) {
  static final RowChanges NONE =
      new RowChanges(0, 0, false, false, false, false, new Touched(Set.of(), false));

  /**
   * Data files, by location.
   *
   * @param others whether there are more, which only a delete file's own rows name
   */
  public record Touched(Set<String> files, boolean others) {
    static Touched by(List<ContentFile<?>> arrived, List<ContentFile<?>> gone) {
      Set<String> files = new HashSet<>();
      gone.stream()
          .filter(file -> file.content() == FileContent.DATA)
          .forEach(file -> files.add(file.location()));
      boolean others = false;
      for (List<ContentFile<?>> side : List.of(arrived, gone)) {
        for (ContentFile<?> file : side) {
          if (file instanceof DeleteFile deletes
              && file.content() == FileContent.POSITION_DELETES) {
            Optional<String> target =
                Optional.ofNullable(ContentFileUtil.referencedDataFileLocation(deletes));
            target.ifPresent(files::add);
            others |= target.isEmpty();
          }
        }
      }
      return new Touched(files, others);
    }

    boolean isEmpty() {
      return files.isEmpty() && !others;
    }

    boolean mayInclude(String file) {
      return others || files.contains(file);
    }
  }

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
        emptied,
        Touched.by(arrived, gone));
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
