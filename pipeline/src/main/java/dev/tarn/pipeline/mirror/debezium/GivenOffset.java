package dev.tarn.pipeline.mirror.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.apache.kafka.connect.runtime.WorkerConfig;
import org.apache.kafka.connect.storage.OffsetBackingStore;
import org.apache.kafka.connect.util.Callback;

/**
 * Tells a connector where to start, and stores nothing: Debezium would store an offset only after
 * its records were handled, while a mirror commits the two together. Debezium makes it by name.
 */
public final class GivenOffset implements OffsetBackingStore {
  /** The setting that holds the offset, as JSON. */
  static final String SETTING = "offset.storage.given";

  private String offset = "";

  @Override
  public void configure(WorkerConfig config) {
    offset = String.valueOf(config.originals().getOrDefault(SETTING, ""));
  }

  @Override
  public Future<Map<ByteBuffer, ByteBuffer>> get(Collection<ByteBuffer> partitions) {
    Map<ByteBuffer, ByteBuffer> offsets = new HashMap<>();
    if (!offset.isEmpty()) {
      partitions.forEach(
          partition -> offsets.put(partition, ByteBuffer.wrap(offset.getBytes(UTF_8))));
    }
    return CompletableFuture.completedFuture(offsets);
  }

  @Override
  public Future<Void> set(Map<ByteBuffer, ByteBuffer> offsets, Callback<Void> callback) {
    callback.onCompletion(null, null);
    return CompletableFuture.completedFuture(null);
  }

  @Override
  public Set<Map<String, Object>> connectorPartitions(String connector) {
    return Set.of();
  }

  @Override
  public void start() {}

  @Override
  public void stop() {}
}
