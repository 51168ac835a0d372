package dev.tarn.rest.storage;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.Lake;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.rest.credentials.Credential;

/** Gives an engine its way to a table's files. */
public final class StorageAccess implements AutoCloseable {
  /** What a loaded table carries as {@code config} and {@code storage-credentials}. */
  public record Grant(Map<String, String> config, List<Credential> credentials) {}

  public StorageAccess(Lake lake) {}

  /** For a reply that loads, creates, stages or registers a table. */
  public Grant grant(TableAccess access) {
    return new Grant(Map.of(), List.of());
  }

  /** For the table's {@code credentials} route. */
  public List<Credential> credentials(TableAccess access) {
    return List.of();
  }

  /** For the table's {@code sign} route. Returns the reply's JSON, which may not be cached. */
  public String sign(TableAccess access, String requestJson) {
    throw new TarnException(ErrorCode.NOT_SUPPORTED, "a local warehouse has no requests to sign");
  }

  @Override
  public void close() {}
}
