package dev.tarn.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import dev.tarn.table.storage.DraftOperations;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.UpdateRequirements;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequestParser;
import org.apache.iceberg.rest.responses.LoadTableResponseParser;
import org.apache.iceberg.types.Types;

/**
 * A table of a REST catalog, whose appends are made ahead of time. Iceberg's library writes their
 * manifests and their requests, so that only the server's work is left to measure.
 */
final class RestTable {
  private static final Schema COLUMNS =
      new Schema(
          Types.NestedField.required(1, "id", Types.LongType.get()),
          Types.NestedField.optional(2, "at", Types.TimestampType.withZone()),
          Types.NestedField.optional(3, "amount", Types.DecimalType.of(12, 2)),
          Types.NestedField.optional(4, "note", Types.StringType.get()));

  private final RestClient client;
  private final FileIO files;
  private final String path;
  private final Deque<byte[]> requests = new ArrayDeque<>();
  private TableMetadata prepared;

  private RestTable(RestClient client, FileIO files, String path, TableMetadata created) {
    this.client = client;
    this.files = files;
    this.path = path;
    this.prepared = created;
  }

  static RestTable create(RestClient client, FileIO files, String name) throws IOException {
    String tables = "/namespaces/" + RestClient.SCHEMA + "/tables";
    String request =
        "{\"name\": \"" + name + "\", \"schema\": " + SchemaParser.toJson(COLUMNS) + "}";
    return new RestTable(
        client,
        files,
        tables + "/" + name,
        metadataIn(client.post(tables, request.getBytes(UTF_8))));
  }

  private static TableMetadata metadataIn(byte[] reply) throws IOException {
    return LoadTableResponseParser.fromJson(RestClient.json(reply)).tableMetadata();
  }

  /**
   * Writes all that this many appends of one file need. No catalog reads the rows, so there are
   * none.
   */
  void prepareAppends(int count) throws IOException {
    for (int i = 0; i < count; i++) {
      DraftOperations draft = new DraftOperations(prepared, files);
      String location = prepared.location() + "/data/" + UUID.randomUUID() + ".parquet";
      byte[] content = "PAR1".getBytes(UTF_8);
      // Tarn refuses a data file that does not exist.
      try (OutputStream out = files.newOutputFile(location).createOrOverwrite()) {
        out.write(content);
      }
      draft
          .table()
          .newFastAppend()
          .appendFile(
              DataFiles.builder(PartitionSpec.unpartitioned())
                  .withPath(location)
                  .withFileSizeInBytes(content.length)
                  .withRecordCount(1)
                  .build())
          .commit();
      List<MetadataUpdate> updates = draft.current().changes();
      UpdateTableRequest request =
          new UpdateTableRequest(UpdateRequirements.forUpdateTable(prepared, updates), updates);
      requests.add(UpdateTableRequestParser.toJson(request).getBytes(UTF_8));
      prepared = TableMetadata.buildFrom(draft.current()).discardChanges().build();
    }
  }

  /** Sends the prepared appends, one after the other. */
  void commitAll() throws IOException {
    while (!requests.isEmpty()) {
      client.post(path, requests.remove());
    }
  }

  byte[] load() throws IOException {
    return client.get(path);
  }

  /** Throws unless the catalog serves exactly the snapshots that were prepared. */
  void check() throws IOException {
    if (!snapshotIds(metadataIn(load())).equals(snapshotIds(prepared))) {
      throw new IllegalStateException(path + " does not have the snapshots that were committed");
    }
  }

  private static Set<Long> snapshotIds(TableMetadata metadata) {
    return metadata.snapshots().stream().map(Snapshot::snapshotId).collect(toSet());
  }
}
