package dev.tarn.table;

import dev.tarn.catalog.ObjectId;
import dev.tarn.table.storage.Storage;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;

/** A session's temporary tables and views: drafts that each commit hands on and none publishes. */
public final class TemporaryObjects implements AutoCloseable {
  /** Their parent, which no catalog has. */
  public static final ObjectId SCHEMA = new ObjectId(ObjectId.FIRST_OF_USERS - 1);

  private final Path folder;
  private Map<ObjectId, Draft> drafts = Map.of();

  public TemporaryObjects(Warehouse warehouse) {
    folder = warehouse.scratch().resolve("temporary-" + UUID.randomUUID());
  }

  Path folder() {
    return folder;
  }

  Map<ObjectId, Draft> drafts() {
    return drafts;
  }

  void keep(Map<ObjectId, Draft> committed) {
    drafts = committed;
  }

  /** Drops them all. More can be made afterwards. */
  @Override
  public void close() {
    drafts = Map.of();
    Storage.discardFolder(folder);
  }
}
