package dev.tarn.rest.storage;

import java.util.List;
import java.util.stream.Stream;

/**
 * What one set of temporary credentials allows.
 *
 * @param user for the store's own log
 * @param borrowed further folders, whose objects may only be read
 */
record Scope(
    String user,
    List<Folder> folders,
    TableAccess.Level level,
    boolean mayList,
    List<Folder> borrowed) {
  Scope(String user, List<Folder> folders, TableAccess.Level level, boolean mayList) {
    this(user, folders, level, mayList, List.of());
  }

  Scope at(TableAccess.Level otherLevel) {
    return new Scope(user, folders, otherLevel, mayList, borrowed);
  }

  Scope listing() {
    return new Scope(user, folders, level, true, borrowed);
  }

  boolean holds(String bucket, String key) {
    return folders.stream().anyMatch(folder -> folder.holds(bucket, key));
  }

  boolean borrows(String bucket, String key) {
    return borrowed.stream().anyMatch(folder -> folder.holds(bucket, key));
  }

  List<Folder> readable() {
    return Stream.concat(folders.stream(), borrowed.stream()).toList();
  }
}
