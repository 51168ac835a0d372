package dev.tarn.rest.storage;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.Lake;
import dev.tarn.table.storage.Storage;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.rest.credentials.Credential;

/**
 * Gives an engine its way to a table's files. Only in S3 can Tarn confine it to the table. In a
 * local folder, at Google or at Azure, the engine needs access of its own.
 */
public final class StorageAccess implements AutoCloseable {
  /** What a loaded table carries as {@code config} and {@code storage-credentials}. */
  public record Grant(Map<String, String> config, List<Credential> credentials) {
    /** Leaves out the values, which may be keys. */
    @Override
    public String toString() {
      return "Grant" + config.keySet();
    }
  }

  /**
   * The reply to a request to sign.
   *
   * @param cacheable whether the client may use it for the same method and URI again
   */
  public record Signature(String json, boolean cacheable) {}

  private final Optional<S3Grants> s3;

  public StorageAccess(Lake lake) {
    Storage storage = lake.resources().warehouse().storage();
    this.s3 =
        Folder.at(storage.rootLocation())
            .map(
                root ->
                    new S3Grants(
                        new Store(root, storage.s3()), Clock.systemUTC(), storage::deleteFile));
  }

  /** For a reply that loads, creates, stages or registers a table. */
  public Grant grant(TableAccess access) {
    return grantsFor(access)
        .map(grants -> grants.grant(access))
        .orElseGet(() -> new Grant(Map.of(), List.of()));
  }

  /** For the table's {@code credentials} route. A local table needs none. */
  public List<Credential> credentials(TableAccess access) {
    return access.folders().stream().allMatch(folder -> folder.startsWith("file:"))
        ? List.of()
        : require(access, "gives credentials").credentials(access);
  }

  /** For the table's {@code sign} route. */
  public Signature sign(TableAccess access, String requestJson) {
    return require(access, "signs requests").sign(access, requestJson);
  }

  private Optional<S3Grants> grantsFor(TableAccess access) {
    return s3.filter(
        unused -> access.folders().stream().map(Folder::at).allMatch(Optional::isPresent));
  }

  private S3Grants require(TableAccess access, String service) {
    return grantsFor(access)
        .orElseThrow(
            () ->
                new TarnException(
                        ErrorCode.NOT_SUPPORTED,
                        "Tarn %s only for the tables of a warehouse in S3",
                        service)
                    .withHint(
                        "Give the engine access of its own to %s.",
                        String.join(", ", access.folders())));
  }

  @Override
  public void close() {
    s3.ifPresent(S3Grants::close);
  }
}
