package dev.tarn.pipeline.mirror.debezium;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.debezium.embedded.Connect;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.RecordChangeEvent;
import io.debezium.engine.format.ChangeEventFormat;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/**
 * A running connector whose records are pulled, in order. It holds a few batches at most, never
 * retries by itself, and acknowledges nothing to its source.
 */
public final class EmbeddedConnector implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Duration STEP = Duration.ofMillis(50);
  private static final Duration LONGEST_STOP = Duration.ofSeconds(30);

  private final BlockingQueue<List<SourceRecord>> batches = new ArrayBlockingQueue<>(1);
  private final DebeziumEngine<RecordChangeEvent<SourceRecord>> engine;
  private final Thread thread;
  private final String password;
  private volatile @Nullable Throwable failure;
  private volatile boolean closing;

  private EmbeddedConnector(Properties settings) {
    password = settings.getProperty("database.password", "");
    engine =
        DebeziumEngine.create(ChangeEventFormat.of(Connect.class))
            .using(settings)
            .using(EmbeddedConnector.class.getClassLoader())
            .using((success, message, error) -> failure = error)
            .notifying((events, committer) -> handOver(events))
            .build();
    thread = new Thread(engine, "tarn-debezium-" + settings.getProperty("name"));
    thread.setDaemon(true);
  }

  /**
   * Starts a connector.
   *
   * @param name differs from that of every other connector in this process
   * @param settings the connector's own, which win over those made here
   * @param offset the {@link SourceRecord#sourceOffset} to continue from, or empty for none
   */
  public static EmbeddedConnector start(
      String name, Map<String, String> settings, Map<String, ?> offset) {
    Properties all = new Properties();
    all.put("name", name);
    all.put("topic.prefix", name);
    all.put("offset.storage", GivenOffset.class.getName());
    all.put(GivenOffset.SETTING, offset.isEmpty() ? "" : json(offset));
    all.put("errors.max.retries", "0");
    all.put("tombstones.on.delete", "false");
    all.put("record.processing.threads", "1");
    all.put("poll.interval.ms", "20");
    all.put("max.batch.size", "1024");
    all.put("max.queue.size", "4096");
    all.put("max.queue.size.in.bytes", String.valueOf(32 << 20));
    all.putAll(settings);
    EmbeddedConnector connector = new EmbeddedConnector(all);
    connector.thread.start();
    return connector;
  }

  private static String json(Map<String, ?> offset) {
    try {
      return JSON.writeValueAsString(offset);
    } catch (JsonProcessingException impossible) {
      throw new IllegalArgumentException(impossible);
    }
  }

  private void handOver(List<RecordChangeEvent<SourceRecord>> events) throws InterruptedException {
    List<SourceRecord> batch = events.stream().map(RecordChangeEvent::record).toList();
    boolean taken = batch.isEmpty();
    while (!taken && !closing) {
      taken = batches.offer(batch, STEP.toMillis(), TimeUnit.MILLISECONDS);
    }
  }

  /**
   * The next records, or none if none came in time.
   *
   * @throws TarnException of class 08 once the connector has ended, with its failure as the cause
   */
  public List<SourceRecord> poll(Duration patience) throws InterruptedException {
    boolean ended = !thread.isAlive();
    List<SourceRecord> batch = batches.poll(ended ? 0 : patience.toNanos(), TimeUnit.NANOSECONDS);
    if (batch != null) {
      return batch;
    }
    if (ended) {
      Throwable cause = failure;
      throw ConnectorFailures.of(
          cause == null ? new IllegalStateException("the connector ended") : cause, password);
    }
    return List.of();
  }

  @Override
  public void close() {
    closing = true;
    boolean interrupted = Thread.interrupted();
    long start = System.nanoTime();
    while (thread.isAlive() && System.nanoTime() - start < LONGEST_STOP.toNanos()) {
      try {
        askToStop();
        thread.join(STEP.toMillis());
      } catch (InterruptedException again) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private void askToStop() {
    try {
      engine.close();
    } catch (IllegalStateException | IOException startingOrStopping) {
      // The engine refuses while its task starts, so it is asked again.
    }
  }
}
