package dev.tarn.table.purge;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tarn.table.Warehouse;
import dev.tarn.table.storage.MetadataFile;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;
import org.apache.iceberg.util.JsonUtil;

/**
 * Writes a table's metadata files anew, with all that they lead to. They are durable once {@link
 * #finish} returns.
 */
final class NewVersions {
  private static final long BATCH_BYTES = 4 << 20;

  private final Warehouse warehouse;
  private final long purge;
  private final Consumer<String> created;
  private final LongUnaryOperator snapshotIds;
  private final NewManifests manifests;
  private final Map<String, String> versions = new HashMap<>();
  private final Set<String> documents = new HashSet<>();
  private final Map<String, byte[]> waiting = new HashMap<>();
  private long waitingBytes;

  /**
   * A snapshot whose rows change gets another id. An engine that has planned a write on it then
   * fails its own validation, where it would otherwise delete positions of files that have gone.
   */
  NewVersions(Warehouse warehouse, long purge, Successors successors, Consumer<String> created) {
    this.warehouse = warehouse;
    this.purge = purge;
    this.created = created;
    long mask =
        successors.replaceData() ? ThreadLocalRandom.current().nextLong(1, Long.MAX_VALUE) : 0;
    this.snapshotIds = id -> id < 0 ? id : id ^ mask;
    this.manifests =
        new NewManifests(
            warehouse.documents(),
            successors,
            snapshotIds,
            (old, content) -> store(beside(old, ".avro"), content));
  }

  Map<String, String> versions() {
    return versions;
  }

  Set<String> documents() {
    return documents;
  }

  void add(String version) {
    if (versions.containsKey(version)) {
      return;
    }
    MetadataFile old = new MetadataFile(version, warehouse.documents().readPastCache(version));
    ObjectNode json = JsonUtil.parse(new String(old.json(), UTF_8), ObjectNode.class::cast);
    for (JsonNode each : json.path("snapshots")) {
      ObjectNode snapshot = (ObjectNode) each;
      NewManifests.Listing listing = manifests.list(snapshot.path("manifest-list").asText());
      snapshot.put("manifest-list", listing.location());
      Summaries.replace(snapshot.withObjectProperty("summary"), listing.summary());
    }
    for (JsonNode holder :
        Stream.of(
                Stream.of(json),
                json.path("snapshots").valueStream(),
                json.path("snapshot-log").valueStream(),
                json.path("refs").valueStream())
            .<JsonNode>flatMap(some -> some)
            .toList()) {
      for (String key : List.of("current-snapshot-id", "snapshot-id", "parent-snapshot-id")) {
        if (holder.path(key).isNumber()) {
          ((ObjectNode) holder).put(key, snapshotIds.applyAsLong(holder.get(key).asLong()));
        }
      }
    }
    // The old files go, and statistics hold values of rows.
    Stream.of("metadata-log", "statistics", "partition-statistics").forEach(json::putArray);
    byte[] plain = json.toString().getBytes(UTF_8);
    MetadataFile file =
        MetadataFile.of(
            beside(version, ".metadata.json"),
            old.stamp().map(stamp -> stamp.onto(plain)).orElse(plain));
    versions.put(version, store(file.location(), file.content()));
  }

  /** A metadata file's name begins with its number. */
  private String beside(String old, String ending) {
    String resolved = warehouse.storage().resolve(old);
    int slash = resolved.lastIndexOf('/');
    String number =
        ending.equals(".avro")
            ? ""
            : resolved.substring(slash + 1).replaceFirst("(?s)^(\\d+-)?.*", "$1");
    return resolved.substring(0, slash + 1) + number + UUID.randomUUID() + ending;
  }

  private String store(String location, byte[] content) {
    documents.add(location);
    waiting.put(location, content);
    waitingBytes += content.length;
    if (waitingBytes > BATCH_BYTES) {
      finish();
    }
    return location;
  }

  void finish() {
    if (!waiting.isEmpty()) {
      waiting.keySet().forEach(created);
      warehouse.storage().writeAll(waiting);
      warehouse.catalog().purges().addDrafts(purge, waiting);
    }
    waiting.clear();
    waitingBytes = 0;
  }
}
