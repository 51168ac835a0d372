package dev.tarn.pipeline.run;

import static dev.tarn.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.access.Acl;
import dev.tarn.catalog.access.RoleId;
import dev.tarn.catalog.access.Rules;
import dev.tarn.catalog.pipeline.Pipeline;
import dev.tarn.catalog.pipeline.PipelineId;
import dev.tarn.catalog.pipeline.Progress;
import dev.tarn.catalog.pipeline.Setback;
import dev.tarn.common.Cancellation;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.LakeOptions;
import dev.tarn.engine.Wiring;
import dev.tarn.engine.command.Commands;
import dev.tarn.engine.system.SystemCatalog;
import dev.tarn.pipeline.TestLake;
import dev.tarn.pipeline.define.Specs;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What every kind of pipeline can rely on, shown with a kind that does what the test says. */
class PipelineServiceTest {

  private static final Duration NEVER = Duration.ofDays(9);
  private static final ServiceOptions OPTIONS = new ServiceOptions(2, Duration.ofSeconds(1));

  private final List<Assignment> assignments = new CopyOnWriteArrayList<>();
  private final AtomicInteger steps = new AtomicInteger();
  private final AtomicInteger open = new AtomicInteger();
  private volatile Function<Assignment, Duration> step = assignment -> NEVER;
  private volatile Runnable closing = () -> {};
  private volatile Runnable overseeing = () -> {};
  private TestLake node;
  private Pipeline pipeline;

  private record Spec() {}

  private final class Scripted implements Feature {
    @Override
    public Pipeline.Kind kind() {
      return Pipeline.Kind.TASK;
    }

    @Override
    public void install(Commands commands, SystemCatalog system) {}

    @Override
    public Worker worker(Assignment assignment) {
      assignments.add(assignment);
      open.incrementAndGet();
      return new Worker() {
        @Override
        public Duration step() {
          steps.incrementAndGet();
          return step.apply(assignment);
        }

        @Override
        public void close() {
          open.decrementAndGet();
          closing.run();
        }
      };
    }
  }

  /** The overseer asks for the time when it renews leases, which lets a test fail that. */
  private final class WatchedClock extends Clock {
    @Override
    public Instant instant() {
      if (Thread.currentThread().getName().endsWith("overseer")) {
        overseeing.run();
      }
      return Instant.now();
    }

    @Override
    public ZoneId getZone() {
      return ZoneOffset.UTC;
    }

    @Override
    public Clock withZone(ZoneId zone) {
      throw new UnsupportedOperationException();
    }
  }

  @BeforeEach
  void definePipeline(@TempDir Path folder) {
    node =
        new TestLake(
            LakeOptions.in(folder).withWiring(Wiring.DIRECT.withClock(new WatchedClock())));
    node.run("CREATE TABLE t (n int); CREATE ROLE team; GRANT INSERT ON t TO team");
    pipeline =
        new Pipeline(
            new PipelineId(catalog().newObjectId().value()),
            Pipeline.Kind.TASK,
            "k",
            1,
            false,
            Instant.EPOCH,
            Specs.write(new Spec()));
    Rules rules = pipeline.addedTo(catalog().access().current());
    RoleId team = rules.role("team").orElseThrow().id();
    catalog()
        .access()
        .apply(rules.with(Acl.initial(pipeline.securable(), team, Optional.empty())).edits());
  }

  @AfterEach
  void closeLake() {
    node.close();
    assertThat(open).hasValue(0);
  }

  private Catalog catalog() {
    return node.lake().resources().catalog();
  }

  private PipelineService start() {
    return PipelineService.start(node.lake(), List.of(new Scripted()), OPTIONS);
  }

  private void suspend(boolean suspended) {
    pipeline = pipeline.withSuspended(suspended);
    catalog().access().apply(pipeline.addedTo(catalog().access().current()).edits());
  }

  private Optional<Setback> setback() {
    return Optional.ofNullable(catalog().pipelines().setbacks().get(pipeline.id()));
  }

  private static long insert(Assignment assignment) {
    try (OwnerSession session =
        OwnerSession.open(
            assignment.lake(),
            assignment.pipeline(),
            assignment.fences(),
            Map.of(),
            new Cancellation())) {
      return session.execute(OwnerSession.statement("INSERT INTO t VALUES (1)"));
    }
  }

  @Test
  void aPipelineHasTheRightsOfItsOwnerWhoNeedNotLogIn() throws Exception {
    try (PipelineService unused = start()) {
      eventually(() -> assertThat(steps).hasValue(1));
      assertThat(insert(assignments.get(0))).isEqualTo(1);
      assertThat(node.value("SELECT author FROM sys.commits ORDER BY commit_id DESC LIMIT 1"))
          .isEqualTo("team");
      try (OwnerSession session = assignments.get(0).session(Map.of())) {
        assertThatThrownBy(() -> session.rows("SELECT * FROM t"))
            .hasMessage("permission denied for table t");
      }
      assertThatThrownBy(() -> node.run("DROP OWNED BY team"))
          .hasMessage("DROP OWNED cannot drop task \"k\"");
      node.run("REVOKE ALL ON t FROM team");
      assertThatThrownBy(() -> node.run("DROP ROLE team"))
          .isInstanceOfSatisfying(
              TarnException.class,
              failure -> assertThat(failure.detail()).contains("owner of task \"k\""));
    }
  }

  @Test
  void nothingCommitsAfterASuspension() throws Exception {
    try (PipelineService unused = start()) {
      eventually(() -> assertThat(steps).hasValue(1));
      suspend(true);
      assertThatThrownBy(() -> insert(assignments.get(0))).hasMessageContaining("suspended");
      eventually(() -> assertThat(open).hasValue(0));
      suspend(false);
      eventually(() -> assertThat(steps).hasValue(2));
      assertThat(insert(assignments.get(1))).isEqualTo(1);
    }
  }

  @Test
  void aNodeThatLostItsLeaseCommitsNothingAndTakesOverOnceTheOtherFallsSilent() throws Exception {
    try (PipelineService unused = start()) {
      eventually(() -> assertThat(steps).hasValue(1));
      catalog().leases().seize(assignments.get(0).lease().name(), "another", Duration.ofSeconds(1));
      assertThatThrownBy(() -> insert(assignments.get(0))).hasMessageContaining("taken over");
      eventually(() -> assertThat(steps).hasValue(2));
      assertThat(insert(assignments.get(1))).isEqualTo(1);
      assertThat(node.value("SELECT count(*) FROM t")).isEqualTo("1");
    }
  }

  @Test
  void aStoppingNodeHandsOver() throws Exception {
    PipelineService first = start();
    eventually(() -> assertThat(steps).hasValue(1));
    String holder = PipelineService.nodes(catalog()).get(pipeline.id());
    try (PipelineService unused = start()) {
      first.close();
      eventually(() -> assertThat(steps).hasValue(2));
      assertThat(PipelineService.nodes(catalog()).get(pipeline.id()))
          .isNotNull()
          .isNotEqualTo(holder);
    }
  }

  @Test
  void aCallBringsTheNextStepForward() throws Exception {
    try (PipelineService unused = start()) {
      eventually(() -> assertThat(steps).hasValue(1));
      catalog().pipelines().call(pipeline.id());
      eventually(() -> assertThat(steps).hasValue(2));
    }
  }

  @Test
  void aFailureIsShownAndRetriedUntilItPasses() throws Exception {
    step =
        assignment -> {
          throw new TarnException(ErrorCode.CONNECTION_FAILURE, "the source is away")
              .withHint("Wait.");
        };
    try (PipelineService unused = start()) {
      eventually(() -> assertThat(steps).hasValueGreaterThan(1));
      assertThat(setback().orElseThrow().text()).isEqualTo("the source is away. Wait.");
      assertThat(setback().orElseThrow().retryAt()).isPresent();
      step = assignment -> NEVER;
      eventually(() -> assertThat(setback()).isEmpty());
    }
  }

  @Test
  void aHaltLastsUntilThePipelineIsResumed() throws Exception {
    step =
        assignment -> {
          throw new Halt(new TarnException(ErrorCode.WRONG_STATE, "the slot is lost"));
        };
    try (PipelineService unused = start()) {
      eventually(() -> assertThat(setback()).isPresent());
      eventually(() -> assertThat(PipelineService.nodes(catalog())).isEmpty());
      assertThat(setback().orElseThrow().retryAt()).isEmpty();
      assertThat(steps).hasValue(1);
      step = assignment -> NEVER;
      suspend(false);
      eventually(() -> assertThat(steps).hasValue(2));
      assertThat(setback()).isEmpty();
    }
  }

  @Test
  void aHaltIsShownWhateverItQuotesAndHoweverItsWorkerCloses() throws Exception {
    step =
        assignment -> {
          throw new Halt(
              new TarnException(ErrorCode.WRONG_STATE, "bad value \"%s\"", "a\0b\ud800"));
        };
    closing =
        () -> {
          throw new OutOfMemoryError();
        };
    try (PipelineService unused = start()) {
      eventually(() -> assertThat(setback().map(Setback::text)).contains("bad value \"ab\""));
      eventually(() -> assertThat(PipelineService.nodes(catalog())).isEmpty());
    }
  }

  @Test
  void aChangeTakesEffectThoughTheRoundThatFindsItFails() throws Exception {
    AtomicInteger failures = new AtomicInteger();
    try (PipelineService unused = start()) {
      eventually(() -> assertThat(steps).hasValue(1));
      overseeing =
          () -> {
            failures.incrementAndGet();
            throw new TarnException(ErrorCode.CONNECTION_FAILURE, "the metadata database is away");
          };
      eventually(() -> assertThat(failures).hasPositiveValue());
      suspend(false);
      int before = failures.get();
      eventually(() -> assertThat(failures).hasValueGreaterThan(before + 1));
      overseeing = () -> {};
      eventually(() -> assertThat(assignments).hasSize(2));
      assertThat(insert(assignments.get(1))).isEqualTo(1);
    }
  }

  @Test
  void aStepIsTakenOnce() throws Exception {
    try (PipelineService unused = start()) {
      eventually(() -> assertThat(steps).hasValue(1));
      Assignment assignment = assignments.get(0);
      Progress first = assignment.progress().with("position", "7");
      assignment.advance(first);
      assertThatThrownBy(() -> assignment.advance(first))
          .isInstanceOfSatisfying(
              TarnException.class,
              failure -> assertThat(failure.code()).isEqualTo(ErrorCode.SERIALIZATION_FAILURE));
      assertThat(assignment.progress().before()).isEqualTo(Map.of("position", "7"));
    }
  }
}
