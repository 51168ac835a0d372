package dev.tarn.pipeline.run;

import dev.tarn.catalog.access.RoleId;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes the steps of one assignment, one after another, until it is ended or halts. */
final class Post {

  private static final Logger LOG = LoggerFactory.getLogger(Post.class);
  private static final Duration LEAST_PAUSE = Duration.ofMillis(500);
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(30);
  private static final Duration LONGEST_WAIT = Duration.ofDays(1);

  private final Assignment assignment;
  private final RoleId owner;
  private final Feature feature;
  private final Executor steps;
  private final ScheduledExecutorService timer;
  private final CountDownLatch over = new CountDownLatch(1);
  private @Nullable Worker worker;

  /** Present just while it waits for its next step. */
  private @Nullable Future<?> waiting;

  private boolean called;
  private boolean ending;

  Post(
      Assignment assignment,
      RoleId owner,
      Feature feature,
      Executor steps,
      ScheduledExecutorService timer) {
    this.assignment = assignment;
    this.owner = owner;
    this.feature = feature;
    this.steps = steps;
    this.timer = timer;
  }

  Assignment assignment() {
    return assignment;
  }

  RoleId owner() {
    return owner;
  }

  void start() {
    steps.execute(this::step);
  }

  /** Takes the next step now, or right after the present one. */
  synchronized void call() {
    called = true;
    proceed();
  }

  /** Cancels the present step, after which the worker is closed. */
  synchronized void end(TarnException reason) {
    ending = true;
    assignment.cancellation().cancel(reason.code(), reason.getMessage());
    if (waiting != null) {
      waiting.cancel(false);
      waiting = null;
      // The pool may be busy for long with the steps of others.
      timer.execute(this::finish);
    }
  }

  /** Whether its worker is closed, waiting so long for that. */
  boolean isOver(Duration patience) throws InterruptedException {
    return over.await(patience.toNanos(), TimeUnit.NANOSECONDS);
  }

  private synchronized void proceed() {
    if (waiting != null) {
      waiting.cancel(false);
      waiting = null;
      start();
    }
  }

  /** Whatever is thrown, it either waits or is over. Otherwise its lease would be held for good. */
  private void step() {
    boolean waits = false;
    try {
      waits = begin() && attempt().map(this::await).orElse(false);
    } finally {
      if (!waits) {
        finish();
      }
    }
  }

  private synchronized boolean begin() {
    called = false;
    return !ending;
  }

  private synchronized boolean await(Duration pause) {
    if (!ending) {
      long nanos = called ? 0 : Collections.min(List.of(pause, LONGEST_WAIT)).toNanos();
      waiting = timer.schedule(this::proceed, nanos, TimeUnit.NANOSECONDS);
    }
    return !ending;
  }

  /** Returns the pause before the next step, if there is to be one. */
  private Optional<Duration> attempt() {
    try {
      if (worker == null) {
        worker = feature.worker(assignment);
      }
      Duration pause = worker.step();
      assignment.recovered();
      return Optional.of(pause);
    } catch (Halt halt) {
      return failed(halt.reason(), false);
    } catch (RuntimeException | Error failure) {
      return failed(TarnException.of(failure), true);
    }
  }

  private Optional<Duration> failed(TarnException failure, boolean retry) {
    dismiss();
    Instant now = assignment.lake().resources().clock().instant();
    // Waiting as long as it has been failing doubles the pause each time, on any node.
    Duration failing = assignment.failingFor(now).abs();
    Duration pause = Collections.min(List.of(failing.plus(LEAST_PAUSE), LONGEST_PAUSE));
    try {
      assignment.cancellation().check();
      assignment.failed(failure, now, Optional.of(now.plus(pause)).filter(unused -> retry));
    } catch (TarnException endedOrUnrecorded) {
      return Optional.of(pause);
    }
    // A first failure may be only a lost connection, as when DROP MIRROR takes the slot away.
    if (retry && failing.isZero() && failure.code() != ErrorCode.INTERNAL) {
      return Optional.of(pause);
    }
    LOG.warn(
        "{} {}: {}",
        assignment.pipeline().title(),
        retry ? "will try again" : "has stopped",
        failure.getMessage(),
        failure.code() == ErrorCode.INTERNAL ? failure.getCause() : null);
    return Optional.of(pause).filter(unused -> retry);
  }

  private void dismiss() {
    try (Worker unused = worker) {
      worker = null;
    } catch (RuntimeException | Error failure) {
      LOG.warn(
          "{} did not close in order: {}",
          assignment.pipeline().title(),
          TarnException.of(failure).getMessage());
    }
  }

  private void finish() {
    try {
      dismiss();
    } finally {
      over.countDown();
    }
  }
}
