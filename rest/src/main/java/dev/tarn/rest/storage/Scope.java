package dev.tarn.rest.storage;

import java.util.List;

/**
 * What one set of temporary credentials allows.
 *
 * @param user for the store's own log
 */
record Scope(String user, List<Folder> folders, TableAccess.Level level, boolean mayList) {
  Scope at(TableAccess.Level otherLevel) {
    return new Scope(user, folders, otherLevel, mayList);
  }

  boolean holds(String bucket, String key) {
    return folders.stream().anyMatch(folder -> folder.holds(bucket, key));
  }
}
