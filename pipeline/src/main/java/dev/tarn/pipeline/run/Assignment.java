package dev.tarn.pipeline.run;

import dev.tarn.catalog.Attachment;
import dev.tarn.catalog.Leases;
import dev.tarn.catalog.pipeline.Pipeline;
import dev.tarn.catalog.pipeline.PipelineStore;
import dev.tarn.catalog.pipeline.Progress;
import dev.tarn.catalog.pipeline.Setback;
import dev.tarn.common.Cancellation;
import dev.tarn.common.TarnException;
import dev.tarn.engine.Lake;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One revision of a pipeline, while this node holds its lease. */
public final class Assignment {

  private final Lake lake;
  private final Pipeline pipeline;
  private final Leases.Lease lease;
  private final Cancellation cancellation = new Cancellation();
  private Optional<Instant> failingSince;

  Assignment(Lake lake, Pipeline pipeline, Leases.Lease lease, Optional<Setback> inherited) {
    this.lake = lake;
    this.pipeline = pipeline;
    this.lease = lease;
    this.failingSince = inherited.map(Setback::since);
  }

  public Lake lake() {
    return lake;
  }

  public Pipeline pipeline() {
    return pipeline;
  }

  Leases.Lease lease() {
    return lease;
  }

  /** Cancelled when the definition or the owner changes, the lease is lost or the node stops. */
  public Cancellation cancellation() {
    return cancellation;
  }

  /** What every write must pass. The commits of {@link #session} carry them by themselves. */
  public List<Attachment> fences() {
    return List.of(lease, pipeline.fence());
  }

  /** A new session as the pipeline's owner, which the caller closes. */
  public OwnerSession session(Map<String, String> settings) {
    return OwnerSession.open(lake, pipeline, fences(), settings, cancellation);
  }

  /** The pipeline's state as it is now, to be changed and attached to a commit. */
  public Progress progress() {
    return Progress.from(pipeline.id(), store().state(pipeline.id()));
  }

  /** Stores a step that has no data. */
  public void advance(Progress step) {
    store().advance(step, fences());
  }

  /** Tells that the work gets on again. It costs nothing unless it had failed. */
  public synchronized void recovered() {
    if (failingSince.isPresent()) {
      store().report(pipeline.id(), Optional.empty(), fences());
      failingSince = Optional.empty();
    }
  }

  /** How long the work has been failing, which is also how long to wait, within limits. */
  synchronized Duration failingFor(Instant now) {
    return failingSince.map(since -> Duration.between(since, now)).orElse(Duration.ZERO);
  }

  synchronized void failed(TarnException failure, Instant now, Optional<Instant> retryAt) {
    failingSince = failingSince.or(() -> Optional.of(now));
    String cause = failure.getMessage() + failure.detail().map(detail -> ". " + detail).orElse("");
    Setback setback =
        new Setback(
            pipeline.revision(),
            failingSince.orElseThrow(),
            retryAt,
            failure.code().sqlState(),
            cause,
            failure.hint());
    store().report(pipeline.id(), Optional.of(setback), fences());
  }

  private PipelineStore store() {
    return lake.resources().catalog().pipelines();
  }
}
