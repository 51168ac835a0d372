package dev.tarn.table.purge;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.SnapshotSummary;

/** The figures in a snapshot's summary. */
final class Summaries {
  static final List<String> TOTALS =
      List.of(
          SnapshotSummary.TOTAL_DATA_FILES_PROP,
          SnapshotSummary.TOTAL_DELETE_FILES_PROP,
          SnapshotSummary.TOTAL_RECORDS_PROP,
          SnapshotSummary.TOTAL_POS_DELETES_PROP,
          SnapshotSummary.TOTAL_EQ_DELETES_PROP,
          SnapshotSummary.TOTAL_FILE_SIZE_PROP);

  private static final List<String> COUNTED =
      List.of("added-", "deleted-", "removed-", "total-", "changed-", "partition");

  private Summaries() {}

  static void add(
      Map<String, Long> summary,
      FileContent content,
      boolean added,
      long files,
      long rows,
      long bytes) {
    String ofRows =
        content == FileContent.DATA
            ? "records"
            : content == FileContent.POSITION_DELETES ? "position-deletes" : "equality-deletes";
    for (String prefix : added ? List.of("total-", "added-") : List.of("total-")) {
      summary.merge(
          prefix + (content == FileContent.DATA ? "data-files" : "delete-files"), files, Long::sum);
      summary.merge(prefix + ofRows, rows, Long::sum);
      summary.merge(prefix + "files-size", bytes, Long::sum);
    }
  }

  /**
   * Puts these in the place of all of its figures, among which may be those of partitions by name.
   */
  static void replace(ObjectNode summary, Map<String, Long> figures) {
    summary.remove(
        summary
            .propertyStream()
            .map(Map.Entry::getKey)
            .filter(key -> COUNTED.stream().anyMatch(key::startsWith))
            .toList());
    figures.forEach((key, value) -> summary.put(key, Long.toString(value)));
  }
}
