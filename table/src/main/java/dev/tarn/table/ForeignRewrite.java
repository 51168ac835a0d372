package dev.tarn.table;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.table.scan.LiveFile;
import dev.tarn.table.schema.LayoutTransfer;
import dev.tarn.table.tail.Moves;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.TableMetadata;
import org.roaringbitmap.RoaringBitmap;

/** The files that another engine has replaced, and those that it wrote for their rows. */
record ForeignRewrite(List<LiveFile> sources, MovedRows rows) {

  /** Throws unless as many rows have come as have gone. Nothing says where each one went. */
  static ForeignRewrite between(Table before, Table after) {
    Set<String> earlier = locations(before);
    Set<String> later = locations(after);
    List<LiveFile> sources =
        before.liveFiles().stream().filter(file -> !later.contains(file.location())).toList();
    List<LiveFile> targets =
        after.liveFiles().stream().filter(file -> !earlier.contains(file.location())).toList();
    Map<String, RoaringBitmap> moved =
        sources.stream().collect(toMap(LiveFile::location, before::liveRows));
    long gone = moved.values().stream().mapToLong(RoaringBitmap::getLongCardinality).sum();
    long come = targets.stream().mapToLong(file -> after.liveRows(file).getLongCardinality()).sum();
    TableMetadata metadata = before.metadata();
    if (gone != come
        || targets.stream()
            .anyMatch(
                file ->
                    file.data().specId() != metadata.defaultSpecId()
                        || !after.deletedFrom(file).isEmpty())) {
      throw new TarnException(
              ErrorCode.EXTERNAL_FAILURE,
              "the rewrite of table \"%s\" is refused, since it changed more than its files",
              before.entry().name())
          .withDetail("It read %d rows and wrote %d.", gone, come);
    }
    LayoutTransfer transfer = new LayoutTransfer(after.metadata());
    return new ForeignRewrite(
        sources,
        new MovedRows(
            targets.stream().map(file -> transfer.carry(file.data(), metadata)).toList(),
            new Moves(List.of(), moved, targets.stream().map(LiveFile::location).collect(toSet())),
            metadata.spec()));
  }

  private static Set<String> locations(Table table) {
    return table.liveFiles().stream().map(LiveFile::location).collect(toSet());
  }
}
