package dev.tarn.table.scan;

import static java.util.stream.Collectors.toSet;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;

/** A data file of a table version, with the delete files that apply to it. */
public record LiveFile(
    DataFile data, List<DeleteFile> positionDeletes, List<DeleteFile> equalityDeletes) {
  public static LiveFile of(DataFile data) {
    return new LiveFile(data, List.of(), List.of());
  }

  public String location() {
    return data.location();
  }

  /** What tells its deletes from others. Several deletion vectors may share a file. */
  public Set<String> deletes() {
    return Stream.concat(positionDeletes.stream(), equalityDeletes.stream())
        .map(delete -> delete.contentOffset() + " " + delete.location())
        .collect(toSet());
  }

  public static Set<String> locations(List<DeleteFile> files) {
    return files.stream().map(DeleteFile::location).collect(toSet());
  }
}
